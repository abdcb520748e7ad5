package workload

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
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

// LastAdmission is the Workload's admission or, if it is queued, the last one that Sluice saw. It may be nil.
func (d *Digest) LastAdmission() *Assignment {
	if d.Assignment == nil && d.Stage == Queued && d.Decision != nil {
		return d.Decision.Admission
	}
	return d.Assignment
}

// JudgedOn is the last admission. For a queued Workload without one, it is what the pod sets ask for, on no flavor.
func (d *Digest) JudgedOn() *Assignment {
	if last := d.LastAdmission(); last != nil || d.Stage != Queued {
		return last
	}
	a := &Assignment{}
	for _, set := range d.podSets {
		assigned := PodSetAssigned{Name: set.name, Usage: map[string]string{}}
		for resource, each := range set.pod.Requests {
			assigned.Usage[string(resource)] = written(each * float64(set.count))
		}
		a.PodSets = append(a.PodSets, assigned)
	}
	return a
}

// Shared returns an equal Assignment, which is the same pointer for all that are equal, as far as memory allows.
func (a *Assignment) Shared() *Assignment { return shared(a) }

// A FlavorResource is what a quota is of.
type FlavorResource struct{ Flavor, Resource string }

// Thousandths gives an amount in the unit of a Use.
func Thousandths(amount resource.Quantity) float64 {
	return math.Round(min(amount.AsApproximateFloat64(), largestAmount) * 1000)
}

// A Use is an assignment's total of one quota.
type Use struct {
	Of          FlavorResource
	Thousandths float64
}

// Uses must not be changed.
func (a *Assignment) Uses() (uses []Use) {
	for _, set := range a.PodSets {
		requests := set.requests()
		for _, resource := range slices.Sorted(maps.Keys(set.Flavors)) {
			of := FlavorResource{set.Flavors[resource], resource}
			at := slices.IndexFunc(uses, func(use Use) bool { return use.Of == of })
			if at < 0 {
				at, uses = len(uses), append(uses, Use{Of: of})
			}
			uses[at].Thousandths += Thousandths(requests[corev1.ResourceName(resource)])
		}
	}
	return shared(uses)
}

// SameFlavors reports whether two assignments differ in size alone.
func (a *Assignment) SameFlavors(other *Assignment) bool {
	return slices.EqualFunc(a.PodSets, other.PodSets, func(x, y PodSetAssigned) bool { return maps.Equal(x.Flavors, y.Flavors) })
}

func (a *Assignment) podSet(name string) *PodSetAssigned {
	if a != nil {
		if at := slices.IndexFunc(a.PodSets, func(set PodSetAssigned) bool { return set.Name == name }); at >= 0 {
			return &a.PodSets[at]
		}
	}
	return nil
}

// requests leaves out amounts that are malformed.
func (s *PodSetAssigned) requests() corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, usage := range s.Usage {
		if amount, ok := parseAmount(usage); ok {
			list[corev1.ResourceName(name)] = amount
		}
	}
	return list
}

// Has reports whether any of its resources is of a flavor.
func (s *PodSetAssigned) Has(flavor string) bool {
	return slices.Contains(slices.Collect(maps.Values(s.Flavors)), flavor)
}
