package workload

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// reasonOnHold is not a constant of every Kueue version that writes it.
const reasonOnHold = "OnHold"

// readWait reads what keeps a Workload from asking for quota, and where it stands in line.
func (f *Facts) readWait(wl *kueue.Workload) {
	f.QueuedAt = wl.CreationTimestamp.Time
	evicted := conditionOf(wl, kueue.WorkloadEvicted)
	if evicted.Status == metav1.ConditionTrue && delays(evicted.Reason) {
		f.QueuedAt = evicted.LastTransitionTime.Time
	}
	requeued := conditionOf(wl, kueue.WorkloadRequeued)
	f.SetAside = requeued.Status == metav1.ConditionFalse && !delays(requeued.Reason) || conditionOf(wl, kueue.WorkloadQuotaReserved).Reason == reasonOnHold
	if state := wl.Status.RequeueState; state != nil && state.RequeueAt != nil {
		f.RequeueAt = state.RequeueAt.Time
	}
	if f.Decision == nil {
		return
	}
	f.ourDelay = !f.RequeueAt.IsZero() && f.RequeueAt.Equal(f.Decision.RequeueAt)
	for _, entry := range wl.Status.AdmissionChecks {
		if f.Stage != Queued || entry.State != kueue.CheckStateRetry || !f.Decision.Names(entry.Name) {
			continue
		}
		end := entry.LastTransitionTime.Add(time.Duration(*cmp.Or(entry.RequeueAfterSeconds, new(int32))) * time.Second)
		if f.RetryStands = true; !f.RequeueAt.After(end) {
			f.RequeueAt, f.ourDelay = end, true
		}
	}
}

func delays(reason string) bool {
	return reason == kueue.WorkloadEvictedByAdmissionCheck || reason == kueue.WorkloadEvictedByPodsReadyTimeout
}

// OurDelay reports whether the Workload waits out a delay that Sluice set, and so may cut short.
func (f *Facts) OurDelay() bool { return f.ourDelay }

// Names reports whether a check was Sluice's when the Decision was made.
func (d *Decision) Names(check kueue.AdmissionCheckReference) bool {
	return slices.ContainsFunc(d.Checks, func(c DecidedCheck) bool { return c.Name == check })
}

// Dequeued gives the conditions with Requeued set to False. Kueue lifts that once there is no delay, and only then tries
// the Workload again.
func Dequeued(conditions []metav1.Condition, generation int64, now time.Time) []metav1.Condition {
	if !meta.IsStatusConditionFalse(conditions, kueue.WorkloadRequeued) {
		conditions = slices.Clone(conditions)
		meta.SetStatusCondition(&conditions, metav1.Condition{
			Type: kueue.WorkloadRequeued, Status: metav1.ConditionFalse, Reason: kueue.WorkloadEvictedByAdmissionCheck,
			Message: "Sluice has parked the Workload", LastTransitionTime: metav1.NewTime(now), ObservedGeneration: generation,
		})
	}
	return conditions
}

// ByTurn orders Workloads as Sluice serves them, for a reader who cannot look up their priority classes.
func ByTurn(a, b *kueue.Workload) int {
	priority := func(wl *kueue.Workload) int32 { return *cmp.Or(wl.Spec.Priority, new(int32)) }
	return cmp.Or(cmp.Compare(priority(b), priority(a)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
		cmp.Compare(a.Namespace+"/"+a.Name, b.Namespace+"/"+b.Name))
}
