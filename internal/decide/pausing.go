package decide

import (
	"slices"
	"time"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
)

// A Chosen is what the pause of a running Workload would do. The case's findings say which gate has chosen it.
type Chosen struct {
	Frees     []ledger.Claim
	CoolDowns []workload.CoolDown
}

// MayBePaused reports whether a Workload runs, nobody else is stopping it, and it would go on after an eviction.
func (s *Situation) MayBePaused() bool {
	return s.Workload.Resumable && !s.Workload.Stopping && !s.Others.Retry && !s.Others.Rejected
}

// DeadlineFrom is when deadlines count from. None applies to a paused Workload, which one could reject, or send back too soon.
func (s *Situation) DeadlineFrom() time.Time {
	if s.Workload.Paused {
		return time.Time{}
	}
	return s.HeldSince
}

func (c *Case) whenUnasked() Intent {
	if c.Chosen == nil || !c.MayBePaused() {
		return Intent{}
	}
	at := slices.IndexFunc(c.Checks, func(check Check) bool {
		over := func(f *judge.Finding) bool { return f.Cause == judge.Over && f.Policy == check.Policy }
		return c.Findings.HoldBy(over) && !check.Policy.OnlyReports()
	})
	if at < 0 {
		return Intent{}
	}
	return Intent{Pause, &c.Checks[at]}
}
