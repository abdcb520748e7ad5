package readings

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sethvargo/go-retry"
)

const (
	// firstRetry keeps one failure from leaving a gate with a long TTL without a reading for that long.
	firstRetry = 5 * time.Second
	// longestBackoff bounds how long a recovered backend goes unnoticed, unless the TTL is longer.
	longestBackoff = time.Minute
	// longestRetryAfter keeps a wrong header from silencing a gate for good.
	longestRetryAfter = 10 * time.Minute
	jitterPercent     = 20
)

// A poller asks one question for all its subscriptions, at the shortest of their TTLs.
type poller struct {
	cache     *Cache
	stop      context.CancelFunc
	nudged    chan struct{}
	impatient atomic.Bool
	// subscriptions is guarded by cache.mu.
	subscriptions map[*Subscription]bool

	reader  reader
	last    *outcome
	outage  outage
	backoff retry.Backoff
	// After a failure the next read is at retryAt, and never before the backend's own notBefore.
	retryAt, notBefore time.Time
}

func (p *poller) nudge() {
	select {
	case p.nudged <- struct{}{}:
	default:
	}
}

func (p *poller) run(ctx context.Context) {
	for ctx.Err() == nil {
		subscriptions := p.current()
		if len(subscriptions) == 0 {
			return
		}
		p.deliver(ctx, subscriptions)
		request := slices.MinFunc(subscriptions, func(a, b *Subscription) int { return cmp.Compare(a.request.TTL, b.request.TTL) }).request
		wait := time.Until(p.due(request.TTL))
		if wait <= 0 {
			p.outage.beforeRead(time.Now(), shortestMaxStale(subscriptions))
			p.poll(ctx, request)
			continue
		}
		select {
		case <-ctx.Done():
		case <-p.nudged:
		case <-time.After(wait):
		}
	}
}

func (p *poller) current() []*Subscription {
	p.cache.mu.Lock()
	defer p.cache.mu.Unlock()
	return slices.Collect(maps.Keys(p.subscriptions))
}

func shortestMaxStale(subscriptions []*Subscription) time.Duration {
	shortest := subscriptions[0].request.MaxStale
	for _, s := range subscriptions {
		shortest = min(shortest, s.request.MaxStale)
	}
	return shortest
}

func (p *poller) due(ttl time.Duration) time.Time {
	impatient := p.impatient.Swap(false)
	switch {
	case p.last == nil:
		return time.Time{}
	case p.last.err == nil:
		return p.last.began.Add(ttl)
	case impatient:
		p.retryAt = p.notBefore
	}
	return p.retryAt
}

func (p *poller) poll(ctx context.Context, request Request) {
	read := p.reader.read(ctx, request.Timeout, p.outage.readOf(request))
	p.last = &read
	p.outage.afterRead(read)
	if p.cache.Observe != nil && ctx.Err() == nil {
		p.cache.Observe(request.Source, time.Since(read.began), read.err != nil)
	}
	if read.err == nil {
		p.backoff = nil
		return
	}
	if p.backoff == nil {
		p.backoff = newBackoff(request.TTL)
	}
	delay, _ := p.backoff.Next()
	if read.err.Misconfigured {
		delay = max(delay, request.TTL)
	}
	retryAfter := min(read.err.RetryAfter, longestRetryAfter)
	now := time.Now()
	p.retryAt, p.notBefore = now.Add(max(delay, retryAfter)), now.Add(retryAfter)
}

func newBackoff(ttl time.Duration) retry.Backoff {
	longest := max(ttl, 4*min(ttl, longestBackoff/4))
	return retry.WithJitterPercent(jitterPercent, retry.WithCappedDuration(longest, retry.NewExponential(min(ttl, firstRetry))))
}
