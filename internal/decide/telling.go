package decide

import (
	"time"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// A queued Workload is told why it waits after its policy's hold, within these bounds. So a gate that flaps costs no write.
const (
	soonestTelling = 5 * time.Second
	latestTelling  = 2 * time.Minute
)

// dueToBeTold is true of a queued Workload whose Decision should say what holds or steers it, or should no longer say so.
func (c *Case) dueToBeTold() bool {
	if c.Findings.HoldBy((*judge.Finding).Unanswered) || c.withScheduler() {
		return false
	}
	if c.Waiter.GatedSince.IsZero() {
		return c.Workload.Decision != nil && c.Workload.Decision.Reason == workload.QueuedBehind
	}
	wait := latestTelling
	for f := range c.Findings.Holding() {
		wait = min(wait, f.Policy.HoldOf(f.Gate))
	}
	if !c.Waiter.Waits {
		wait = soonestTelling
	}
	return policy.Elapsed(c.Waiter.GatedSince, c.Now, max(wait, soonestTelling))
}
