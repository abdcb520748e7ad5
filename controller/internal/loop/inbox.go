package loop

import (
	"sync"
	"sync/atomic"

	"sluice.dev/sluice/controller/internal/objects"
)

// An inbox hands changes to the loop, in order, without ever making an informer wait.
type inbox struct {
	signal chan struct{}
	// alerted is set when a reading or the fleet has changed.
	alerted atomic.Bool

	mu      sync.Mutex
	changes []objects.Change
}

func (i *inbox) put(change objects.Change) {
	i.mu.Lock()
	i.changes = append(i.changes, change)
	i.mu.Unlock()
	i.ring()
}

func (i *inbox) alert() {
	i.alerted.Store(true)
	i.ring()
}

func (i *inbox) ring() {
	select {
	case i.signal <- struct{}{}:
	default:
	}
}

func (i *inbox) take() []objects.Change {
	i.mu.Lock()
	defer i.mu.Unlock()
	changes := i.changes
	i.changes = nil
	return changes
}
