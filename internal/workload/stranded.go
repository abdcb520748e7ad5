package workload

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// isStranded knows the two evictions that Kueue never finishes. Both meet a Workload that waits for a check.
func (f *Facts) isStranded(wl *kueue.Workload) bool {
	evicted, requeued := conditionOf(wl, kueue.WorkloadEvicted), conditionOf(wl, kueue.WorkloadRequeued)
	if !f.Active || evicted.Status != metav1.ConditionTrue {
		return false
	}
	switch f.Stage {
	case Leaving:
		// Only a job's reconciler frees quota, and a copy gets its job when it is admitted.
		return f.Copy && len(wl.OwnerReferences) == 0
	case Queued:
		// From v0.19, Kueue counts on a preempted Pod being deleted. One that never started is not.
		preempted := evicted.Reason == kueue.WorkloadEvictedByPreemption && requeued.Reason == evicted.Reason
		return preempted && requeued.Status == metav1.ConditionFalse && f.StoppedAt.IsZero()
	default:
		return false
	}
}
