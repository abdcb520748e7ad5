package workload

import (
	"cmp"
	"slices"
	"time"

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
