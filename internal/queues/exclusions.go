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
		for _, label := range f.labelsOf(a) {
			hits := func(kept *workload.Assignment) bool { return f.Excludes([]workload.Exclusion{label}, kept) }
			if !slices.ContainsFunc(keep, hits) {
				found = append(found, label)
				break
			}
		}
	}
	// This is the order in which they are read back.
	slices.SortStableFunc(found, func(a, b workload.Exclusion) int { return a.PodSet - b.PodSet })
	return found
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
