package decide

import (
	"slices"
	"time"

	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

const (
	// firstTryTime is left to Kueue before a new or woken Workload is parked. Its scheduler writes from its own copy, whatever
	// the version. That would undo a park made meanwhile, and a preemptor could then evict its victim twice.
	firstTryTime = 2 * time.Second
	// A delay is renewed when a third of the wait is left, within these bounds. The longer outlasts a failover.
	shortestNotice = 2 * time.Second
	longestNotice  = 20 * time.Second
	// lastMoment is when a delay that runs its course is ended. At its very end, Kueue would refuse the Workload for our Retry.
	lastMoment = time.Second
)

// parkedBy returns the check of a policy that surely holds the Workload or is in doubt, and parks.
func (c *Case) parkedBy() *Check {
	if c.Waiter.Outcome < forecast.InDoubt {
		return nil
	}
	for i, check := range c.Checks {
		if c.Findings.HoldBy(func(f *judge.Finding) bool { return f.Policy == check.Policy && f.Policy.Parks(f.Gate) }) {
			return &c.Checks[i]
		}
	}
	return nil
}

// worthParking is true of a held Workload if the reason is its own, such as its tenant's limit, or if it could take
// another's quota. That spares a write for each Workload behind a gate that is closed to all.
func (c *Case) worthParking() bool {
	if c.Waiter.Outcome != forecast.Held || c.SetAside() || c.MayBeRunning() || c.dueForRejection() {
		return false
	}
	own := func(f *judge.Finding) bool { return f.Verdict.Own && f.Policy.Parks(f.Gate) }
	return c.Waiter.InTheWay || c.Waiter.CouldPreempt || c.Findings.HoldBy(own)
}

// withScheduler reports whether Kueue may be trying the Workload right now.
func (c *Case) withScheduler() bool {
	wl := c.Workload
	since := wl.CreationTimestamp.Time
	if wl.Decision != nil && wl.Decision.Reason == workload.AwaitingQuota && wl.Refusal == workload.NotTried {
		since = wl.Decision.At
	}
	return !policy.Elapsed(since, c.Now, firstTryTime)
}

func (c *Case) steeredWrongly() bool { return !slices.Equal(c.Waiter.Avoids, c.Workload.Avoids) }

// dueForRejection is past a deadline that rejects, and must get quota for that. It is not, if it could evict another to get it.
func (c *Case) dueForRejection() bool { return c.rejectedBy() != nil && !c.Waiter.CouldPreempt }

// dueAnotherTry is true where only Kueue can tell whether a parked Workload would be held.
func (c *Case) dueAnotherTry() bool {
	switch c.Waiter.Outcome {
	case forecast.Unsure:
		runsItsCourse := c.Workload.Attempts() > 0 || !c.Findings.GatesHold()
		return !runsItsCourse || c.Workload.RequeueAt.Sub(c.Now) <= lastMoment
	case forecast.Held:
		byAGate := c.Findings.HoldBy(func(f *judge.Finding) bool { return f.Gate != nil })
		return c.Waiter.SizeGuessed && byAGate && !c.Waiter.CouldPreempt && c.dueForRenewal()
	default:
		return false
	}
}

// dueForRenewal is true at once of a backoff that could end in a preemption. A renewal's Retry stops that, even if Sluice is late.
func (c *Case) dueForRenewal() bool {
	wl := c.Workload
	notice := min(longestNotice, max(shortestNotice, wl.RequeueAt.Sub(c.HeldSince)/3))
	return c.Waiter.CouldPreempt && !wl.RetryStands || wl.RequeueAt.Sub(c.Now) <= notice
}
