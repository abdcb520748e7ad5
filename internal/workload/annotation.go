package workload

import (
	"encoding/json"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	annotationVersion = 1
	// maxAnnotationBytes is many times what a Workload with Kueue's most pod sets needs.
	maxAnnotationBytes = 32 << 10
)

// backoffAnnotation is the part of a Decision that is also written to the annotation at a Retry.
// It is stored on users' objects: fields can be added, but none changed or dropped.
type backoffAnnotation struct {
	Version    int                             `json:"version"`
	HeldSince  time.Time                       `json:"heldSince"`
	Attempts   int                             `json:"attempts"`
	ReservedAt time.Time                       `json:"reservedAt"`
	RequeueAt  time.Time                       `json:"requeueAt,omitzero"`
	Checks     []kueue.AdmissionCheckReference `json:"checks"`
	Admission  *Assignment                     `json:"admission"`
}

// Annotation gives the value of the backoff annotation.
func (d *Decision) Annotation() string {
	a := backoffAnnotation{annotationVersion, d.HeldSince.UTC(), d.Attempts, d.ReservedAt.UTC(), d.RequeueAt.UTC(), nil, d.Admission}
	for _, check := range d.Checks {
		a.Checks = append(a.Checks, check.Name)
	}
	// Nothing in it can fail to encode.
	encoded, _ := json.Marshal(a)
	return string(encoded)
}

// decisionInAnnotation trusts the annotation no further than it must, since the Workload's owner may be able to edit it.
func decisionInAnnotation(wl *kueue.Workload) *Decision {
	encoded := wl.Annotations[v1alpha1.BackoffAnnotation]
	if encoded == "" || len(encoded) > maxAnnotationBytes {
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
