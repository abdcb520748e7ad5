package decide

import (
	"slices"
	"time"

	"github.com/sethvargo/go-retry"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

const (
	jitterPercent = 20
	// maxDoublings takes the shortest delay past the longest.
	maxDoublings = 32
	// reserveTime is how long room is kept for a Workload back from backoff. With quota free, Kueue needs a second.
	reserveTime = 5 * time.Second
	// handOverTime is added to the hold under StrictFIFO, where those behind it may first have to give their quota back.
	handOverTime = time.Minute
)

// delayOf is in whole seconds, as Kueue counts them.
func delayOf(p *policy.Policy, d *workload.Decision, now time.Time) time.Duration {
	// Capped before the jitter so that long waits stay spread out, and after it so that max holds.
	backoff := retry.WithCappedDuration(p.Max, retry.NewExponential(p.Initial))
	backoff = retry.WithCappedDuration(p.Max, retry.WithJitterPercent(jitterPercent, backoff))
	var delay time.Duration
	for range min(d.Attempts, maxDoublings) {
		delay, _ = backoff.Next()
	}
	// A deadline acts only on a reserved Workload, so it must be back by then.
	if left := p.Deadline - now.Sub(d.HeldSince); p.Deadline > 0 && left > 0 {
		delay = min(delay, left+time.Second)
	}
	return max(time.Second, delay.Round(time.Second))
}

// serveBackingOff keeps the place of a Workload that we sent to Retry, and its room if it would pass.
// That grants nothing: it is judged afresh once it has quota.
func (p *pass) serveBackingOff(t *tracked) {
	s := p.engine.situationOf(t)
	delayed := p.now.Before(s.requeueAt)
	if delayed {
		t.returnedAt = time.Time{}
	} else if t.returnedAt.IsZero() {
		t.returnedAt = p.now
	}
	withoutQuota := !delayed && p.now.Sub(t.returnedAt) > reserveTime
	if withoutQuota {
		p.fullQueues[p.engine.viewOf(t).ClusterQueue] = true
		if !slices.ContainsFunc(s.policies, func(pol *policy.Policy) bool {
			return pol.Strict && p.now.Sub(t.returnedAt)-handOverTime <= pol.LongestHold()
		}) {
			return
		}
	}
	findings := p.judge(t, &s)
	p.plan(t, &s, findings, intentOf(&s, findings, p.now))
	switch {
	case findings.Hold():
		if p.round.KeepPlace(findings); delayed {
			p.round.CountWaiting(findings, t.view, s.heldSince, true)
		}
	case withoutQuota:
		// It takes no start from rampUp: those who wait for one never give their quota back.
		p.bookClaims(t, findings.Claims())
	case !delayed || s.ourDelay:
		p.bookGranted(t, findings.Claims())
	}
}

// yields reports whether a Workload without quota lets those with quota go first, as its queue has none to give it.
func (p *pass) yields(t *tracked) bool {
	strict := slices.ContainsFunc(t.situation.policies, func(pol *policy.Policy) bool { return pol.Strict })
	return !strict && p.fullQueues[p.engine.viewOf(t).ClusterQueue]
}
