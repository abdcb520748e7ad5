package judge

import (
	"slices"
	"time"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// mostTurns bounds how often schedules may send a job on to each other's next opening. What is found by then still holds.
const mostTurns = 16

// NotBefore is a time before which no assignment of a Workload passes, unless somebody steps in. It is zero if there is
// no such time ahead, and also if waiting cannot help.
func (r *Round) NotBefore(assignments []Subject) (first time.Time) {
	for _, s := range assignments {
		findings := r.Judge(s)
		if findings.Hopeless() {
			continue
		}
		at := r.opening(&s, findings)
		if !at.After(r.Now) {
			return time.Time{}
		}
		if first.IsZero() || at.Before(first) {
			first = at
		}
	}
	return first
}

// opening goes on from the last time that a gate gives to one at which every schedule is open too.
func (r *Round) opening(s *Subject, findings Findings) (at time.Time) {
	for f := range findings.Holding() {
		switch {
		case f.Cause == OverrideClosed:
			at = workload.Later(at, f.Until)
		case f.Gate != nil && !f.Policy.DeadlinePasses(f.Gate):
			at = workload.Later(at, f.Verdict.OpensAt)
		}
	}
	if at.IsZero() {
		return at
	}
	for range mostTurns {
		before := at
		for _, p := range s.Policies {
			for _, gate := range p.Gates {
				at = workload.Later(at, r.opensFrom(at, p, gate, s))
			}
		}
		if at.Equal(before) {
			break
		}
	}
	return at
}

// opensFrom asks a gate that goes by the clock about a time to come. It is zero if the gate is then no hindrance.
func (r *Round) opensFrom(at time.Time, p *policy.Policy, gate *policy.Gate, s *Subject) time.Time {
	if !gate.Timed() || p.Shadow || len(p.Faults) > 0 || p.DeadlinePasses(gate) {
		return time.Time{}
	}
	overrides := &r.policies[p].overrides
	opens := func(o *policy.Override) bool { return o.Opens(gate) && o.Covers(s.View.Namespace) }
	if slices.ContainsFunc(slices.Concat(overrides.passesFor(s), overrides.open), opens) {
		return time.Time{}
	}
	reading := gate.At(readings.Snapshot{}, r.Spent, at).Reading
	demand, failure := gate.DemandOf(reading, s.View)
	if failure != nil || !demand.Applies {
		return time.Time{}
	}
	verdict, _ := gate.Judge(reading, s.View, r.ledger.Against(at))
	if verdict.State != providers.Closed {
		return time.Time{}
	}
	return verdict.OpensAt
}
