package simkueue

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A write changes a copy of a Workload.
type write func(*kueue.Workload)

// Reconcile makes the next write of Kueue's controllers to a Workload, and reports whether one was due.
func (k *Kueue) Reconcile(name string) bool {
	wl := k.Get(name)
	if is(wl, kueue.WorkloadFinished) {
		return false
	}
	next := k.workloadController(wl)
	if next == nil {
		next = k.jobController(wl)
	}
	if next == nil {
		return false
	}
	// Only a rejection changes the spec.
	if hasCheck(wl, kueue.CheckStateRejected) {
		k.Update(name, next)
	} else {
		k.UpdateStatus(name, next)
	}
	return true
}

// jobController frees an evicted Workload's quota once its pods have stopped.
func (k *Kueue) jobController(wl *kueue.Workload) write {
	evicted := conditionOf(wl, kueue.WorkloadEvicted)
	if evicted.Status != metav1.ConditionTrue || !hasQuota(wl) {
		return nil
	}
	if is(wl, kueue.WorkloadAdmitted) && k.StopTime != nil && k.Now().Sub(evicted.LastTransitionTime.Time) < k.StopTime(wl) {
		return nil
	}
	requeued := metav1.ConditionFalse
	if evicted.Reason == kueue.WorkloadEvictedByPreemption {
		requeued = metav1.ConditionTrue
	}
	return func(wl *kueue.Workload) {
		k.set(wl, kueue.WorkloadRequeued, requeued, evicted.Reason, evicted.Message)
		k.Unreserve(wl, "Pending", evicted.Message)
	}
}

// workloadController has the cases in Kueue's order, which is why nothing happens during a delay.
func (k *Kueue) workloadController(wl *kueue.Workload) write {
	delayEnds, requeueAt := endOfRetries(wl), requeueAtOf(wl)
	requeued := conditionOf(wl, kueue.WorkloadRequeued)
	lifts := requeued.Reason == kueue.WorkloadEvictedByAdmissionCheck || requeued.Reason == kueue.WorkloadDeactivated
	switch {
	case delayEnds.After(k.Now()) && delayEnds.After(requeueAt):
		return func(wl *kueue.Workload) {
			wl.Status.RequeueState = &kueue.RequeueState{RequeueAt: new(metav1.NewTime(delayEnds))}
		}
	case !isActive(wl) && !is(wl, kueue.WorkloadEvicted):
		return func(wl *kueue.Workload) {
			wl.Status.RequeueState = nil
			k.Evict(wl, kueue.WorkloadDeactivated, "The workload is deactivated")
		}
	case !isActive(wl) || requeueAt.After(k.Now()):
		return nil
	case !requeueAt.IsZero() && !hasQuota(wl):
		return func(wl *kueue.Workload) { wl.Status.RequeueState = nil }
	case requeued.Status == metav1.ConditionFalse && lifts:
		return func(wl *kueue.Workload) {
			k.set(wl, kueue.WorkloadRequeued, metav1.ConditionTrue, kueue.WorkloadBackoffFinished, "")
		}
	}
	if sync := k.syncChecks(wl); sync != nil {
		return sync
	}
	if is(wl, kueue.WorkloadEvicted) && hasQuota(wl) {
		return nil
	}
	return k.actOnChecks(wl)
}

func endOfRetries(wl *kueue.Workload) (latest time.Time) {
	for _, entry := range wl.Status.AdmissionChecks {
		if entry.State != kueue.CheckStateRetry || entry.RequeueAfterSeconds == nil {
			continue
		}
		end := entry.LastTransitionTime.Add(time.Duration(*entry.RequeueAfterSeconds) * time.Second)
		if end.After(latest) {
			latest = end
		}
	}
	return latest
}

// syncChecks gives a Workload an entry for each check that applies, and no others.
func (k *Kueue) syncChecks(wl *kueue.Workload) write {
	queue := k.queueOf(wl)
	if queue == nil {
		return nil
	}
	wanted := checksOn(queue, wl.Status.Admission)
	var entries []kueue.AdmissionCheckState
	for _, entry := range wl.Status.AdmissionChecks {
		if at := slices.Index(wanted, entry.Name); at >= 0 {
			entries = append(entries, entry)
			wanted = slices.Delete(wanted, at, at+1)
		}
	}
	if len(wanted) == 0 && len(entries) == len(wl.Status.AdmissionChecks) {
		return nil
	}
	for _, name := range wanted {
		entries = append(entries, kueue.AdmissionCheckState{Name: name, State: kueue.CheckStatePending, LastTransitionTime: k.second()})
	}
	return func(wl *kueue.Workload) { wl.Status.AdmissionChecks = entries }
}

func (k *Kueue) actOnChecks(wl *kueue.Workload) write {
	fault := ""
	if wl.Spec.QueueName != "" {
		fault = k.queueFault(wl)
	}
	allReady := !hasCheck(wl, kueue.CheckStatePending) && !hasCheck(wl, kueue.CheckStateRetry)
	switch {
	case hasQuota(wl) && hasCheck(wl, kueue.CheckStateRejected):
		return func(wl *kueue.Workload) { wl.Spec.Active = new(false) }
	case hasQuota(wl) && hasCheck(wl, kueue.CheckStateRetry):
		return func(wl *kueue.Workload) { k.Evict(wl, kueue.WorkloadEvictedByAdmissionCheck, "A check said Retry") }
	case is(wl, kueue.WorkloadAdmitted):
		return nil
	case hasQuota(wl) && allReady:
		return func(wl *kueue.Workload) {
			k.set(wl, kueue.WorkloadAdmitted, metav1.ConditionTrue, kueue.WorkloadAdmitted, "")
		}
	case fault != "" && conditionOf(wl, kueue.WorkloadQuotaReserved).Message != fault:
		return func(wl *kueue.Workload) { k.Unreserve(wl, kueue.WorkloadInadmissible, fault) }
	default:
		return nil
	}
}
