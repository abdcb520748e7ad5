package decide

import (
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// AwaitsOnlyTopology reports whether all checks are Ready, and Kueue has yet to find nodes. It looks for them with its own copy
// of the Workload, and would write our Ready back over a Pending. So only an eviction stops the start.
func (c *Case) AwaitsOnlyTopology() bool {
	return c.Stage == Granted && c.Workload.AwaitsTopology && c.ReadyIsFinal() && !c.MayBeRunning()
}

// startStoppedBy returns a check that evicts such a Workload. That gives up nodes which were bought for it, so a doubt is not
// enough. Nor is a lack of room: its own is booked, and those nodes may be what fills the pool.
func (c *Case) startStoppedBy() *Check {
	if !c.AwaitsOnlyTopology() || c.Others.Retry || c.Others.Rejected {
		return nil
	}
	for i, check := range c.Checks {
		closed := func(f *judge.Finding) bool {
			return f.Policy == check.Policy && f.Verdict.State == providers.Closed && len(f.Needs()) == 0
		}
		if c.Findings.HoldBy(closed) && check.Policy.ReleaseQuota && c.HoldLimit(check.Policy, false) != policy.Forever {
			return &c.Checks[i]
		}
	}
	return nil
}
