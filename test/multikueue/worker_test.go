package multikueue

import (
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

const preempts = "preemption: {withinClusterQueue: LowerPriority}"

// holdOnAWorker has the Job named train dispatched to a worker whose gate is closed.
func (s *scenario) holdOnAWorker(worker *cluster, settings string, q testbed.Queue) {
	s.Helper()
	s.heat("NAME", hot)
	s.thermostat(worker, settings)
	s.queue(worker, q, gated)
	s.queue(manager, testbed.Queue{GPUs: 1}, dispatching)
	s.submit(s.newJob("train"))
}

// preemptOn gives an urgent Job straight to a worker.
func (s *scenario) preemptOn(worker *cluster) {
	s.Helper()
	s.apply(worker, `{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: NAME}, value: 100}`)
	urgent := s.newJob("urgent")
	urgent.Labels["kueue.x-k8s.io/priority-class"] = s.name
	s.must(worker.Client.Create(s.Context(), urgent))
}

func TestACopyGivesItsQuotaBackAndStartsWhenTheGateOpens(t *testing.T) {
	s := parallel(t, east)
	s.holdOnAWorker(east, "backoff: {hold: 0s, initial: 10m}", testbed.Queue{GPUs: 1})
	s.eventually(s.is(east, "train", backingOff))
	s.heat("NAME", cool)
	s.eventually(s.runs(east, "train"))
	s.wasCopiedOnce(east, "train")
}

func TestAHeldCopyThatIsPreemptedGivesWayAndStartsLater(t *testing.T) {
	s := parallel(t, east)
	s.holdOnAWorker(east, "backoff: {hold: Forever}", testbed.Queue{GPUs: 1, Spec: preempts})
	s.eventually(s.is(east, "train", s.held))
	s.preemptOn(east)
	s.eventually(s.is(east, "urgent", s.held))
	s.heat("NAME", cool)
	s.eventually(s.runs(east, "urgent"))
	s.must(east.Finish(t.Context(), s.name, "urgent"))
	s.eventually(s.runs(east, "train"))
}

func TestBypassFreesACopyThatWasStrandedWhileSluiceWasDown(t *testing.T) {
	s := newScenario(t, west)
	s.holdOnAWorker(west, "backoff: {hold: Forever}", testbed.Queue{GPUs: 1, Spec: preempts})
	s.eventually(s.is(west, "train", s.held))
	west.sluice.Kill()
	defer func() { s.must(west.sluice.Start(t.Context())) }()
	s.preemptOn(west)
	s.eventually(s.is(west, "train", func(wl testbed.Version) bool { return wl.Is(kueue.WorkloadEvicted) }))
	s.command(west, "bypass --reason test --yes")
	s.eventually(s.runs(west, "urgent"))
	s.must(west.Finish(t.Context(), s.name, "urgent"))
	s.eventually(s.runs(west, "train"))
}

func TestACopyIsNeitherSteeredNorRejected(t *testing.T) {
	s := parallel(t, east)
	s.heat("NAME-spare", cool)
	settings := "steer: true, backoff: {hold: Forever}, deadline: {after: 1s, then: Reject}"
	s.holdOnAWorker(east, settings, testbed.Queue{GPUs: 1, SecondFlavor: "NAME-spare"})
	s.eventually(s.is(east, "train", s.held))
	s.consistently(4*time.Second, s.is(east, "train", s.held))
	s.heat("NAME", cool)
	s.eventually(s.runs(east, "train"))
	s.wasCopiedOnce(east, "train")
}

func TestAWorkerKeepsTheSteeringOfItsManager(t *testing.T) {
	needsAManagerThatWaits(t)
	s := parallel(t, east)
	s.heat("NAME", hot)
	s.heat("NAME-spare", cool)
	s.thermostat(manager, "steer: true")
	s.queue(manager, testbed.Queue{GPUs: 1, SecondFlavor: "NAME-spare"}, gated, dispatching)
	s.queue(east, testbed.Queue{GPUs: 0, SecondFlavor: "NAME-spare"})
	s.submit(s.newJob("train"))
	s.eventually(s.is(east, "train", queued))
	s.consistently(3*time.Second, s.is(east, "train", queued))
	s.queue(east, testbed.Queue{GPUs: 1, SecondFlavor: "NAME-spare"})
	s.eventually(s.runs(east, "train"))
	s.eventually(s.is(east, "train", func(wl testbed.Version) bool {
		return !queued(wl) && string(wl.Status.Admission.PodSetAssignments[0].Flavors[testbed.GPU]) == s.named("NAME-spare")
	}))
	s.wasCopiedOnce(east, "train")
}

func TestAJobGoesToTheWorkerWhoseGateIsOpen(t *testing.T) {
	needsAManagerThatWaits(t)
	s := parallel(t, east, west)
	s.queue(west, testbed.Queue{GPUs: 0})
	s.holdOnAWorker(east, "backoff: {hold: Forever}", testbed.Queue{GPUs: 1})
	s.eventually(s.is(east, "train", s.held))
	s.queue(west, testbed.Queue{GPUs: 1})
	s.eventually(s.runs(west, "train"))
	s.eventually(func() error { return unless(len(east.history.Latest(s.name)) == 0, "the held copy is still there") })
}
