package neighbours

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"sluice.dev/sluice/test/internal/testbed"
)

// steeredQueue has a hot h100 and a cool a100, each with a Node of two GPUs.
func (s *scenario) steeredQueue(h100, a100, more string) {
	s.Helper()
	s.heat(hot, cool)
	s.policy("steer: true, backoff: {hold: 1h, initial: 1h}", heatGate)
	s.node("h100", 2)
	s.node("a100", 2)
	s.topologyQueue(h100, a100, more)
}

func TestSteeringRulesOutNoLabelThatTheOtherFlavorsNodesHaveToo(t *testing.T) {
	s := parallel(t)
	s.steeredQueue(racks, racks, "")
	s.submit("train", inOneRack)
	s.await("train", s.runsOn("a100"))
}

func TestAJobIsNotSteeredToAFlavorThatKueueRefusesForItsTopology(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		h100, a100 string
		options    []jobOption
	}{
		"it asks for a rack": {racks, noTopology, []jobOption{inOneRack}},
		"it asks for none":   {noTopology, racks, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			s.steeredQueue(c.h100, c.a100, "")
			s.submit("train", c.options...)
			s.await("train", s.held)
			time.Sleep(3 * time.Second)
			s.wantTimes("train", 0, "steered", steered)
			s.heat(cool, cool)
			s.await("train", s.runsOn("h100"))
			s.wantTimes("train", 1, "given quota", reserved)
		})
	}
}

func TestSteeringToAFlavorWithoutTheLevelIsUndone(t *testing.T) {
	s := parallel(t)
	s.steeredQueue(racks, hosts, "queueingStrategy: StrictFIFO")
	s.submit("train", inOneRack)
	s.eventually(func() error {
		return unless(s.times("train", refused("requested level")) > 0, "Kueue has not refused it")
	})
	s.await("train", s.held)
	s.submit("behind")
	s.await("behind", s.runsOn("a100"))
	s.wantTimes("train", 1, "steered", steered)
}

func TestASteeredJobWaitsForTheBusyNodesOfTheOtherFlavor(t *testing.T) {
	s := parallel(t)
	s.steeredQueue(racks, racks, "")
	s.submit("first", inOneRack, pods(2))
	s.await("first", s.runsOn("a100"))
	s.submit("second", inOneRack)
	s.await("second", refused("doesn't allow to fit"))
	s.remains("second", 2*time.Second, steered)
	s.finish("first")
	s.await("second", s.runsOn("a100"))
}

func TestASteeredJobThatPreemptsForNodesGetsThem(t *testing.T) {
	s := parallel(t)
	s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: NAME}, value: 100}`)
	s.steeredQueue(racks, racks, "queueingStrategy: StrictFIFO, preemption: {withinClusterQueue: LowerPriority}")
	s.submit("victim", inOneRack, pods(2))
	s.await("victim", s.runsOn("a100"))
	s.setActivePods("victim", 2)
	s.submit("urgent", inOneRack, func(job *batchv1.Job) { job.Labels["kueue.x-k8s.io/priority-class"] = s.name })
	s.await("urgent", refused("Pending the preemption"))
	s.remains("urgent", 2*time.Second, steered)
	s.setActivePods("victim", 0)
	s.await("urgent", s.runsOn("a100"))
}

// setActivePods does the job controller's part. Kueue leaves an evicted Job its quota until it has none.
func (s *scenario) setActivePods(name string, count int) {
	s.Helper()
	s.must(bed.Client.Status().Patch(s.Context(), testbed.NewJob(s.name, name, s.name, 1), merge(`{"status": {"active": %d}}`, count)))
}
