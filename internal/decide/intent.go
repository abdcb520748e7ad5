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

// An intent is the write that a Workload is due.
type intent struct {
	kind Kind
	// by is the check that says Retry or Rejected.
	by *check
}

// intentOf is the table "Check states" in docs/concepts.md, row for row.
func intentOf(s *situation, findings judge.Findings, now time.Time) intent {
	held := findings.Hold()
	switch s.stage {
	case unasked:
	case leftover:
		// A Ready would admit it unchecked at the next reservation, and a Retry or Rejected would keep it from getting one.
		return intent{kind: Reset}

	case reserved:
		if !held {
			return intent{kind: Grant}
		}
		if findings.HoldBy(func(f *judge.Finding) bool { return unanswered(f) && now.Before(f.Until) }) {
			return intent{}
		}
		if by := s.rejectedBy(findings, now); by != nil {
			return intent{Reject, by}
		}
		if by := s.retriedBy(findings, now); by != nil {
			return intent{Retry, by}
		}
		return intent{kind: Hold}

	case granted:
		switch {
		case s.readyIsFinal():
		case findings.HoldBy(func(f *judge.Finding) bool { return !unanswered(f) }):
			return intent{kind: TakeBack}
		case !held && (s.unconfirmed || !s.recorded):
			return intent{kind: Grant}
		}

	case partlyGranted:
		switch {
		case !held:
			return intent{kind: Grant}
		case s.dispatched:
			return intent{kind: Hold}
		default:
			return intent{kind: TakeBack}
		}

	case retrying:
		switch {
		case s.ourDelay && !s.otherRetry && (!held || s.otherRejected):
			// Kueue acts on nothing, not even a rejection, until the delay is over.
			return intent{kind: Wake}
		case !s.requeueAt.IsZero() && !s.otherRejected && s.releasesQuota():
			return intent{kind: Release}
		}

	case backingOff:
		switch {
		case !s.ourDelay || !now.Before(s.requeueAt) || s.evicting:
		case !held:
			return intent{kind: Wake}
		case !findings.HoldBy(unanswered):
			return intent{kind: Hold}
		}
	}
	return intent{}
}

func unanswered(f *judge.Finding) bool { return f.Cause == judge.NoAnswerYet }

// readyIsFinal reports whether Kueue is starting the Workload, so that a write could only disturb it.
func (s *situation) readyIsFinal() bool {
	return !s.unconfirmed && (s.dispatched || !s.otherPending)
}

// mayBeRunning reports whether an eviction of this Workload could stop pods that run.
func (s *situation) mayBeRunning() bool { return s.scaleUp || s.variant || s.dispatched }

// rejectedBy returns a check whose deadline says Reject and has passed, and one of whose gates is Closed.
func (s *situation) rejectedBy(findings judge.Findings, now time.Time) *check {
	for i, c := range s.checks {
		closed := func(f *judge.Finding) bool {
			return f.Policy == c.policy && f.Cause == judge.FromGate && f.Verdict.State == providers.Closed
		}
		if c.policy.DeadlineAction == v1alpha1.DeadlineReject && c.policy.Overdue(s.heldSince, now) && findings.HoldBy(closed) && !s.mayBeRunning() {
			return &s.checks[i]
		}
	}
	return nil
}

// retriedBy returns a check that has held the Workload for as long as it may, unless Kueue is evicting it for another.
func (s *situation) retriedBy(findings judge.Findings, now time.Time) *check {
	for i, c := range s.checks {
		if c.state == kueue.CheckStatePending && policy.Elapsed(c.since, now, s.holdLimit(c.policy, findings)) && !s.otherRetry && !s.otherRejected {
			return &s.checks[i]
		}
	}
	return nil
}

// holdLimit is how long a policy's findings let the Workload keep its quota.
func (s *situation) holdLimit(p *policy.Policy, findings judge.Findings) time.Duration {
	// A preemptor would evict others again at every attempt. Another check may have waited hours for its nodes.
	if s.mayBeRunning() || s.preemptor || s.readyTakenBack && s.otherPending {
		return policy.Forever
	}
	limit := policy.Forever
	for f := range findings.Holding() {
		switch {
		case f.Cause == judge.InvalidPolicy || f.Cause == judge.InvalidAdmission:
			return policy.Forever
		case f.Policy == p && f.Cause != judge.RampUp && !unanswered(f):
			limit = min(limit, p.HoldOf(f.Gate))
		}
	}
	return limit
}

func (s *situation) releasesQuota() bool {
	return slices.ContainsFunc(s.checks, func(c check) bool { return c.state == kueue.CheckStateRetry && c.policy.ReleaseQuota })
}
