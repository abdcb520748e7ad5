package decide

import (
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// KeepTime is how long room is kept for a Workload that seems to be due quota. Kueue needs a second.
const KeepTime = 5 * time.Second

// rejectedBy returns a check whose deadline says Reject and has passed, and one of whose gates is Closed.
func (c *Case) rejectedBy() *Check {
	if !c.MayBeRejected() || c.OnlyInLine {
		return nil
	}
	for i, check := range c.Checks {
		closed := func(f *judge.Finding) bool {
			return f.Policy == check.Policy && f.Cause == judge.FromGate && f.Verdict.State == providers.Closed
		}
		overdue := check.Policy.DeadlineAction == v1alpha1.DeadlineReject && check.Policy.Overdue(c.DeadlineFrom(), c.Now)
		if overdue && c.Findings.HoldBy(closed) {
			return &c.Checks[i]
		}
	}
	return nil
}

// RetriedBy returns a check that has held the Workload, or one that waits for its quota, for as long as it may.
// There is none while Kueue is evicting it for another check.
func (c *Case) RetriedBy() *Check {
	if c.Others.Retry || c.Others.Rejected {
		return nil
	}
	for i, check := range c.Checks {
		since := check.Since
		if wanted := c.Holder.WantedSince; !wanted.IsZero() && wanted.Before(since) && !c.OnlyInLine {
			since = wanted
		}
		if check.State == kueue.CheckStatePending && policy.Elapsed(since, c.Now, c.HoldLimit(check.Policy, false)) {
			return &c.Checks[i]
		}
	}
	return nil
}

// GivesQuotaBack reports whether a Retry will free a held Workload's quota, sooner or later.
func (c *Case) GivesQuotaBack() bool {
	return slices.ContainsFunc(c.Policies, func(p *policy.Policy) bool {
		return p.ReleaseQuota && c.HoldLimit(p, false) != policy.Forever
	})
}

// HoldLimit is how long a policy's findings let the Workload keep its quota, now or once its Ready is taken back.
func (c *Case) HoldLimit(p *policy.Policy, takingBack bool) time.Duration {
	// A Retry would stop pods that run, or undo what another check may have waited hours for.
	if c.MayBeRunning() || c.Others.Pending && (takingBack || c.ReadyTakenBack()) {
		return policy.Forever
	}
	limit := policy.Forever
	for f := range c.Findings.Holding() {
		switch {
		case f.Broken():
			return policy.Forever
		case f.Policy != p || f.Cause == judge.RampUp || f.Unanswered():
		case c.Holder.MayMove && f.Steers(), c.Holder.BehindPaused && p.Parks(f.Gate):
			limit = 0
		// A preemptor that does not stay parked would evict others again at every attempt.
		case !c.Preemptor || p.Park:
			limit = min(limit, p.HoldOf(f.Gate))
		}
	}
	if c.OnlyInLine {
		// It outlasts the guess that holds it.
		return max(limit, KeepTime+time.Second)
	}
	return limit
}

func (c *Case) releasesQuota() bool {
	return slices.ContainsFunc(c.Checks, func(check Check) bool {
		return check.State == kueue.CheckStateRetry && check.Policy.ReleaseQuota
	})
}
