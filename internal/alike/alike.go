// Package alike lets Workloads share what is the same for many of them. A backlog is mostly Workloads that ask for the
// same, so this saves memory, and a pass finds the one copy in the processor's cache.
package alike

import "k8s.io/utils/lru"

// These bound what a Pool keeps after its Workloads have gone. Past them, values are only shared less.
const (
	capacity    = 4096
	maxKeyBytes = 1024
)

// A Pool holds recent values by a key that stands for all of their content. It is safe for concurrent use.
type Pool[V any] struct{ recent *lru.Cache }

// NewPool returns an empty Pool.
func NewPool[V any]() Pool[V] { return Pool[V]{lru.New(capacity)} }

// Share returns the value that was given with this key before, or else this one. Neither may be changed afterwards.
func (p Pool[V]) Share(key string, value V) V {
	if len(key) > maxKeyBytes {
		return value
	}
	known, _ := p.recent.Get(key)
	if same, ok := known.(V); ok {
		return same
	}
	p.recent.Add(key, value)
	return value
}
