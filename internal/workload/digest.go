package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/providers"
)

// A Digest is all that decisions read of one version of a Workload, and is cached in its place. It never changes.
type Digest struct {
	// Checks stay whole, as patches send them back.
	Checks []kueue.AdmissionCheckState
	Facts
	// ObjectMeta has no owners, finalizers or managed fields.
	metav1.ObjectMeta
	// Job is the UID of its controlling owner, if any.
	Job types.UID
	// Conditions are kept only while a check says Retry, as only the patch that follows one sends them back.
	Conditions []metav1.Condition
	// Assignment is nil without an admission.
	Assignment *Assignment

	localQueue string
	class      *kueue.PriorityClassRef
	podSets    []podSetSpec
}

type podSetSpec struct {
	name                string
	count, reclaimable  int32
	labels, annotations map[string]string
	pod                 *providers.Pod
}

// DigestOf takes over parts of the Workload, which must not be changed afterwards.
func DigestOf(wl *kueue.Workload) *Digest {
	delete(wl.Annotations, corev1.LastAppliedConfigAnnotation)
	d := &Digest{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: interned(wl.Namespace), Name: wl.Name, UID: wl.UID, ResourceVersion: wl.ResourceVersion, Generation: wl.Generation,
			CreationTimestamp: wl.CreationTimestamp, Labels: wl.Labels, Annotations: wl.Annotations,
		},
		Facts: FactsOf(wl), Checks: slices.Clone(wl.Status.AdmissionChecks), Assignment: assignmentOf(wl),
		localQueue: interned(string(wl.Spec.QueueName)), class: shared(wl.Spec.PriorityClassRef),
	}
	if owner := metav1.GetControllerOfNoCopy(wl); owner != nil {
		d.Job = owner.UID
	}
	for i := range d.Checks {
		check := &d.Checks[i]
		check.Name, check.State, check.Message = interned(check.Name), interned(check.State), interned(check.Message)
		if check.State == kueue.CheckStateRetry {
			d.Conditions = wl.Status.Conditions
		}
	}
	for i := range wl.Spec.PodSets {
		set := &wl.Spec.PodSets[i]
		spec := podSetSpec{
			name: interned(string(set.Name)), count: set.Count, labels: set.Template.Labels, annotations: set.Template.Annotations,
			pod: shared(needsOf(&set.Template.Spec)),
		}
		for _, reclaimable := range wl.Status.ReclaimablePods {
			if reclaimable.Name == set.Name {
				spec.reclaimable += reclaimable.Count
			}
		}
		d.podSets = append(d.podSets, spec)
	}
	return d
}

// GetObjectKind implements runtime.Object, so that a Digest can be an item of a list.
func (*Digest) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object. What never changes needs no copy.
func (d *Digest) DeepCopyObject() runtime.Object { return d }
