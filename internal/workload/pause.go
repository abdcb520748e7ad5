package workload

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/ledger"
)

const (
	elasticAnnotation = "kueue.x-k8s.io/elastic-job"
	// longestGrace bounds what an owner can type, as it puts off the pause of other jobs.
	longestGrace = time.Hour
)

// kindsThatResume are suspended by an eviction, and go on afterwards. Kueue deletes the pods of some others for good.
var kindsThatResume = map[string][]string{
	"batch":                {"Job"},
	"jobset.x-k8s.io":      {"JobSet"},
	"kubeflow.org":         {"JAXJob", "MPIJob", "PaddleJob", "PyTorchJob", "TFJob", "XGBoostJob"},
	"trainer.kubeflow.org": {"TrainJob"},
	"ray.io":               {"RayJob"},
}

// A Pause is the record of the last time that Sluice stopped the Workload. Each later Decision carries it on.
type Pause struct {
	At     time.Time `json:"at"`
	Policy string    `json:"policy"`
	Gate   string    `json:"gate"`
	// Text is for people.
	Text string `json:"text"`
	// Frees is what its pods had of the pools that readings show.
	Frees     []ledger.Claim `json:"frees,omitempty"`
	CoolDowns []CoolDown     `json:"coolDowns,omitempty"`
	// Resumed is set with the next grant.
	Resumed bool `json:"resumed,omitempty"`
}

// A CoolDown is how long after a pause one part of a pool grants nothing.
type CoolDown struct {
	Pool string          `json:"pool"`
	Part string          `json:"part,omitempty"`
	For  metav1.Duration `json:"for"`
}

// LastPause is nil if the Workload has never been paused.
func (f *Facts) LastPause() *Pause {
	if f.Decision == nil {
		return nil
	}
	return f.Decision.Pause
}

func (f *Facts) readPause(wl *kueue.Workload) {
	f.Stopping = f.Stage == Running && (!f.Active || meta.IsStatusConditionTrue(wl.Status.Conditions, kueue.WorkloadEvicted))
	f.Resumable = f.Stage == Running && isOfAKindThatResumes(wl) && !isElastic(wl) && !spansClusters(wl) && !f.Variant && !f.Parent
	if f.LastPause() == nil || f.LastPause().Resumed {
		return
	}
	// With our check out of its queue, a Workload starts again with no grant, and keeps the record.
	stopsForThePause := f.Stopping && f.Decision.ReservedAt.Equal(f.ReservedAt)
	f.Paused = f.Stage != Finished && (f.Stage != Running || stopsForThePause)
}

func isOfAKindThatResumes(wl *kueue.Workload) bool {
	owner := metav1.GetControllerOfNoCopy(wl)
	if owner == nil {
		return false
	}
	group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
	return slices.Contains(kindsThatResume[group], owner.Kind)
}

func isElastic(wl *kueue.Workload) bool {
	return cmp.Or(wl.Annotations[kueue.WorkloadSliceNameAnnotation], wl.Annotations[replacementAnnotation]) != "" ||
		wl.Annotations[elasticAnnotation] == "true"
}

// spansClusters is true on a MultiKueue manager and on its workers. An eviction on either deletes the worker's job.
func spansClusters(wl *kueue.Workload) bool {
	return wl.Labels[kueue.MultiKueueOriginLabel] != "" || wl.Status.ClusterName != nil || len(wl.Status.NominatedClusterNames) > 0
}

func graceOf(wl *kueue.Workload) (longest time.Duration) {
	for i := range wl.Spec.PodSets {
		seconds := int64(corev1.DefaultTerminationGracePeriodSeconds)
		if own := wl.Spec.PodSets[i].Template.Spec.TerminationGracePeriodSeconds; own != nil {
			seconds = min(*own, int64(longestGrace/time.Second))
		}
		longest = max(longest, time.Duration(seconds)*time.Second)
	}
	return longest
}
