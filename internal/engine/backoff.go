package engine

import (
	"time"

	"github.com/sethvargo/go-retry"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

const (
	jitterPercent = 20
	// maxDoublings takes the shortest delay past the longest.
	maxDoublings = 32
	// At most so many delays end in any slot, which keeps renewals under two a second.
	endsPerSlot = 3
	slotSeconds = 2
	// A delay is renewed when a third of the wait is left, within these bounds. The longer outlasts a failover.
	shortestNotice = 2 * time.Second
	longestNotice  = 20 * time.Second
)

// stepOf gives the length of a backoff's n-th step, in whole seconds, as Kueue counts them.
func stepOf(p *policy.Policy, n int) time.Duration {
	// Capped before the jitter so that long waits stay spread out, and after it so that max holds.
	backoff := retry.WithCappedDuration(p.Max, retry.NewExponential(max(time.Second, p.Initial)))
	backoff = retry.WithCappedDuration(p.Max, retry.WithJitterPercent(jitterPercent, backoff))
	var step time.Duration
	for range min(n, maxDoublings) {
		step, _ = backoff.Next()
	}
	return max(time.Second, step.Round(time.Second))
}

// delayOf is that of a Retry.
func delayOf(p *policy.Policy, d *workload.Decision, now time.Time) time.Duration {
	delay := stepOf(p, d.Attempts)
	// A deadline acts only on a reserved Workload, and a delay that keeps the quota cannot always be ended.
	if left := p.Deadline - now.Sub(d.HeldSince); p.Deadline > 0 && left > 0 {
		delay = min(delay, (left + time.Second).Round(time.Second))
	}
	return delay
}

// dueForRenewal is true at once of a backoff that could end in a preemption. A renewal's Retry stops that, even if Sluice is late.
func (s *situation) dueForRenewal(now time.Time) bool {
	return s.couldPreempt && !s.retryStands || s.requeueAt.Sub(now) <= min(longestNotice, max(shortestNotice, s.requeueAt.Sub(s.heldSince)/3))
}

// slotFrom takes the first time, from the given one on, at which few other delays end.
func (p *pass) slotFrom(at time.Time) time.Time {
	if p.ends == nil {
		p.ends = map[int64]int{}
		for _, t := range p.engine.line {
			if end := t.write.requeueAtSent; !end.IsZero() {
				p.ends[end.Unix()/slotSeconds]++
			} else if t.situation.ourDelay {
				p.ends[t.situation.requeueAt.Unix()/slotSeconds]++
			}
		}
	}
	for p.ends[at.Unix()/slotSeconds] >= endsPerSlot {
		at = at.Add(slotSeconds * time.Second)
	}
	p.ends[at.Unix()/slotSeconds]++
	return at
}
