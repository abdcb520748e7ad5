package workload

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// steeredKey begins Sluice's part of a node selector term. No node has the label, and the term says so, which changes nothing.
const steeredKey = "sluice.dev/steered"

// An Exclusion keeps a pod set, by its index, from the flavors with a node label.
type Exclusion struct {
	PodSet     int
	Key, Value string
}

// SplitAffinity tells a pod set's own affinity from the exclusions that Sluice has added.
func SplitAffinity(podSet int, affinity *corev1.Affinity) (own *corev1.Affinity, avoids []Exclusion) {
	marker := func(e corev1.NodeSelectorRequirement) bool { return e.Key == steeredKey }
	required := requiredAffinity(affinity)
	if required == nil || len(required.NodeSelectorTerms) == 0 || !slices.ContainsFunc(required.NodeSelectorTerms[0].MatchExpressions, marker) {
		return affinity, nil
	}
	own = affinity.DeepCopy()
	terms := requiredAffinity(own).NodeSelectorTerms
	for i := range terms {
		all := terms[i].MatchExpressions
		at := slices.IndexFunc(all, marker)
		if at < 0 {
			continue
		}
		for _, e := range all[at+1:] {
			if i == 0 && len(e.Values) > 0 {
				avoids = append(avoids, Exclusion{podSet, e.Key, e.Values[0]})
			}
		}
		terms[i].MatchExpressions = all[:at]
	}
	if len(terms) == 1 && len(terms[0].MatchExpressions)+len(terms[0].MatchFields) == 0 {
		own.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
		if len(own.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) == 0 {
			own.NodeAffinity = nil
		}
	}
	if *own == (corev1.Affinity{}) {
		own = nil
	}
	return own, avoids
}

// Affinities gives each pod set's own affinity with the exclusions added. It is nil where there is none.
func (d *Digest) Affinities(avoids []Exclusion) []*corev1.Affinity {
	affinities := make([]*corev1.Affinity, len(d.podSets))
	for i := range d.podSets {
		ours := []corev1.NodeSelectorRequirement{{Key: steeredKey, Operator: corev1.NodeSelectorOpDoesNotExist}}
		for _, e := range avoids {
			if e.PodSet == i {
				ours = append(ours, corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOpNotIn, Values: []string{e.Value}})
			}
		}
		if affinities[i] = d.podSets[i].affinity; len(ours) > 1 {
			affinities[i] = requiring(affinities[i], ours)
		}
	}
	return affinities
}

// requiring adds to every term, since a node need match only one.
func requiring(own *corev1.Affinity, more []corev1.NodeSelectorRequirement) *corev1.Affinity {
	affinity := cmp.Or(own.DeepCopy(), &corev1.Affinity{})
	affinity.NodeAffinity = cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := cmp.Or(requiredAffinity(affinity), &corev1.NodeSelector{})
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = []corev1.NodeSelectorTerm{{}}
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions, more...)
	}
	affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	return affinity
}

// SteeringWords tells a Workload's owner of its exclusions.
func SteeringWords(avoids []Exclusion) string {
	var labels []string
	for _, e := range avoids {
		labels = append(labels, e.Key+"="+e.Value)
	}
	slices.Sort(labels)
	return "Steered away from the flavors with " + strings.Join(slices.Compact(labels), " or ") + ", as it would be held there and pass on another"
}
