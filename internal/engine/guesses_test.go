package engine_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/story"
	"sluice.dev/sluice/internal/workload"
)

// These tests give Sluice a Kueue that does not do what it expects.

// passWithoutKueue lets time go by for Sluice alone, and counts its writes of each kind.
func (w *world) passWithoutKueue(d time.Duration) map[decide.Kind]int {
	writes := map[decide.Kind]int{}
	for range d / time.Second {
		w.now = w.now.Add(time.Second)
		w.deliver(len(w.watch))
		for _, action := range w.plan() {
			w.complete(action)
			writes[action.Kind]++
		}
	}
	return writes
}

// shaped is a job of four GPUs that Kueue can tell from those of another shape.
func (w *world) shaped(name string, shape int) *kueue.Workload {
	wl := w.workloadOf(story.Job{Name: name, Team: "a", Pods: 4})
	wl.Spec.PodSets[0].Template.Spec.NodeSelector = map[string]string{"rack": fmt.Sprint(shape)}
	return wl
}

// parkShapes leaves so many jobs of team a parked, each of its own shape, behind one that runs and is named first.
func parkShapes(t *testing.T, count int) *world {
	w := onePolicy(t, teamGate, "backoff: {initial: 1h}")
	w.queue(4, 0, "check")
	w.enqueue("a", "first", 4, "none")
	for i := range count {
		w.sim.Create(w.shaped(fmt.Sprintf("job-%03d", i), i))
	}
	w.pass(10 * time.Second)
	w.wantCount("parked", parked, count)
	return w
}

func TestAKueueThatIsDownDoesNotWakeTheBacklog(t *testing.T) {
	w := parkShapes(t, 100)
	w.remove("first")
	if woken := w.passWithoutKueue(decide.KeepTime)[decide.Wake]; woken != 1 {
		t.Errorf("%d were woken for the room of one", woken)
	}
	if woken := w.passWithoutKueue(10 * time.Minute)[decide.Wake]; woken != 31 {
		t.Errorf("%d more were woken, want 32 in all", woken)
	}
	w.wantMessage("job-099", "others are ahead of it for the queue's quota")
}

func TestJobsThatKueueRefusesForReasonsOfItsOwnKeepRoomOnlyOnceAndAllAtOnce(t *testing.T) {
	const count = 50
	w := parkShapes(t, count)
	w.remove("first")
	last := fmt.Sprintf("job-%03d", count-1)
	for range decide.KeepTime/time.Second + 3 {
		w.passWithoutKueue(time.Second)
		for _, wl := range w.sim.Workloads {
			if w.sim.AsksForQuota(wl) && workload.FactsOf(wl).Refusal == workload.NotTried {
				w.update(wl.Name, func(wl *kueue.Workload) { w.sim.Unreserve(wl, "Pending", "in words that Sluice does not know") })
			}
		}
	}
	if parked(w.get(last)) {
		t.Errorf("%s has not had its try", last)
	}
	if writes := w.passWithoutKueue(time.Minute); len(writes) > 0 {
		t.Errorf("the writes go on: %v", writes)
	}
}

func TestAParkOnAGuessedSizeEndsOnceKueueHasShownThatOfALikeJob(t *testing.T) {
	w := onePolicy(t, teamGate, "backoff: {initial: 30s, max: 30s}")
	w.queue(8, 0, "check")
	for _, name := range []string{"tried", "untried"} {
		w.sim.Create(w.workloadOf(story.Job{Name: name, Team: "a", Pods: 5}))
	}
	if writes := w.passWithoutKueue(time.Minute); writes[decide.Park] < 2 || writes[decide.Wake] < 2 || writes[decide.Renew] > 0 {
		t.Fatalf("with no word from Kueue, the writes were %v", writes)
	}
	w.update("tried", func(wl *kueue.Workload) {
		// A transformation makes a GPU count as half of one.
		w.sim.Unreserve(wl, "Pending", "not now")
		wl.Status.ResourceRequests = []kueue.PodSetRequest{{Name: "main", Resources: corev1.ResourceList{gpu: resource.MustParse("2")}}}
	})
	w.passWithoutKueue(time.Second)
	if facts := workload.FactsOf(w.get("untried")); facts.OurDelay() {
		t.Error("it is still parked")
	}
}
