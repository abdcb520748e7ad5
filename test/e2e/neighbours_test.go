package e2e

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// These tests write by hand what alpha features and newer versions of Kueue would.

func TestFinishingAnEvictionClearsAllThatKueuesOwnDoes(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 10m, releaseQuota: false}")
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", s.says("NAME", kueue.CheckStateRetry))
	s.must(s.editWorkload("train", func(wl *kueue.Workload) {
		wl.Status.UnhealthyNodes = []kueue.UnhealthyNode{{Name: "node"}}
		wl.Status.PreemptionGates = []kueue.PreemptionGateState{{Name: "gate", Position: kueue.PreemptionGatePositionOpen, LastTransitionTime: metav1.Now()}}
		meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kueue.WorkloadBlockedOnPreemptionGates, Status: metav1.ConditionTrue, Reason: "Test"})
	}))
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 10m}")
	wl := s.await("train", backingOff)
	open := func(gate kueue.PreemptionGateState) bool { return gate.Position != kueue.PreemptionGatePositionClosed }
	if len(wl.Status.UnhealthyNodes) > 0 || slices.ContainsFunc(wl.Status.PreemptionGates, open) || wl.Is(kueue.WorkloadBlockedOnPreemptionGates) {
		t.Errorf("the eviction left %+v", wl.Status)
	}
}

func TestAWorkloadThatAWorkloadOwnsIsNeverRetriedOrRejected(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s}\ndeadline: {after: 1s, then: Reject}")
	s.queue(testbed.Queue{GPUs: 1})
	job := s.newJob("parent")
	s.must(bed.Client.Create(t.Context(), &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "variant", OwnerReferences: []metav1.OwnerReference{{
			APIVersion: kueue.GroupVersion.String(), Kind: "Workload", Name: "parent", UID: "parent", Controller: new(true),
		}}},
		Spec: kueue.WorkloadSpec{QueueName: kueue.LocalQueueName(s.name), PodSets: []kueue.PodSet{{Name: "main", Count: 1, Template: job.Spec.Template}}},
	}))
	s.await("parent", func(wl testbed.Version) error { return unless(wl.Check(s.name).Message != "", "has no answer") })
	s.remains("parent", 4*time.Second, s.held("temperature: 91"))
	s.heat(60)
	s.await("parent", admitted)
}

func TestAdmittedFalseOnAWorkloadThatNeverRanIsNoStart(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 10m}\nrampUp: {workloads: 1, per: 1h}")
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", backingOff)
	s.must(s.editWorkload("train", func(wl *kueue.Workload) {
		meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kueue.WorkloadAdmitted, Status: metav1.ConditionFalse,
			Reason: "NoReservation", LastTransitionTime: metav1.NewTime(time.Now().Add(time.Second))})
	}))
	s.heat(60)
	// Taken for a start, it would end the wake-up and use the one slot of the hour.
	s.await("train", admitted)
	if delays := s.delays("train"); len(delays) != 1 {
		t.Errorf("the delays were %v", delays)
	}
}
