package workload

import (
	"cmp"
	"maps"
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

// Exclusions rules out what it can of the assignments to avoid, and none of those to keep.
func (c Cluster) Exclusions(avoid, keep []*Assignment) (found []Exclusion) {
	for _, a := range avoid {
		if c.Excludes(found, a) {
			continue
		}
		labels := c.labelsOf(a)
		if at := slices.IndexFunc(labels, func(e Exclusion) bool {
			return !slices.ContainsFunc(keep, func(kept *Assignment) bool { return c.Excludes([]Exclusion{e}, kept) })
		}); at >= 0 {
			found = append(found, labels[at])
		}
	}
	// This is the order in which they are read back.
	slices.SortStableFunc(found, func(a, b Exclusion) int { return a.PodSet - b.PodSet })
	return found
}

func (c Cluster) labelsOf(a *Assignment) (labels []Exclusion) {
	for i, set := range a.PodSets {
		for _, flavor := range slices.Sorted(maps.Values(set.Flavors)) {
			for _, key := range slices.Sorted(maps.Keys(c.Flavors[flavor])) {
				labels = append(labels, Exclusion{i, key, c.Flavors[flavor][key]})
			}
		}
	}
	return labels
}

// Excludes reports whether the exclusions keep Kueue from making an assignment.
func (c Cluster) Excludes(exclusions []Exclusion, a *Assignment) bool {
	for _, e := range exclusions {
		if e.PodSet >= len(a.PodSets) {
			continue
		}
		for _, flavor := range a.PodSets[e.PodSet].Flavors {
			if value, has := c.Flavors[flavor][e.Key]; has && value == e.Value {
				return true
			}
		}
	}
	return false
}

// Unavoidable lists the flavors of a queue that cannot be ruled out without another of their group, which has all their labels.
func (c Cluster) Unavoidable(queue *Queue) (flavors []string) {
	for _, group := range queue.Groups {
		for _, flavor := range group.Flavors {
			if slices.ContainsFunc(group.Flavors, func(other string) bool { return other != flavor && hasAll(c.Flavors[other], c.Flavors[flavor]) }) {
				flavors = append(flavors, flavor)
			}
		}
	}
	return flavors
}

func hasAll(labels, wanted map[string]string) bool {
	for key, value := range wanted {
		if have, has := labels[key]; !has || have != value {
			return false
		}
	}
	return true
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
