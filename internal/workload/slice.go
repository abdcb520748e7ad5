package workload

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const replacementAnnotation = "kueue.x-k8s.io/workload-slice-replacement-for"

// A replacement is Kueue's word that it finished a slice of an elastic job for a newer one, while its pods ran on.
type replacement struct {
	at time.Time
	// by is empty if Kueue does not say.
	by types.UID
}

func replacementOf(wl *kueue.Workload) *replacement {
	finished := conditionOf(wl, kueue.WorkloadFinished)
	// Which of the two reasons it gives depends on a race within Kueue.
	replaced := finished.Reason == kueue.WorkloadSliceReplaced || finished.Reason == kueue.WorkloadFinishedReasonOutOfSync
	if !replaced || conditionOf(wl, kueue.WorkloadEvicted).Status == metav1.ConditionTrue {
		return nil
	}
	return &replacement{finished.LastTransitionTime.Time, uidIn(finished)}
}

// Replaces is the namespace/name of the slice that the Workload says it takes over from. That is empty once an eviction
// has stopped the job, though Kueue leaves the annotation in place.
func (d *Digest) Replaces() string {
	if d.stopped {
		return ""
	}
	return d.Annotations[replacementAnnotation]
}

// TookOverFrom reports whether the pods of a slice that it names run on in this Workload. A job's owner may be able to
// edit annotations and owners, so this goes by the status of both.
func (d *Digest) TookOverFrom(old *Digest) bool {
	r := old.replacement
	return r != nil && d.sameJob(old) && (r.by == "" || r.by == d.UID) && !r.at.Before(d.CreationTimestamp.Time)
}

// MayTakeOverFrom is also true in the moment before Kueue finishes that slice.
func (d *Digest) MayTakeOverFrom(old *Digest) bool {
	return d.TookOverFrom(old) || d.sameJob(old) && (old.Stage == Running || old.Stage == Reserved)
}

func (d *Digest) sameJob(old *Digest) bool {
	job := old.Job
	if old.Decision != nil && old.Decision.Grant != nil {
		job = old.Decision.Grant.Job
	}
	return d.UID != old.UID && d.Namespace == old.Namespace && d.Job != "" && d.Job == job
}
