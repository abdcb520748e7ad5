package engine

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// release writes what Kueue's own eviction would. Kueue puts that off until the delay is over, and so keeps the quota
// from everyone else meanwhile.
func (d *draft) release() {
	wl, now := d.Workload, metav1.NewTime(d.pass.now)
	d.decision = *cmp.Or(wl.Decision, &d.decision)
	d.decision.At = now.Time
	if d.situation.ourDelay && d.situation.otherRetry {
		// The other check's Retry is about to vanish, and its delay is not ours to end.
		d.decision.RequeueAt = time.Time{}
		d.Annotation = d.decision.Annotation()
	}
	for i := range d.Checks {
		entry := &d.Checks[i]
		switch entry.State {
		case kueue.CheckStateRetry:
			entry.RetryCount = new(*cmp.Or(entry.RetryCount, new(int32)) + 1)
		case kueue.CheckStateReady:
			entry.RetryCount, entry.Message = nil, "Reset to Pending after eviction. Previously: Ready"
		default:
			continue
		}
		entry.State, entry.LastTransitionTime = kueue.CheckStatePending, now
	}
	for _, gate := range wl.PreemptionGates {
		if gate.Position != kueue.PreemptionGatePositionClosed {
			gate.Position, gate.LastTransitionTime = kueue.PreemptionGatePositionClosed, now
		}
		d.PreemptionGates = append(d.PreemptionGates, gate)
	}
	d.conditions = slices.Clone(d.conditions)
	condition := metav1.Condition{
		Type: kueue.WorkloadEvicted, Status: metav1.ConditionTrue, Reason: kueue.WorkloadEvictedByAdmissionCheck,
		Message: "Sluice gave the quota back while the Workload backs off", LastTransitionTime: now, ObservedGeneration: wl.Generation,
	}
	meta.SetStatusCondition(&d.conditions, condition)
	if meta.IsStatusConditionTrue(d.conditions, kueue.WorkloadBlockedOnPreemptionGates) {
		condition.Type, condition.Status = kueue.WorkloadBlockedOnPreemptionGates, metav1.ConditionFalse
		meta.SetStatusCondition(&d.conditions, condition)
	}
}
