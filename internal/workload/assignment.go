package workload

import (
	"fmt"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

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

// JudgedOn is the Workload's admission or, if it is queued, the last one that Sluice saw. Failing that, it is what its
// pod sets ask for, on no flavor.
func (d *Digest) JudgedOn() *Assignment {
	switch {
	case d.Assignment != nil || d.Stage != Queued:
		return d.Assignment
	case d.Decision != nil && d.Decision.Admission != nil:
		return d.Decision.Admission
	}
	a := &Assignment{}
	for _, set := range d.podSets {
		assigned := PodSetAssigned{Name: set.name, Usage: map[string]string{}}
		for resource, thousandths := range set.pod.Requests {
			assigned.Usage[string(resource)] = fmt.Sprintf("%.0fm", thousandths*float64(set.count))
		}
		a.PodSets = append(a.PodSets, assigned)
	}
	return a
}
