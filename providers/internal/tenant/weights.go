package tenant

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// A weight with no flavor is for any.
type weight struct {
	resource corev1.ResourceName
	flavor   string
	factor   float64
}

// parseWeights gives them by limit, each limit's in order.
func parseWeights(specs []v1alpha1.Weight) (map[string][]weight, error) {
	all := map[string][]weight{}
	for i, spec := range specs {
		w := weight{corev1.ResourceName(spec.Resource), spec.Flavor, 1}
		if spec.Weight != nil {
			w.factor = spec.Weight.AsFloat64Slow()
		}
		hides := func(other weight) bool {
			return other.resource == w.resource && (other.flavor == "" || other.flavor == w.flavor)
		}
		switch err := checkName(spec.Resource); {
		case err != nil:
			return nil, fmt.Errorf("weights[%d].resource: %w", i, err)
		case w.factor < 0:
			return nil, fmt.Errorf("weights[%d].weight: must not be negative", i)
		case slices.ContainsFunc(all[spec.Limit], hides):
			return nil, fmt.Errorf("weights[%d]: would never count, as an earlier one fits first; put those with a flavor before those without", i)
		}
		all[spec.Limit] = append(all[spec.Limit], w)
	}
	return all, nil
}

// CheckFlavors is for providers.Type.
func CheckFlavors(weights []v1alpha1.Weight, exists func(flavor string) bool) error {
	for i, w := range weights {
		if w.Flavor != "" && !exists(w.Flavor) {
			return fmt.Errorf("weights[%d].flavor: there is no ResourceFlavor %q", i, w.Flavor)
		}
	}
	return nil
}

func (w *weight) fits(set *providers.PodSet) bool {
	if w.flavor == "" || set.Flavors[w.resource] == w.flavor {
		return true
	}
	// Kueue gives pods a flavor of their own only if the queue has a quota of them.
	return w.resource == corev1.ResourcePods && slices.Contains(slices.Collect(maps.Values(set.Flavors)), w.flavor)
}

// A share is a resource of one pod set, in thousandths, and the weight that it counts at.
type share struct {
	weight
	amount float64
}

// eachShare leaves out the pods that Kueue has reclaimed. The resource that the limit is named after counts at 1 where no
// weight fits it.
func (l Limit) eachShare(workload *providers.Workload, visit func(share)) {
	for i := range workload.PodSets {
		set := &workload.PodSets[i]
		for at, w := range l.weights {
			fitsFirst := func(other weight) bool { return other.resource == w.resource && other.fits(set) }
			if w.fits(set) && !slices.ContainsFunc(l.weights[:at], fitsFirst) {
				visit(share{w, amountOf(set, w.resource)})
			}
		}
	}
}

func amountOf(set *providers.PodSet, resource corev1.ResourceName) float64 {
	switch pods := float64(set.Count - set.Reclaimed); {
	case pods <= 0:
		return 0
	case resource == corev1.ResourcePods:
		return pods * Milli
	default:
		return math.Round(inMilli(set.Requests[resource]) / float64(set.Count) * pods)
	}
}

// UsedBy is in thousandths.
func (l Limit) UsedBy(workload *providers.Workload) (total float64) {
	if l.countsJobs {
		return Milli
	}
	l.eachShare(workload, func(s share) { total += s.amount * s.factor })
	return math.Round(total)
}

// CannotStart is for a job that is too large for the limit. With weights by flavor, it may fit on another.
func (l Limit) CannotStart() string {
	if slices.ContainsFunc(l.weights, func(w weight) bool { return w.flavor != "" }) {
		return "cannot start on this flavor"
	}
	return "cannot start"
}

// Origin says, in brackets, what a Workload's use is made of. It is empty for a limit with no weights.
func (l Limit) Origin(workload *providers.Workload) string {
	if !l.weighted {
		return ""
	}
	amounts := map[weight]float64{}
	l.eachShare(workload, func(s share) { amounts[s.weight] += s.amount })
	var parts []string
	for _, w := range l.weights {
		if amounts[w] == 0 {
			continue
		}
		words := fmt.Sprintf("%s %s", text.Number(amounts[w]/Milli), w.resource)
		if w.flavor != "" {
			words += " on " + w.flavor
		}
		parts = append(parts, fmt.Sprintf("%s at weight %s", words, text.Number(w.factor)))
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// Counts gives the resources that the limit counts, each with its weight on a flavor that has none of its own.
// That is 1 if there is no such weight.
func (l Limit) Counts() map[string]float64 {
	counts := map[string]float64{}
	for _, w := range slices.Backward(l.weights) {
		_, known := counts[string(w.resource)]
		if w.flavor == "" {
			counts[string(w.resource)] = w.factor
		} else if !known {
			counts[string(w.resource)] = 1
		}
	}
	return counts
}

// CountsJobs is true of the limit on how many jobs run.
func (l Limit) CountsJobs() bool { return l.countsJobs }
