// Package readings keeps each distinct question answered in the background, once per TTL for all who ask it.
package readings

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"sluice.dev/sluice/providers"
)

// A Request is one gate's need for readings.
type Request struct {
	// Key is equal for requests whose Read is interchangeable.
	Key string
	// Source names who is asked.
	Source                 string
	TTL, Timeout, MaxStale time.Duration
	Read                   func(context.Context) (providers.Reading, error)
	// Prepare turns the shared reading into this gate's own view.
	Prepare func(reading providers.Reading, readAt time.Time, previous providers.Reading) (providers.Reading, *providers.ReadError)
	// Historian may be nil.
	Historian Historian
}

// Once reads one time, with no cache.
func Once(ctx context.Context, request Request) Snapshot {
	snapshot := Snapshot{Since: time.Now()}
	read := new(reader).read(ctx, request.Timeout, request.Read)
	var previous providers.Reading
	if snapshot.needsHistory(read, request) {
		previous = recall(ctx, read, request)
	}
	return snapshot.after(read, previous, request)
}

// A Cache polls for as long as there are subscriptions.
type Cache struct {
	ctx     context.Context
	changed func()
	// Observe, if set before the first subscription, is told of every read.
	Observe func(source string, took time.Duration, failed bool)

	mu      sync.Mutex
	pollers map[string]*poller
}

// NewCache returns a cache that polls until ctx ends, and calls changed, which must not block, after every read.
func NewCache(ctx context.Context, changed func()) *Cache {
	return &Cache{ctx: ctx, changed: changed, pollers: map[string]*poller{}}
}

// A Subscription is one gate's share in a poller.
type Subscription struct {
	cache    *Cache
	request  Request
	snapshot atomic.Pointer[Snapshot]
	// delivered is the poller's last outcome that snapshot includes. Only the poller uses it.
	delivered *outcome
	// recalled is set while history is being read, and gives the result. Only the poller uses it.
	recalled chan providers.Reading
}

// Subscribe starts polling, unless the same question is polled already. It does not wait.
func (c *Cache) Subscribe(request Request) *Subscription {
	subscription := &Subscription{cache: c, request: request}
	subscription.snapshot.Store(&Snapshot{Since: time.Now()})
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.pollers[request.Key]
	if p == nil {
		ctx, stop := context.WithCancel(c.ctx)
		p = &poller{cache: c, stop: stop, nudged: make(chan struct{}, 1), subscriptions: map[*Subscription]bool{}}
		c.pollers[request.Key] = p
		go p.run(ctx)
	}
	p.subscriptions[subscription] = true
	p.nudge()
	return subscription
}

// RetryNow ends the backoff of every failing read, for when its cause may have been mended.
func (c *Cache) RetryNow() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.pollers {
		p.impatient.Store(true)
		p.nudge()
	}
}

// Snapshot never waits.
func (s *Subscription) Snapshot() Snapshot { return *s.snapshot.Load() }

// Close ends the subscription, and the polling if it was the last.
func (s *Subscription) Close() {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	p := s.cache.pollers[s.request.Key]
	if p == nil {
		return
	}
	delete(p.subscriptions, s)
	p.nudge()
	if len(p.subscriptions) == 0 {
		p.stop()
		delete(s.cache.pollers, s.request.Key)
	}
}
