package e2e

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func elastic(job *batchv1.Job) {
	job.Annotations, job.Spec.Completions = map[string]string{"kueue.x-k8s.io/elastic-job": "true"}, new(int32(100))
}

// scale resizes the Job named elastic, and waits for a slice of that size that is as wanted.
func (s *scenario) scale(count int32, wanted func(testbed.Version) error) {
	s.Helper()
	s.must(bed.Client.Patch(s.Context(), s.newJob("elastic"), merge(fmt.Sprintf(`{"spec": {"parallelism": %d}}`, count))))
	s.await("elastic", func(wl testbed.Version) error {
		if wl.Spec.PodSets[0].Count != count {
			return fmt.Errorf("has no slice of %d", count)
		}
		return wanted(wl)
	})
}

// settled sets the free seats, and waits until Sluice has read them and counts no claim against them.
func (s *scenario) settled(seats float64) {
	s.Helper()
	s.free(seats)
	s.eventually(func() error {
		var policy v1alpha1.GatePolicy
		s.must(s.get(s.name, &policy))
		gates := policy.Status.Gates
		return unless(len(gates) == 1 && gates[0].Value != nil && *gates[0].Value == seats && *gates[0].Claimed == 0, "the gates are %+v", gates)
	})
}

func TestAnElasticScaleUpIsChargedItsIncreaseAndNeverRetried(t *testing.T) {
	s := parallel(t)
	s.free(5)
	s.policy("NAME", licences("workload.pods", "1h")+"backoff: {hold: 0s}\ndeadline: {after: 1s, then: Reject}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submit("elastic", pods(3), elastic)
	s.eventually(s.unsuspended("elastic"))
	s.scale(5, admitted)
	s.scale(6, s.held("licences: needs 6"))
	s.remains("elastic", 4*time.Second, s.held())
	s.must(s.unsuspended("elastic")())
	if gate := s.gateIs(v1alpha1.GateClosed); *gate.Claimed != 5 {
		t.Errorf("the five pods that run are counted as %v", *gate.Claimed)
	}
	s.free(6)
	s.await("elastic", admitted)
}

func TestAnElasticJobThatWasPreemptedNeedsAllItsSeatsAgain(t *testing.T) {
	s := parallel(t)
	s.free(10)
	s.class("NAME", 100)
	s.policy("NAME", licences(`"workload.priority > 0 ? 0 : workload.pods"`, "0s")+"backoff: {hold: Forever}")
	s.queue(testbed.Queue{GPUs: 10, Spec: "preemption: {withinClusterQueue: LowerPriority}"})
	s.submit("elastic", pods(8), elastic)
	s.eventually(s.unsuspended("elastic"))
	s.settled(2)
	s.scale(10, admitted)
	s.settled(0)
	s.submit("urgent", pods(10), priority(s.name))
	s.await("urgent", admitted)
	s.settled(2)
	s.finishJob("urgent")
	s.answered("elastic", "needs 10, 2 free")
}

func TestAnElasticJobThatShrankPaysToGrowBack(t *testing.T) {
	s := parallel(t)
	s.free(10)
	s.policy("NAME", licences("workload.pods", "0s"))
	s.queue(testbed.Queue{GPUs: 100})
	s.submit("elastic", pods(10), elastic)
	s.eventually(s.unsuspended("elastic"))
	s.scale(2, admitted)
	// Others take the eight seats that it gave up.
	s.settled(0)
	s.scale(10, func(testbed.Version) error { return nil })
	s.answered("elastic", "needs 10")
	s.settled(7)
	s.remains("elastic", time.Second, s.held())
	s.free(8)
	s.await("elastic", admitted)
}

func TestAForgedReplacementEarnsNoSeatsAndEscapesNoRetry(t *testing.T) {
	s := parallel(t)
	s.free(8)
	s.policy("NAME", licences("workload.pods", "0s")+"backoff: {hold: Forever}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submit("done", pods(8))
	s.eventually(s.unsuspended("done"))
	s.settled(2)
	s.submit("forged", pods(10))
	forged := s.await("forged", s.held("needs 10, 2 free"))
	s.finishJob("done")
	done := s.await("done", func(wl testbed.Version) error { return unless(wl.Is(kueue.WorkloadFinished), "has not finished") })

	owners := done.DeepCopy().OwnerReferences
	owners[0].UID = forged.OwnerReferences[0].UID
	encoded, err := json.Marshal(owners)
	s.must(err)
	s.must(bed.Client.Patch(t.Context(), done.DeepCopy(), merge(`{"metadata": {"ownerReferences": `+string(encoded)+`}}`)))
	s.must(bed.Client.Patch(t.Context(), forged.DeepCopy(), merge(
		`{"metadata": {"annotations": {"kueue.x-k8s.io/workload-slice-replacement-for": "`+s.name+"/"+done.Name+`"}}}`)))
	s.remains("forged", 2*time.Second, s.held())
	s.policy("NAME", licences("workload.pods", "0s")+"backoff: {hold: 0s, initial: 10m}")
	s.await("forged", backingOff)
}
