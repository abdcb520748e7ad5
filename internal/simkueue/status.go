package simkueue

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

func conditionOf(wl *kueue.Workload, kind string) metav1.Condition {
	if found := meta.FindStatusCondition(wl.Status.Conditions, kind); found != nil {
		return *found
	}
	return metav1.Condition{}
}

func is(wl *kueue.Workload, kind string) bool {
	return meta.IsStatusConditionTrue(wl.Status.Conditions, kind)
}

func hasQuota(wl *kueue.Workload) bool {
	return wl.Status.Admission != nil && !is(wl, kueue.WorkloadFinished)
}

func isActive(wl *kueue.Workload) bool { return wl.Spec.Active == nil || *wl.Spec.Active }

func hasCheck(wl *kueue.Workload, state kueue.CheckState) bool {
	return slices.ContainsFunc(wl.Status.AdmissionChecks, func(entry kueue.AdmissionCheckState) bool {
		return entry.State == state
	})
}

func requeueAtOf(wl *kueue.Workload) time.Time {
	if state := wl.Status.RequeueState; state != nil && state.RequeueAt != nil {
		return state.RequeueAt.Time
	}
	return time.Time{}
}

// second is the time as the API server stores it.
func (k *Kueue) second() metav1.Time { return metav1.NewTime(k.Now().Truncate(time.Second)) }

func (k *Kueue) set(wl *kueue.Workload, kind string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: message,
		LastTransitionTime: k.second(), ObservedGeneration: wl.Generation,
	})
}

// Reserve gives a Workload quota. Like Evict and Unreserve, it is for a copy that Update hands out.
func (k *Kueue) Reserve(wl *kueue.Workload, admission *kueue.Admission) {
	wl.Status.Admission = admission
	k.set(wl, kueue.WorkloadQuotaReserved, metav1.ConditionTrue, kueue.WorkloadQuotaReserved, "")
	for _, kind := range []string{kueue.WorkloadEvicted, kueue.WorkloadPreempted, kueue.WorkloadBlockedOnPreemptionGates} {
		if is(wl, kind) {
			message := "Previously: " + conditionOf(wl, kind).Message
			k.set(wl, kind, metav1.ConditionFalse, kueue.WorkloadQuotaReserved, message)
		}
	}
}

// Evict begins to take a Workload's quota.
func (k *Kueue) Evict(wl *kueue.Workload, reason, message string) {
	k.set(wl, kueue.WorkloadEvicted, metav1.ConditionTrue, reason, message)
	for i := range wl.Status.PreemptionGates {
		wl.Status.PreemptionGates[i].Position = kueue.PreemptionGatePositionClosed
	}
	for i := range wl.Status.AdmissionChecks {
		entry := &wl.Status.AdmissionChecks[i]
		if entry.State != kueue.CheckStatePending {
			entry.Message = "Reset to Pending after eviction. Previously: " + string(entry.State)
			entry.State, entry.LastTransitionTime = kueue.CheckStatePending, k.second()
		}
	}
}

// Unreserve takes a Workload's quota, or says why it gets none. It leaves the checks as they are.
func (k *Kueue) Unreserve(wl *kueue.Workload, reason, message string) {
	wl.Status.Admission = nil
	k.set(wl, kueue.WorkloadQuotaReserved, metav1.ConditionFalse, reason, message)
	if is(wl, kueue.WorkloadAdmitted) {
		ran := k.Now().Sub(conditionOf(wl, kueue.WorkloadAdmitted).LastTransitionTime.Time)
		before := cmp.Or(wl.Status.AccumulatedPastExecutionTimeSeconds, new(int32))
		wl.Status.AccumulatedPastExecutionTimeSeconds = new(*before + int32(ran.Seconds()))
		k.set(wl, kueue.WorkloadAdmitted, metav1.ConditionFalse, "NoReservation", "")
	}
}
