package providers

import (
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A Workload is what gates see of a Kueue Workload. It never changes: an edit gives a new one.
type Workload struct {
	Name, Namespace     string
	NamespaceLabels     map[string]string
	Labels, Annotations map[string]string
	LocalQueue          string
	ClusterQueue        string
	// Priority is the priority class's own value. PriorityClass is empty unless the class exists.
	Priority      int32
	PriorityClass string
	PodSets       []PodSet
	// MaxRun is how much longer Kueue lets it run, from its next or present start. It is 0 if there is no limit.
	MaxRun time.Duration
	// Groups are the names that its Pods may go by. The first is the same for all slices of an elastic job.
	Groups []string

	mu    sync.Mutex
	memos []memo
}

// A PodSet is a group of like pods, as Kueue reserved it.
type PodSet struct {
	Name  string
	Count int32
	// Reclaimed is how many of Count have finished and need no more room.
	Reclaimed int32
	// Flavors maps each resource to its ResourceFlavor.
	Flavors map[corev1.ResourceName]string
	// Requests are totals for all Count pods.
	Requests corev1.ResourceList
	// NodeLabels are those of the flavors.
	NodeLabels map[string]string
	// Labels and Annotations are those of the pod template.
	Labels, Annotations map[string]string
	// Pod works out what each pod needs of a Node, which few gates ask.
	Pod func() Pod
}

type memo struct{ key, value any }

// Memo returns what compute gives, and calls it only once for this Workload and key.
// The key is a pointer that the caller owns, such as the gate itself.
func Memo[K, V any](workload *Workload, key *K, compute func() V) V {
	workload.mu.Lock()
	memos := workload.memos
	workload.mu.Unlock()
	for _, m := range memos {
		if known, ok := m.key.(*K); ok && known == key {
			if value, ok := m.value.(V); ok {
				return value
			}
		}
	}
	value := compute()
	workload.mu.Lock()
	defer workload.mu.Unlock()
	workload.memos = append(workload.memos, memo{key, value})
	return value
}
