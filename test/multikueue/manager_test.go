package multikueue

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

func (s *scenario) closeTheManagersGate() {
	s.Helper()
	s.heat("NAME", hot)
	s.eventually(s.statusSays("temperature Closed"))
}

func (s *scenario) statusSays(words string) func() error {
	return func() error {
		status := s.command(manager, "status NAME")
		return unless(strings.Contains(status, s.named(words)), "want %q in: %s", words, status)
	}
}

func TestTwentyJobsOnTenSeatsStartTenOverTwoWorkers(t *testing.T) {
	needsAManagerThatWaits(t)
	s := parallel(t, east, west)
	s.set(`flexlm_feature_issued{app="NAME",name="solver"}`, 10)
	s.set(`flexlm_feature_used{app="NAME",name="solver"}`, 0)
	s.set(`flexlm_server_status{app="NAME"}`, 1)
	sample, err := os.ReadFile(filepath.Join(manager.Root, "config", "samples", "licences.yaml"))
	s.must(err)
	s.gate(manager, strings.NewReplacer("provider: prometheus", "provider: NAME", "name: licences", "name: NAME").Replace(string(sample)))
	s.queue(manager, testbed.Queue{GPUs: 20}, gated, dispatching)
	// Neither worker can take all ten, and together they could take more.
	s.queue(east, testbed.Queue{GPUs: 8})
	s.queue(west, testbed.Queue{GPUs: 8})
	for i := range 20 {
		job := s.newJob(fmt.Sprintf("solve-%02d", i))
		job.Spec.Template.Labels = map[string]string{"example.com/licence": s.name}
		s.submit(job)
	}
	haveStarted := func(want int) func() error {
		return func() error {
			inEast, inWest := s.started(east), s.started(west)
			return unless(len(inEast)+len(inWest) == want, "want %d Jobs started, have %v and %v", want, inEast, inWest)
		}
	}
	s.eventually(haveStarted(10))
	s.consistently(3*time.Second, haveStarted(10))

	// The manager deletes a finished Job from its worker, and hands its seat on.
	before := slices.Concat(s.started(east), s.started(west))
	finished := s.started(east)[0]
	s.must(east.Finish(t.Context(), s.name, finished))
	s.eventually(func() error {
		now := slices.Concat(s.started(east), s.started(west))
		return unless(!slices.Contains(now, finished) && len(now) == 10, "%v ran, and now %v do", before, now)
	})
	s.consistently(2*time.Second, haveStarted(10))
}

func TestAReadyIsFinalOnceAJobIsOfferedToAWorker(t *testing.T) {
	needsAManagerThatWaits(t)
	s := parallel(t, east)
	s.heat("NAME", cool)
	s.thermostat(manager, "backoff: {hold: 0s, initial: 10m}")
	s.queue(manager, testbed.Queue{GPUs: 2}, gated, dispatching)
	s.queue(east, testbed.Queue{GPUs: 0})
	s.submit(s.newJob("early"))
	s.eventually(s.is(east, "early", queued))
	s.closeTheManagersGate()
	s.submit(s.newJob("late"))
	s.eventually(s.is(manager, "late", backingOff))
	s.must(s.is(manager, "early", s.says(kueue.CheckStateReady))())
	s.queue(east, testbed.Queue{GPUs: 2})
	s.eventually(s.runs(east, "early"))
	s.wasCopiedOnce(east, "early")
	s.must(unless(len(s.versions(east, "late")) == 0, "a held Job was offered to a worker"))
}

func TestAJobThatIsOnlyNominatedIsHeldLikeAnyOther(t *testing.T) {
	needsAManagerThatWaits(t)
	undo, err := manager.RestartKueueWith(t.Context(), "multiKueue: {dispatcherName: kueue.x-k8s.io/multikueue-dispatcher-incremental}")
	s := newScenario(t, east)
	s.must(err)
	t.Cleanup(func() { s.must(undo(context.Background())) })
	nominated := func(wl testbed.Version) bool { return len(wl.Status.NominatedClusterNames) > 0 }
	s.heat("NAME", hot)
	s.thermostat(manager, "backoff: {hold: Forever}")
	s.queue(manager, testbed.Queue{GPUs: 1}, gated, dispatching)
	s.queue(east, testbed.Queue{GPUs: 1})
	s.submit(s.newJob("train"))
	s.eventually(s.is(manager, "train", nominated))

	s.thermostat(manager, "backoff: {hold: 0s, initial: 10m}")
	s.eventually(s.is(manager, "train", func(wl testbed.Version) bool { return backingOff(wl) && !nominated(wl) }))
	s.heat("NAME", cool)
	s.eventually(s.runs(east, "train"))

	s.thermostat(manager, "backoff: {hold: Forever}, deadline: {after: 2s, then: Reject}")
	s.closeTheManagersGate()
	s.queue(manager, testbed.Queue{GPUs: 2}, gated, dispatching)
	s.submit(s.newJob("overdue"))
	s.eventually(s.is(manager, "overdue", func(wl testbed.Version) bool { return wl.Spec.Active != nil && !*wl.Spec.Active }))
}
