package patch

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// Requeue gives a stranded Workload the conditions that an evicted Job's has once it has stopped. Its admission must be
// cleared in the same write.
func Requeue(conditions *[]metav1.Condition, generation int64, now time.Time) {
	s, evicted := stamp{conditions, generation, now}, *meta.FindStatusCondition(*conditions, kueue.WorkloadEvicted)
	// After any other eviction, Kueue makes this True once the cause is gone.
	requeued := metav1.ConditionFalse
	if evicted.Reason == kueue.WorkloadEvictedByPreemption {
		requeued = metav1.ConditionTrue
	}
	s.set(kueue.WorkloadRequeued, requeued, evicted.Reason, evicted.Message)
	s.set(kueue.WorkloadQuotaReserved, metav1.ConditionFalse, "Pending", evicted.Message)
}
