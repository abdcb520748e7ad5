package simkueue

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// An Attempt is what the scheduler would do with a Workload now.
type Attempt struct {
	// Admission is nil if it gets no quota, even by preempting.
	Admission *kueue.Admission
	// Victims must give up their quota first.
	Victims []*kueue.Workload
	// Refusal is why it does not fit as things are, in Kueue's words.
	Refusal string

	borrows bool
}

// Try changes nothing. It gives the largest size that fits or can preempt.
func (k *Kueue) Try(wl *kueue.Workload) Attempt {
	if fault := k.queueFault(wl); fault != "" {
		return Attempt{Refusal: fault}
	}
	whole := k.tryWithout(wl, 0)
	if whole.Admission != nil {
		return whole
	}
	for _, set := range wl.Spec.PodSets {
		for fewer := int32(1); set.MinCount != nil && fewer <= set.Count-*set.MinCount; fewer++ {
			if partial := k.tryWithout(wl, fewer); partial.Admission != nil {
				return partial
			}
		}
	}
	return whole
}

// tryWithout leaves out so many pods of the one pod set that may shrink.
func (k *Kueue) tryWithout(wl *kueue.Workload, fewer int32) Attempt {
	queue := k.queueOf(wl)
	attempt := Attempt{Admission: &kueue.Admission{ClusterQueue: kueue.ClusterQueueReference(queue.Name)}}
	for i := range wl.Spec.PodSets {
		set := &wl.Spec.PodSets[i]
		count := set.Count
		if set.MinCount != nil {
			count -= fewer
		}
		attempt.Admission.PodSetAssignments = append(attempt.Admission.PodSetAssignments, kueue.PodSetAssignment{
			Name: set.Name, Count: &count, ResourceUsage: requestsOf(set, count),
			Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{},
		})
		reasons, assigned := k.assignFlavors(wl, set, attempt.Admission)
		if len(reasons) > 0 {
			attempt.Refusal = fmt.Sprintf("couldn't assign flavors to pod set %s: %s", set.Name, strings.Join(reasons, ", "))
		}
		if !assigned {
			return Attempt{Refusal: attempt.Refusal}
		}
	}
	wanted := usageOf(attempt.Admission)
	attempt.Victims, _ = k.victimsFor(wl, wanted)
	attempt.borrows = k.taken.borrows(queue, wanted)
	return attempt
}

// assignFlavors gives the admission's last pod set a flavor of each resource group: the first that fits, or else the
// first on which it can preempt.
func (k *Kueue) assignFlavors(wl *kueue.Workload, set *kueue.PodSet, admission *kueue.Admission) (reasons []string, ok bool) {
	queue := k.queueOf(wl)
	assigned := &admission.PodSetAssignments[len(admission.PodSetAssignments)-1]
	for _, name := range slices.Sorted(maps.Keys(assigned.ResourceUsage)) {
		at := slices.IndexFunc(queue.Spec.ResourceGroups, func(group kueue.ResourceGroup) bool {
			return slices.Contains(group.CoveredResources, name)
		})
		if at < 0 {
			return []string{fmt.Sprintf("resource %s unavailable in ClusterQueue", name)}, false
		}
		if assigned.Flavors[name] != "" {
			continue
		}
		group := queue.Spec.ResourceGroups[at]
		var chosen kueue.ResourceFlavorReference
		for _, flavor := range group.Flavors {
			if !k.suits(flavor.Name, &set.Template.Spec) {
				reasons = append(reasons, fmt.Sprintf("flavor %s doesn't match node affinity", flavor.Name))
				continue
			}
			assign(assigned, group, flavor.Name)
			victims, possible := k.victimsFor(wl, usageOf(admission))
			if possible && len(victims) == 0 {
				chosen = flavor.Name
				break
			}
			reasons = append(reasons, k.shortage(queue, name, flavor.Name, usageOf(admission)))
			if possible && chosen == "" {
				chosen = flavor.Name
			}
		}
		if chosen == "" {
			return reasons, false
		}
		assign(assigned, group, chosen)
	}
	return reasons, true
}

func assign(assigned *kueue.PodSetAssignment, group kueue.ResourceGroup, flavor kueue.ResourceFlavorReference) {
	for _, name := range group.CoveredResources {
		if _, requested := assigned.ResourceUsage[name]; requested {
			assigned.Flavors[name] = flavor
		}
	}
}

func (k *Kueue) shortage(queue *kueue.ClusterQueue, name corev1.ResourceName, flavor kueue.ResourceFlavorReference, wanted usage) string {
	if k.fits(queue, wanted, taken{}) {
		return fmt.Sprintf("insufficient unused quota for %s in flavor %s", name, flavor)
	}
	return fmt.Sprintf("insufficient quota for %s in flavor %s, request > maximum capacity", name, flavor)
}

// suits tests a pod's selector and required affinity against those labels that the flavor has.
func (k *Kueue) suits(flavor kueue.ResourceFlavorReference, pod *corev1.PodSpec) bool {
	at := slices.IndexFunc(k.setup.Flavors, func(f kueue.ResourceFlavor) bool { return f.Name == string(flavor) })
	if at < 0 {
		return false
	}
	labels := k.setup.Flavors[at].Spec.NodeLabels
	for key, wanted := range pod.NodeSelector {
		if value, has := labels[key]; has && value != wanted {
			return false
		}
	}
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil {
		return true
	}
	required := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	fails := func(e corev1.NodeSelectorRequirement) bool {
		value, has := labels[e.Key]
		return has && slices.Contains(e.Values, value) != (e.Operator == corev1.NodeSelectorOpIn)
	}
	return required == nil || slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchExpressions, fails)
	})
}

// requestsOf sums so many pods. A limit stands in for a missing request.
func requestsOf(set *kueue.PodSet, count int32) corev1.ResourceList {
	total := corev1.ResourceList{}
	for _, container := range set.Template.Spec.Containers {
		requests := corev1.ResourceList{}
		maps.Copy(requests, container.Resources.Limits)
		maps.Copy(requests, container.Resources.Requests)
		for name, each := range requests {
			before := total[name]
			total[name] = *resource.NewMilliQuantity(before.MilliValue()+each.MilliValue()*int64(count), each.Format)
		}
	}
	return total
}
