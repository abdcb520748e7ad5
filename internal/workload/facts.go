// Package workload reads Kueue's Workloads: where each stands, what it asks for, and what Sluice noted on it.
package workload

import (
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const replacementAnnotation = "kueue.x-k8s.io/workload-slice-replacement-for"

// A Stage is where a Workload stands with Kueue.
type Stage int

// The stages. Only a Reserved Workload may be given a verdict.
const (
	// Queued has no quota reserved.
	Queued Stage = iota
	// Reserved has quota, and waits for its checks.
	Reserved
	// Leaving has quota, but is being evicted, deactivated or deleted before it has started.
	Leaving
	// Running is admitted. It stays so through an eviction, until its pods have stopped.
	Running
	Finished
)

// Facts are what decisions need to know of one version of a Workload. Times are Kueue's, cut to the second.
type Facts struct {
	Stage Stage
	// Active is false once the Workload is being deactivated or deleted.
	Active bool
	// Replaces is the namespace/name of the slice that this elastic scale-up takes over from.
	Replaces   string
	Record     *Record
	ReservedAt time.Time
	// AdmittedAt is zero unless it is admitted. UnadmittedAt is when an eviction ended its last admission.
	AdmittedAt, UnadmittedAt time.Time
	// StartedAt is zero until its pods are ready or, where Kueue does not report that, until it is admitted.
	StartedAt   time.Time
	RequeueAt   time.Time
	PreemptedBy types.UID
}

var preemptorPattern = regexp.MustCompile(`\(UID: ([^,)]+)`)

// FactsOf reads a Workload.
func FactsOf(wl *kueue.Workload) Facts {
	condition := func(kind string) metav1.Condition {
		if found := meta.FindStatusCondition(wl.Status.Conditions, kind); found != nil {
			return *found
		}
		return metav1.Condition{}
	}
	holds := func(kind string) bool { return condition(kind).Status == metav1.ConditionTrue }
	f := Facts{
		Active:     (wl.Spec.Active == nil || *wl.Spec.Active) && !holds(kueue.WorkloadDeactivationTarget) && wl.DeletionTimestamp == nil,
		ReservedAt: condition(kueue.WorkloadQuotaReserved).LastTransitionTime.Time,
		Replaces:   wl.Annotations[replacementAnnotation],
		Record:     recordOf(wl, condition(kueue.WorkloadAdmitted)),
	}
	switch {
	case holds(kueue.WorkloadFinished):
		f.Stage = Finished
	case holds(kueue.WorkloadAdmitted):
		f.Stage = Running
	case !holds(kueue.WorkloadQuotaReserved):
		f.Stage = Queued
	case holds(kueue.WorkloadEvicted) || !f.Active:
		f.Stage = Leaving
	default:
		f.Stage = Reserved
	}
	switch admitted := condition(kueue.WorkloadAdmitted); {
	case admitted.Status == metav1.ConditionTrue:
		f.AdmittedAt = admitted.LastTransitionTime.Time
		if ready := condition(kueue.WorkloadPodsReady); ready.Type == "" {
			f.StartedAt = f.AdmittedAt
		} else if ready.Status == metav1.ConditionTrue {
			f.StartedAt = Later(f.AdmittedAt, ready.LastTransitionTime.Time)
		}
	case condition(kueue.WorkloadEvicted).Type != "":
		f.UnadmittedAt = admitted.LastTransitionTime.Time
	}
	if state := wl.Status.RequeueState; state != nil && state.RequeueAt != nil {
		f.RequeueAt = state.RequeueAt.Time
	}
	if match := preemptorPattern.FindStringSubmatch(condition(kueue.WorkloadPreempted).Message); match != nil {
		f.PreemptedBy = types.UID(match[1])
	}
	return f
}

// OurBackoff reports whether the Workload waits out a delay that Sluice set, and so may cut short.
func (f Facts) OurBackoff() bool {
	return f.Record != nil && !f.RequeueAt.IsZero() && f.RequeueAt.Equal(f.Record.RequeueAt)
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
