package workload

import (
	"slices"

	"sluice.dev/sluice/providers"
)

// These are keys for providers.Memo.
var withAllPods, withRunningPods byte

// WithAllPods is a view as it was before any pod finished or was scaled away. It is the same view if none has.
func WithAllPods(view *providers.Workload) *providers.Workload {
	return resized(view, &withAllPods, func(*providers.PodSet) {})
}

// WithRunningPods is a view as if it had been admitted with only the pods that it has now.
func WithRunningPods(view *providers.Workload) *providers.Workload {
	return resized(view, &withRunningPods, func(set *providers.PodSet) {
		setCount(set, set.Count-set.Reclaimed)
	})
}

func resized(view *providers.Workload, key *byte, resize func(*providers.PodSet)) *providers.Workload {
	if !slices.ContainsFunc(view.PodSets, func(set providers.PodSet) bool { return set.Reclaimed > 0 }) {
		return view
	}
	return providers.Memo(view, key, func() *providers.Workload {
		changed := copyOf(view)
		for i := range changed.PodSets {
			if set := &changed.PodSets[i]; set.Reclaimed > 0 {
				resize(set)
				set.Reclaimed = 0
			}
		}
		return changed
	})
}
