package workload

import (
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	recordVersion = 1
	// maxRecordBytes is many times the record of a Workload with Kueue's most pod sets.
	maxRecordBytes = 32 << 10
)

// A Record is what must outlive a Retry, at which Kueue wipes the admission and may wipe our check entries.
// It is stored on users' objects: fields can be added, but none changed or dropped.
type Record struct {
	Version int `json:"version"`
	// HeldSince is when the Workload was first held.
	HeldSince time.Time `json:"heldSince"`
	// Attempts counts the Retries since. The last was of the reservation made at ReservedAt.
	Attempts   int       `json:"attempts"`
	ReservedAt time.Time `json:"reservedAt"`
	// RequeueAt is the end of our delay. It is left out if another check's delay runs too.
	RequeueAt time.Time `json:"requeueAt,omitzero"`
	// Checks and Admission are as they were at the last Retry.
	Checks    []kueue.AdmissionCheckReference `json:"checks"`
	Admission Assignment                      `json:"admission"`
}

// An Assignment is the part of an admission that gates see.
type Assignment struct {
	ClusterQueue string           `json:"clusterQueue"`
	PodSets      []PodSetAssigned `json:"podSets"`
}

// PodSetAssigned is one pod set's share of an Assignment. Amounts are strings, to be parsed with care.
type PodSetAssigned struct {
	Name    string            `json:"name"`
	Count   *int32            `json:"count,omitempty"`
	Flavors map[string]string `json:"flavors,omitempty"`
	Usage   map[string]string `json:"usage,omitempty"`
}

func assignmentOf(wl *kueue.Workload) *Assignment {
	admission := wl.Status.Admission
	if admission == nil {
		return nil
	}
	a := &Assignment{ClusterQueue: string(admission.ClusterQueue)}
	for _, set := range admission.PodSetAssignments {
		assigned := PodSetAssigned{Name: string(set.Name), Count: set.Count, Flavors: map[string]string{}, Usage: map[string]string{}}
		for resource, flavor := range set.Flavors {
			assigned.Flavors[string(resource)] = string(flavor)
		}
		for resource, amount := range set.ResourceUsage {
			assigned.Usage[string(resource)] = amount.String()
		}
		a.PodSets = append(a.PodSets, assigned)
	}
	return shared(a)
}

// Encode gives the annotation's value.
func (r Record) Encode() string {
	r.Version = recordVersion
	r.HeldSince, r.ReservedAt, r.RequeueAt = r.HeldSince.UTC(), r.ReservedAt.UTC(), r.RequeueAt.UTC()
	// Nothing in a Record can fail to encode.
	encoded, _ := json.Marshal(r)
	return string(encoded)
}

// recordOf trusts the annotation no further than it must, since the Workload's owner may be able to edit it.
func recordOf(wl *kueue.Workload, admitted metav1.Condition) *Record {
	encoded := wl.Annotations[v1alpha1.BackoffAnnotation]
	if encoded == "" || len(encoded) > maxRecordBytes {
		return nil
	}
	var r Record
	if json.Unmarshal([]byte(encoded), &r) != nil || r.Version != recordVersion || r.Attempts < 1 || r.HeldSince.IsZero() {
		return nil
	}
	r.HeldSince = Later(r.HeldSince, wl.CreationTimestamp.Time)
	// An admission voids the record. It cannot be removed then, as a running Workload is never written to.
	if admitted.Status == metav1.ConditionTrue || admitted.LastTransitionTime.After(r.HeldSince) {
		return nil
	}
	r.Admission = *shared(new(r.Admission))
	return &r
}
