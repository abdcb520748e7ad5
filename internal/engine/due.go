package engine

import (
	"cmp"
	"slices"
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// due is how long a waiter that would pass has seemed about to get quota.
type due struct {
	since time.Time
	// passedOver lasts until its queue has no quota for it, or held jobs that come and go would renew its time for ever.
	passedOver bool
	// wantedSince is how long only held Workloads have kept it from quota.
	wantedSince time.Time
}

// followDue runs a waiter's time, whether or not any room is left for it. So the time of all runs out at once, and not in turn.
func (p *pass) followDue(w *waiter) {
	d, fitsNow := &w.due, w.firstThatFits() != nil
	untried := w.Stage == decide.Parked || w.object.Refusal == workload.NotTried
	switch {
	case !w.schedulable() || w.preempting || w.forecast.Reach == forecast.NoQuota && !fitsNow:
		*d = due{}
	case p.inQueue(w.choices.Queue).blocked:
		d.since = time.Time{}
	case fitsNow || w.forecast.Reach == forecast.ByPreempting && untried:
		d.since = cmp.Or(d.since, p.now)
		d.passedOver = d.passedOver || p.now.Sub(d.since) > decide.KeepTime
	default:
		d.since = time.Time{}
	}
}

// isDue reports whether room is kept for a waiter that would pass.
func (p *pass) isDue(w *waiter) bool {
	if w.forecast.Option != nil && w.asksForQuota() && !w.choices.Stopped && w.preempting {
		return true
	}
	if !w.schedulable() || w.due.passedOver || p.inQueue(w.choices.Queue).blocked {
		return false
	}
	switch w.forecast.Reach {
	case forecast.Free, forecast.ByPreempting:
		return !w.due.since.IsZero()
	case forecast.OnceGivenBack:
		// StrictFIFO has held those behind it for this. They must give way even with their quota, as to a paused one.
		strict := func(pol *policy.Policy) bool { return pol.Strict }
		return w.object.Paused || !w.HeldSince.IsZero() && slices.ContainsFunc(w.forecast.Option.Policies, strict)
	default:
		return false
	}
}
