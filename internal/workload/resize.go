package workload

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"sluice.dev/sluice/providers"
)

// copyOf has pod sets of its own, and nothing memoized.
func copyOf(view *providers.Workload) *providers.Workload {
	return &providers.Workload{
		Name: view.Name, Namespace: view.Namespace, NamespaceLabels: view.NamespaceLabels, Labels: view.Labels, Annotations: view.Annotations,
		LocalQueue: view.LocalQueue, ClusterQueue: view.ClusterQueue, Priority: view.Priority, PriorityClass: view.PriorityClass,
		PodSets: slices.Clone(view.PodSets), Groups: view.Groups, MaxRun: view.MaxRun,
	}
}

func setCount(set *providers.PodSet, count int32) {
	requests := corev1.ResourceList{}
	for name, total := range ResourcesOf(set.Requests) {
		amount := resource.NewMilliQuantity(int64(min(total/float64(set.Count), largestAmount)), set.Requests[name].Format)
		amount.Mul(int64(count))
		requests[name] = *amount
	}
	set.Count, set.Requests, set.Reclaimed = count, requests, 0
}

// LargestPodSet is the index of the one with most pods, or -1 if none has any.
func LargestPodSet(view *providers.Workload) int {
	largest, most := -1, int32(0)
	for i, set := range view.PodSets {
		if set.Count > most {
			largest, most = i, set.Count
		}
	}
	return largest
}

// DeviceOf gives a pod set's first extended resource, and how many each pod has.
func DeviceOf(set *providers.PodSet) (name corev1.ResourceName, each int64) {
	for _, name := range slices.Sorted(maps.Keys(set.Requests)) {
		total := set.Requests[name]
		if strings.Contains(string(name), "/") && !total.IsZero() {
			return name, total.Value() / int64(set.Count)
		}
	}
	return "", 0
}

// WithPods is a view as if one pod set had so many pods.
func WithPods(view *providers.Workload, set int, count int32) *providers.Workload {
	resized := copyOf(view)
	setCount(&resized.PodSets[set], count)
	return resized
}

// WithDevices is a view as if each pod of one set had so many of its device.
func WithDevices(view *providers.Workload, set int, each int64) *providers.Workload {
	resized := copyOf(view)
	changed := &resized.PodSets[set]
	name, _ := DeviceOf(changed)
	changed.Requests = maps.Clone(changed.Requests)
	changed.Requests[name] = *resource.NewQuantity(each*int64(changed.Count), resource.DecimalSI)
	whole := changed.Pod
	changed.Pod = func() providers.Pod {
		pod := whole()
		pod.Requests = maps.Clone(pod.Requests)
		pod.Requests[name] = float64(each) * 1000
		return pod
	}
	return resized
}

// WithMaxRun is a view as if it had that run time.
func WithMaxRun(view *providers.Workload, run time.Duration) *providers.Workload {
	resized := copyOf(view)
	resized.MaxRun = run
	return resized
}
