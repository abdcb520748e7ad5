package workload

import (
	"encoding/json"
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	annotationVersion = 1
	// maxAnnotationBytes is many times what a Workload with Kueue's most pod sets needs.
	maxAnnotationBytes = 32 << 10
)

// backoffAnnotation is format 1 of the annotation, which Sluice no longer writes. It is stored on users' objects.
type backoffAnnotation struct {
	Version    int                             `json:"version"`
	HeldSince  time.Time                       `json:"heldSince"`
	Attempts   int                             `json:"attempts"`
	ReservedAt time.Time                       `json:"reservedAt"`
	RequeueAt  time.Time                       `json:"requeueAt,omitzero"`
	Checks     []kueue.AdmissionCheckReference `json:"checks"`
	Admission  *Assignment                     `json:"admission"`
}

// decisionInAnnotation trusts the annotation no further than it must, since the Workload's owner may be able to edit it.
func decisionInAnnotation(wl *kueue.Workload) *Decision {
	encoded := wl.Annotations[v1alpha1.BackoffAnnotation]
	if encoded == "" || len(encoded) > maxAnnotationBytes || !showsRetry(wl) {
		return nil
	}
	var a backoffAnnotation
	if json.Unmarshal([]byte(encoded), &a) != nil || a.Version != annotationVersion || a.Attempts < 1 || a.HeldSince.IsZero() {
		return nil
	}
	d := &Decision{
		Reason: BackingOff, FromAnnotation: true, HeldSince: Later(a.HeldSince, wl.CreationTimestamp.Time),
		Attempts: a.Attempts, ReservedAt: a.ReservedAt, RequeueAt: a.RequeueAt, Admission: shared(a.Admission),
	}
	for _, name := range a.Checks {
		d.Checks = append(d.Checks, DecidedCheck{Name: name})
	}
	return d
}

// showsRetry reports whether the status, which no owner can write, tells of a Retry by some check.
func showsRetry(wl *kueue.Workload) bool {
	retried := func(entry kueue.AdmissionCheckState) bool {
		return entry.State == kueue.CheckStateRetry || entry.RetryCount != nil && *entry.RetryCount > 0
	}
	// With onFlavors the entry vanishes, and only these are left.
	requeued := conditionOf(wl, kueue.WorkloadRequeued).Reason
	return slices.ContainsFunc(wl.Status.AdmissionChecks, retried) ||
		requeued == kueue.WorkloadEvictedByAdmissionCheck || requeued == kueue.WorkloadBackoffFinished
}
