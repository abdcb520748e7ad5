package queues

import (
	"maps"
	"slices"

	"sluice.dev/sluice/internal/workload"
)

// Exclusions rules out what it can of the assignments to avoid, and none of those to keep.
func (f Flavors) Exclusions(avoid, keep []*workload.Assignment) (found []workload.Exclusion) {
	for _, a := range avoid {
		if f.Excludes(found, a) {
			continue
		}
		usable := slices.DeleteFunc(f.labelsOf(a), func(label workload.Exclusion) bool {
			return slices.ContainsFunc(keep, func(kept *workload.Assignment) bool { return f.Excludes([]workload.Exclusion{label}, kept) })
		})
		if len(usable) > 0 {
			safer := func(x, y workload.Exclusion) int { return f.silentOn(x, keep) - f.silentOn(y, keep) }
			found = append(found, slices.MinFunc(usable, safer))
		}
	}
	// This is the order in which they are read back.
	slices.SortStableFunc(found, func(a, b workload.Exclusion) int { return a.PodSet - b.PodSet })
	return found
}

// silentOn counts the assignments whose flavors do not have a label's key. Their Nodes may have that very label, and under
// topology-aware scheduling Kueue tests the affinity against Nodes.
func (f Flavors) silentOn(label workload.Exclusion, assignments []*workload.Assignment) (count int) {
	count = len(assignments)
	for _, a := range assignments {
		for _, flavor := range a.PodSets[label.PodSet].Flavors {
			if _, has := f.Labels[flavor][label.Key]; has {
				count--
				break
			}
		}
	}
	return count
}

func (f Flavors) labelsOf(a *workload.Assignment) (labels []workload.Exclusion) {
	for i, set := range a.PodSets {
		for _, flavor := range slices.Sorted(maps.Values(set.Flavors)) {
			for _, key := range slices.Sorted(maps.Keys(f.Labels[flavor])) {
				labels = append(labels, workload.Exclusion{PodSet: i, Key: key, Value: f.Labels[flavor][key]})
			}
		}
	}
	return labels
}

// Excludes reports whether the exclusions keep Kueue from making an assignment.
func (f Flavors) Excludes(exclusions []workload.Exclusion, a *workload.Assignment) bool {
	for _, e := range exclusions {
		if e.PodSet >= len(a.PodSets) {
			continue
		}
		for _, flavor := range a.PodSets[e.PodSet].Flavors {
			if value, has := f.Labels[flavor][e.Key]; has && value == e.Value {
				return true
			}
		}
	}
	return false
}

// Unavoidable lists the flavors of a queue that cannot be ruled out without another of their group, which has all their labels.
func (f Flavors) Unavoidable(queue *Queue) (flavors []string) {
	for _, group := range queue.Groups {
		for _, flavor := range group.Flavors {
			twin := func(other string) bool { return other != flavor && hasAll(f.Labels[other], f.Labels[flavor]) }
			if slices.ContainsFunc(group.Flavors, twin) {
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
