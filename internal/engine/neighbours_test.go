package engine_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/story"
)

// These tests are about features that the simulated Kueue lacks, so they write its answers.

const noNodes = `couldn't assign flavors to pod set main: topology "racks" doesn't allow to fit any of 1 pod(s)`

func TestWhichRefusalsUndoSteering(t *testing.T) {
	for _, c := range []struct {
		refusal        string
		strict, undone bool
	}{
		{`couldn't assign flavors to pod set main: Flavor "a100" does not contain the requested level`, false, true},
		{noNodes, false, false},
		{noNodes, true, true},
		{noNodes + ". Pending the preemption of 1 workload(s)", true, false},
	} {
		w := onePolicy(t, flavorGate, "steer: true")
		w.setQueues(story.Setup{Queues: []story.Queue{{H100: 1, A100: 1, Strict: c.strict}}, Gates: []string{"check"}}.Objects("", "check"))
		w.heat(91, 60)
		w.sim.Create(w.workloadOf(story.Job{Name: "train", Team: "a", Pods: 1}))
		w.passWithoutKueue(time.Second)
		if !avoids(w.get("train"), "h100") {
			t.Fatal("it was not steered")
		}
		w.update("train", func(wl *kueue.Workload) { w.sim.Unreserve(wl, "Pending", c.refusal) })
		writes := w.passWithoutKueue(5 * time.Minute)
		if undone := !avoids(w.get("train"), "h100"); undone != c.undone || writes[decide.Steer] > 1 {
			t.Errorf("%+v: after the writes %v, undone is %t", c, writes, undone)
		}
	}
}

func TestHeldJobsAreParkedForOneThatLacksNodes(t *testing.T) {
	w := onePolicy(t, `{name: heat, provider: p, when: "workload.namespace == 'a'", promql: {query: heat, threshold: {below: 85}}}`, "")
	w.queue(100, 0, "check")
	w.read(91)
	w.sim.Create(w.workloadOf(story.Job{Name: "held", Team: "a", Pods: 1}))
	if writes := w.passWithoutKueue(5 * time.Second); len(writes) > 0 {
		t.Fatalf("in nobody's way, it had the writes %v", writes)
	}
	w.sim.Create(w.workloadOf(story.Job{Name: "gang", Team: "b", Pods: 8}))
	w.update("gang", func(wl *kueue.Workload) { w.sim.Unreserve(wl, "Pending", noNodes) })
	if writes := w.passWithoutKueue(time.Second); writes[decide.Park] != 1 {
		t.Errorf("the writes were %v", writes)
	}
}

func TestAWorkloadThatKueueLeavesAsideKeepsNoRoom(t *testing.T) {
	for name, leaveAside := range map[string]func(*world, *kueue.Workload){
		"nothing":          nil,
		"no nodes":         func(w *world, wl *kueue.Workload) { w.sim.Unreserve(wl, "Pending", noNodes) },
		"admission gated":  func(w *world, wl *kueue.Workload) { w.sim.Unreserve(wl, "AdmissionGated", "by another") },
		"replacement pods": func(w *world, wl *kueue.Workload) { w.setTrue(wl, "WaitingForReplacementPods") },
		"a parent":         func(_ *world, wl *kueue.Workload) { markParent(wl) },
	} {
		w := onePolicy(t, teamGate, "")
		w.queue(8, 0, "check")
		w.sim.Create(w.workloadOf(story.Job{Name: "older", Team: "a", Pods: 4}))
		if leaveAside != nil {
			w.update("older", func(wl *kueue.Workload) { leaveAside(w, wl) })
		}
		w.submit("a", "younger", 4, "check")
		if granted := w.passWithoutKueue(time.Second)[decide.Grant] == 1; granted != (leaveAside != nil) {
			t.Errorf("%s: the younger job was granted: %t", name, granted)
		}
	}
}

func markParent(wl *kueue.Workload) {
	metav1.SetMetaDataLabel(&wl.ObjectMeta, "kueue.x-k8s.io/concurrent-admission-parent", "true")
}

func TestQuotaThatKueueDoesNotCountIsFreeForAJobToMoveTo(t *testing.T) {
	for name, free := range map[string]func(*kueue.Workload){
		"nothing":       nil,
		"finished pods": func(wl *kueue.Workload) { wl.Status.ReclaimablePods = []kueue.ReclaimablePod{{Name: "main", Count: 1}} },
		"a parent":      markParent,
	} {
		w := onePolicy(t, flavorGate, "steer: true, backoff: {hold: 1h}")
		w.queue(1, 4, "check")
		w.heat(60, 60)
		w.enqueue("b", "wide", 4, "none")
		w.settle()
		w.heat(91, 60)
		w.enqueue("a", "train", 1, "none")
		w.settle()
		if have := fmt.Sprint(flavorOf(w.get("wide")), " ", flavorOf(w.get("train"))); have != "a100 h100" {
			t.Fatalf("their flavors are %s", have)
		}
		if free != nil {
			w.update("wide", free)
		}
		if moves := w.passWithoutKueue(time.Second)[decide.Retry] == 1; moves != (free != nil) {
			t.Errorf("%s: it moves: %t", name, moves)
		}
	}
}
