package engine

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
	// by is the check that says Retry or Rejected, also to park.
	by *check
}

// intentOf is the table "What is written to a Workload" in CONTRIBUTING.md, row for row. An empty case writes nothing.
// The kind Hold only says why the Workload waits. situation.go explains the stages and the other facts.
func intentOf(s *situation, findings judge.Findings, now time.Time) intent {
	held := findings.Hold()
	switch s.stage {
	case unasked:
	case leftover:
		// A Ready would admit it unchecked at the next reservation, and a Retry or Rejected would keep it from getting one.
		return intent{kind: Reset}

	case queued:
		switch {
		case s.worthParking(findings) && !s.justSubmitted && !s.dueForRejection(findings, now):
			return intent{Park, s.parkedBy(findings)}
		case s.offCourse:
			return intent{kind: Steer}
		}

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

	case parked:
		switch {
		case s.evicting:
		case s.offCourse:
			return intent{kind: Steer}
		case !held || s.dueForRejection(findings, now):
			return intent{kind: Wake}
		case s.firmness != mayPass && s.dueForRenewal(now):
			return intent{Renew, s.parkedBy(findings)}
		case s.firmness == mayPass && s.mustBeWoken(findings, now):
			return intent{kind: Wake}
		case now.Before(s.requeueAt) && !findings.HoldBy(unanswered):
			return intent{kind: Hold}
		}
	}
	return intent{}
}

// worthParking is true of a Workload that is held on every flavor, if the reason is its own, such as its tenant's limit, or if
// it could take another's quota. That spares a write for each Workload behind a gate that is closed to all.
func (s *situation) worthParking(findings judge.Findings) bool {
	own := func(f *judge.Finding) bool { return f.Verdict.Own && f.Policy.Parks(f.Gate) }
	return s.firmness == heldForSure && !s.setAside && (s.inTheWay || s.couldPreempt || findings.HoldBy(own))
}

// parkedBy returns the check of a policy that holds the Workload, and parks.
func (s *situation) parkedBy(findings judge.Findings) *check {
	for i, c := range s.checks {
		if findings.HoldBy(func(f *judge.Finding) bool { return f.Policy == c.policy && f.Policy.Parks(f.Gate) }) {
			return &s.checks[i]
		}
	}
	return nil
}

// dueForRejection is past a deadline that rejects, and must get quota for that. It is not, if it could evict another to get it.
func (s *situation) dueForRejection(findings judge.Findings, now time.Time) bool {
	return s.rejectedBy(findings, now) != nil && !s.couldPreempt
}

// mustBeWoken is asked of a delay that will not be renewed. A backoff, or a wait for rampUp, runs its course.
func (s *situation) mustBeWoken(findings judge.Findings, now time.Time) bool {
	if s.retried || findings.HoldBy(func(f *judge.Finding) bool { return f.Cause == judge.RampUp }) {
		return s.retryStands && !now.Before(s.requeueAt)
	}
	return true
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
	// A Retry would stop pods that run, or undo what another check may have waited hours for.
	if s.mayBeRunning() || s.readyTakenBack && s.otherPending {
		return policy.Forever
	}
	limit := policy.Forever
	for f := range findings.Holding() {
		switch {
		case f.Cause == judge.InvalidPolicy || f.Cause == judge.InvalidAdmission:
			return policy.Forever
		case f.Policy != p || f.Cause == judge.RampUp || unanswered(f):
		case s.mayMove && steers(f):
			limit = 0
		// A preemptor that does not stay parked would evict others again at every attempt.
		case !s.preemptor || p.Park:
			limit = min(limit, p.HoldOf(f.Gate))
		}
	}
	return limit
}

func (s *situation) releasesQuota() bool {
	return slices.ContainsFunc(s.checks, func(c check) bool { return c.state == kueue.CheckStateRetry && c.policy.ReleaseQuota })
}
