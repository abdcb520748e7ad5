package simkueue

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

type flavorResource struct {
	flavor   kueue.ResourceFlavorReference
	resource corev1.ResourceName
}

// usage is in thousandths.
type usage map[flavorResource]int64

// taken is each ClusterQueue's usage.
type taken map[string]usage

// usageOf leaves out resources that have no flavor yet.
func usageOf(admission *kueue.Admission) usage {
	used := usage{}
	if admission == nil {
		return used
	}
	for _, set := range admission.PodSetAssignments {
		for name, flavor := range set.Flavors {
			amount := set.ResourceUsage[name]
			used[flavorResource{flavor, name}] += amount.MilliValue()
		}
	}
	return used
}

func (k *Kueue) holders() (holders []*kueue.Workload) {
	for _, wl := range k.Workloads {
		if hasQuota(wl) && k.queueOf(wl) != nil {
			holders = append(holders, wl)
		}
	}
	return holders
}

func (t taken) clone() taken {
	copied := taken{}
	for queue, used := range t {
		copied[queue] = maps.Clone(used)
	}
	return copied
}

// add counts a Workload's quota so many times, which may be -1.
func (t taken) add(wl *kueue.Workload, times int64) {
	queue := string(wl.Status.Admission.ClusterQueue)
	if t[queue] == nil {
		t[queue] = usage{}
	}
	for of, amount := range usageOf(wl.Status.Admission) {
		t[queue][of] += times * amount
	}
}

// borrows reports whether a queue would have more than its own share with that much more.
func (t taken) borrows(queue *kueue.ClusterQueue, more usage) bool {
	for of, amount := range more {
		if nominal := quotaOf(queue, of).NominalQuota; t[queue.Name][of]+amount > nominal.MilliValue() {
			return true
		}
	}
	return false
}

func quotaOf(queue *kueue.ClusterQueue, of flavorResource) kueue.ResourceQuota {
	for _, group := range queue.Spec.ResourceGroups {
		for _, flavor := range group.Flavors {
			for _, quota := range flavor.Resources {
				if flavor.Name == of.flavor && quota.Name == of.resource {
					return quota
				}
			}
		}
	}
	return kueue.ResourceQuota{}
}

func (k *Kueue) fits(queue *kueue.ClusterQueue, wanted usage, t taken) bool {
	for of, amount := range wanted {
		own := quotaOf(queue, of)
		if own.BorrowingLimit != nil && t[queue.Name][of]+amount > own.NominalQuota.MilliValue()+own.BorrowingLimit.MilliValue() {
			return false
		}
		var free int64
		for i := range k.setup.ClusterQueues {
			member := &k.setup.ClusterQueues[i]
			if cohortOf(member) == cohortOf(queue) {
				nominal := quotaOf(member, of).NominalQuota
				free += nominal.MilliValue() - t[member.Name][of]
			}
		}
		if amount > free {
			return false
		}
	}
	return true
}
