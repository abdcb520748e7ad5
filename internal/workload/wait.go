package workload

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// These are not constants of every Kueue version that writes them.
const (
	reasonOnHold         = "OnHold"
	reasonAdmissionGated = "AdmissionGated"
	awaitsPods           = "WaitingForReplacementPods"
)

// readWait reads what keeps a Workload from asking for quota.
func (f *Facts) readWait(wl *kueue.Workload) {
	evicted := conditionOf(wl, kueue.WorkloadEvicted)
	f.EvictionStands = evicted.Status == metav1.ConditionTrue && evicted.Reason == kueue.WorkloadEvictedByAdmissionCheck
	f.SetAside = f.Parent || isSetAside(wl)
	if state := wl.Status.RequeueState; state != nil && state.RequeueAt != nil {
		f.RequeueAt = state.RequeueAt.Time
	}
	if f.Decision == nil {
		return
	}
	f.ourDelay = !f.RequeueAt.IsZero() && f.RequeueAt.Equal(f.Decision.RequeueAt)
	if f.Stage != Queued && f.Stage != Leaving {
		return
	}
	for _, entry := range wl.Status.AdmissionChecks {
		if entry.State != kueue.CheckStateRetry || !f.Decision.Names(entry.Name) {
			continue
		}
		f.RetryStands = true
		end := entry.LastTransitionTime.Add(time.Duration(*cmp.Or(entry.RequeueAfterSeconds, new(int32))) * time.Second)
		if !f.RequeueAt.After(end) {
			f.RequeueAt, f.ourDelay = end, true
		}
	}
}

func isSetAside(wl *kueue.Workload) bool {
	requeued, why := conditionOf(wl, kueue.WorkloadRequeued), conditionOf(wl, kueue.WorkloadQuotaReserved).Reason
	return requeued.Status == metav1.ConditionFalse && !delays(requeued.Reason) ||
		why == reasonOnHold || why == reasonAdmissionGated ||
		meta.IsStatusConditionTrue(wl.Status.Conditions, awaitsPods)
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

// WaitsSince is when a gate first held the Workload, in the queue or on its quota.
func (d *Decision) WaitsSince() time.Time {
	if d.QueuedSince.IsZero() || !d.HeldSince.IsZero() && d.HeldSince.Before(d.QueuedSince) {
		return d.HeldSince
	}
	return d.QueuedSince
}

// A Wait is how and why Sluice holds a Workload.
type Wait struct {
	// As is Held, Paused, BackingOff or Parked. For a Workload that Sluice does not hold, it is what that would be.
	As Reason
	// Holds are the gates that hold it now, by its Decision.
	Holds []Finding
	// OnlyQueued is set if those have not touched it yet, as it has had no quota.
	OnlyQueued bool
}

// Wait is the one answer to why a Workload waits, for the controller and the command line alike.
func (f *Facts) Wait() Wait {
	wait := Wait{As: Parked}
	switch {
	case f.Stage == Reserved:
		wait.As = Held
	case f.Paused:
		wait.As = Paused
	case f.Attempts() > 0:
		wait.As = BackingOff
	}
	d := f.Decision
	if d == nil || !f.Active || f.Stage == Finished {
		return wait
	}
	wait.OnlyQueued = f.Stage == Queued && d.Reason == QueuedBehind && !d.At.Before(f.StoppedAt)
	if f.ourDelay || wait.OnlyQueued || f.Stage == Reserved && d.ReservedAt.Equal(f.ReservedAt) && d.Reason != QueuedBehind && d.Reason != AwaitingQuota {
		wait.Holds = d.Holds
	}
	return wait
}
