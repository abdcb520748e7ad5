package workload

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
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
	// Conditions are all but our own. They and PreemptionGates stay whole too.
	Conditions      []metav1.Condition
	PreemptionGates []kueue.PreemptionGateState
	// PreemptionGateIndex is where Sluice's is in the spec, or -1.
	PreemptionGateIndex int
	// Assignment is nil without an admission.
	Assignment *Assignment
	// Avoids is how Sluice has steered it.
	Avoids []Exclusion
	// LocalQueue is the one that it names.
	LocalQueue string
	// Likeness is equal for Workloads that Kueue cannot tell apart, but for their age and Sluice's steering.
	Likeness uint64
	// Grace is how long its pods may run on once they are deleted.
	Grace time.Duration

	class   *kueue.PriorityClassRef
	podSets []podSetSpec
	maxRun  time.Duration
	// stopped is set if an eviction has ever run its course.
	stopped     bool
	replacement *replacement
}

type podSetSpec struct {
	name, group                  string
	count, minCount, reclaimable int32
	labels, annotations          map[string]string
	pod                          *providers.Pod
	// affinity is without Sluice's steering.
	affinity *corev1.Affinity
	// summed is what one pod takes by Kueue's sums, if it shows them.
	summed   providers.Resources
	topology Topology
	// claimsDevices is set if it has ResourceClaims.
	claimsDevices bool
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
		LocalQueue: interned(string(wl.Spec.QueueName)), class: shared(wl.Spec.PriorityClassRef),
		PreemptionGates: wl.Status.PreemptionGates, replacement: replacementOf(wl), maxRun: maxRunOf(wl),
		PreemptionGateIndex: PreemptionGateIndex(wl), Grace: graceOf(wl),
	}
	evicted := conditionOf(wl, kueue.WorkloadEvicted)
	d.stopped = evicted.Status == metav1.ConditionFalse || evicted.Status == metav1.ConditionTrue && d.Assignment == nil
	for _, c := range wl.Status.Conditions {
		if c.Type != v1alpha1.DecisionCondition {
			c.Type, c.Status, c.Reason, c.Message = interned(c.Type), interned(c.Status), interned(c.Reason), interned(c.Message)
			d.Conditions = append(d.Conditions, c)
		}
	}
	if owner := metav1.GetControllerOfNoCopy(wl); owner != nil {
		d.Job = owner.UID
	}
	for i := range d.Checks {
		check := &d.Checks[i]
		check.Name, check.State, check.Message = interned(check.Name), interned(check.State), interned(check.Message)
	}
	d.readPodSets(wl)
	d.readSums(wl)
	return d
}

// maxRunOf is less the time of earlier runs, as Kueue counts it.
func maxRunOf(wl *kueue.Workload) time.Duration {
	if wl.Spec.MaximumExecutionTimeSeconds == nil {
		return 0
	}
	ran := *cmp.Or(wl.Status.AccumulatedPastExecutionTimeSeconds, new(int32))
	return time.Duration(max(1, int64(*wl.Spec.MaximumExecutionTimeSeconds)-int64(ran))) * time.Second
}

func (d *Digest) readPodSets(wl *kueue.Workload) {
	likeness := xxhash.New()
	// What was decoded can be encoded.
	note := func(values ...any) { _ = json.NewEncoder(likeness).Encode(values) }
	note(wl.Namespace, wl.Spec.QueueName, wl.Spec.Priority)
	for i := range wl.Spec.PodSets {
		set := &wl.Spec.PodSets[i]
		pod := set.Template.Spec
		own, avoids := SplitAffinity(i, pod.Affinity)
		if d.Avoids = append(d.Avoids, avoids...); own != nil {
			own = shared(own)
		}
		pod.Affinity = own
		spec := podSetSpec{
			name: interned(string(set.Name)), count: set.Count, minCount: *cmp.Or(set.MinCount, &set.Count),
			labels: set.Template.Labels, annotations: set.Template.Annotations, pod: shared(needsOf(&pod)), affinity: own,
			topology: topologyOf(set.TopologyRequest), claimsDevices: len(pod.ResourceClaims) > 0,
		}
		for _, reclaimable := range wl.Status.ReclaimablePods {
			if reclaimable.Name == set.Name {
				spec.reclaimable += reclaimable.Count
			}
		}
		if request := set.TopologyRequest; request != nil && request.PodSetGroupName != nil {
			spec.group = *request.PodSetGroupName
		}
		d.podSets = append(d.podSets, spec)
		note(spec.unfinished(), spec.minCount, spec.pod, set.TopologyRequest, pod.ResourceClaims, pod.RuntimeClassName)
	}
	d.Likeness = likeness.Sum64()
}

// CheckNames lists the checks that it has an entry for, and those that Sluice last decided for. An entry that depends on
// the flavor vanishes with the reservation.
func (d *Digest) CheckNames() (names []kueue.AdmissionCheckReference) {
	for _, entry := range d.Checks {
		names = append(names, entry.Name)
	}
	if d.Decision != nil {
		for _, decided := range d.Decision.Checks {
			names = append(names, decided.Name)
		}
	}
	return names
}

// GetObjectKind implements runtime.Object, so that a Digest can be an item of a list.
func (*Digest) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object. What never changes needs no copy.
func (d *Digest) DeepCopyObject() runtime.Object { return d }
