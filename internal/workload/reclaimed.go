package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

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
		running, requests := set.Count-set.Reclaimed, corev1.ResourceList{}
		for name, total := range ResourcesOf(set.Requests) {
			amount := resource.NewMilliQuantity(int64(min(total/float64(set.Count), largestAmount)), set.Requests[name].Format)
			amount.Mul(int64(running))
			requests[name] = *amount
		}
		set.Count, set.Requests = running, requests
	})
}

func resized(view *providers.Workload, key *byte, resize func(*providers.PodSet)) *providers.Workload {
	if !slices.ContainsFunc(view.PodSets, func(set providers.PodSet) bool { return set.Reclaimed > 0 }) {
		return view
	}
	return providers.Memo(view, key, func() *providers.Workload {
		sets := slices.Clone(view.PodSets)
		for i := range sets {
			if sets[i].Reclaimed > 0 {
				resize(&sets[i])
				sets[i].Reclaimed = 0
			}
		}
		return &providers.Workload{
			Name: view.Name, Namespace: view.Namespace, NamespaceLabels: view.NamespaceLabels, Labels: view.Labels, Annotations: view.Annotations,
			LocalQueue: view.LocalQueue, ClusterQueue: view.ClusterQueue, Priority: view.Priority, PriorityClass: view.PriorityClass,
			PodSets: sets, Groups: view.Groups, MaxRun: view.MaxRun,
		}
	})
}
