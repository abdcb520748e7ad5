package decide

import (
	"time"

	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/policy"
)

// Timers yields the times at which the intent could change with no change to the findings, but for renewals and words.
func (c *Case) Timers(yield func(time.Time)) {
	elapses := func(since time.Time, d time.Duration) {
		if !since.IsZero() && d != policy.Forever {
			yield(since.Add(d).Add(time.Second))
		}
	}
	for _, check := range c.Checks {
		if check.Policy.Deadline > 0 {
			elapses(c.DeadlineFrom(), check.Policy.Deadline)
		}
		if c.Stage == Reserved {
			limit := c.HoldLimit(check.Policy, false)
			elapses(check.Since, limit)
			elapses(c.Holder.WantedSince, limit)
		}
	}
	if c.Stage == Queued && (c.Waiter.InTheWay || c.Waiter.CouldPreempt) && c.withScheduler() {
		yield(c.Now.Add(time.Second))
	}
	if c.Stage == Retrying || c.Stage == Parked && c.Waiter.Outcome == forecast.Unsure {
		yield(c.Workload.RequeueAt.Add(-lastMoment))
		yield(c.Workload.RequeueAt)
	}
}
