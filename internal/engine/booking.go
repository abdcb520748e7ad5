package engine

import (
	"slices"
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

const (
	// maxSlices bounds the walk back through an elastic job's scale-ups.
	maxSlices = 100
	// staleCopyTime is how long a Ready is still booked after a Reset. Kueue's scheduler writes from its own copy of a
	// queued Workload, whatever the version, and so can put the Ready back.
	staleCopyTime = 5 * time.Second
)

// mayStart reports whether a Workload that does not run could begin to, with no further write of ours.
func (p *pass) mayStart(t *tracked) bool {
	switch s, wl := &t.situation, t.object; {
	case wl.Stage == workload.Running || wl.Stage == workload.Finished:
		return false
	case s.ShowsReady():
		return true
	case wl.Stage == workload.Queued:
		return t.grant() != nil && wl.Decision.Reason == workload.AwaitingQuota && p.now.Sub(wl.Decision.At) < staleCopyTime
	default:
		// Our check has left its queue since the grant.
		return s.GrantRecorded() && len(s.Checks) == 0
	}
}

func (p *pass) takenBy(t *tracked) []ledger.Claim {
	return p.round.Taken(t.situation.Policies, p.engine.viewOf(t), t.grant())
}

// countedUnder adds the policies of checks that a Workload's queue has for its admission. Kueue takes some seconds to
// put a new check on every Workload, and may ask about a younger one first.
func (e *Engine) countedUnder(t *tracked) []*policy.Policy {
	policies, given := t.situation.Policies, t.object.Assignment
	if t.object.Stage == workload.Finished || given == nil || e.queues.ByName[given.ClusterQueue] == nil {
		return policies
	}
	for _, name := range e.queues.ByName[given.ClusterQueue].ChecksFor(given) {
		if pol := e.checks[name]; pol != nil && !slices.Contains(policies, pol) {
			policies = append(slices.Clip(policies), pol)
		}
	}
	return policies
}

// bookGranted enters a Workload that may start at any moment.
func (p *pass) bookGranted(t *tracked, claims []ledger.Claim) {
	for _, claim := range ledger.Less(claims, p.creditOf(t)) {
		p.round.Book(claim.Claim, time.Time{})
	}
	for _, pol := range t.situation.Policies {
		p.round.CountStart(pol, p.now)
	}
}

// bookRunning enters the pods that run: a Workload's own, or those of the slice that it is about to take over from.
// Of an elastic job the newest admitted slice stands for all its pods, but each slice's increase settles in its own time.
func (p *pass) bookRunning(t *tracked) {
	if !t.admittedAt.IsZero() {
		for _, pol := range t.situation.Policies {
			p.round.CountStart(pol, t.admittedAt)
		}
	}
	switch t.object.Stage {
	case workload.Finished:
		return
	case workload.Queued, workload.Reserved, workload.Leaving:
		t = p.engine.replacedBy(t)
	case workload.Running:
	}
	for newest := true; t != nil && !p.bookedSlices[t]; t, newest = p.engine.replacedBy(t), false {
		if t.object.Stage == workload.Finished {
			p.bookedSlices[t] = true
		}
		policies := p.engine.countedUnder(t)
		if len(policies) == 0 && t.grant() == nil {
			continue
		}
		claims := p.takenWhileRunning(t, policies)
		for _, claim := range claims {
			// A run time counts from the admission, whether the pods are ready or not.
			if !claim.Settles && newest {
				p.round.Book(claim.Claim, t.object.AdmittedAt)
			}
		}
		if !slices.ContainsFunc(claims, func(claim ledger.Claim) bool { return claim.Settles }) {
			continue
		}
		for _, claim := range ledger.Less(claims, p.creditOf(t)) {
			if claim.Settles {
				p.round.Book(claim.Claim, t.startedAt)
			}
		}
	}
}

// taken is what a running Workload takes under some policies.
type taken struct {
	policies []*policy.Policy
	claims   []ledger.Claim
}

// takenWhileRunning asks the gates again only if their answer could change.
func (p *pass) takenWhileRunning(t *tracked, policies []*policy.Policy) []ledger.Claim {
	if t.taken != nil && slices.Equal(t.taken.policies, policies) {
		return t.taken.claims
	}
	claims := p.round.Taken(policies, p.engine.viewOf(t), t.grant())
	t.taken = nil
	if p.round.Steady(policies, claims) {
		t.taken = &taken{policies, claims}
	}
	return claims
}

// creditOf is what an elastic scale-up has already.
func (p *pass) creditOf(t *tracked) []ledger.Claim {
	if old := p.engine.replacedBy(t); old != nil {
		return p.round.Credit(old.situation.Policies, p.engine.viewOf(old), old.grant())
	}
	return nil
}

// replacedBy returns the admitted slice whose pods run on in t. Kueue finishes it as soon as t has quota.
func (e *Engine) replacedBy(t *tracked) *tracked {
	for range maxSlices {
		old := e.byName[t.object.Replaces()]
		if old == nil || !t.object.TookOverFrom(old.object) {
			return nil
		}
		if !old.admittedAt.IsZero() {
			return old
		}
		// That slice was itself replaced before it was admitted.
		t = old
	}
	return nil
}

// countDepartures also drops those that no rampUp window reaches any more.
func (p *pass) countDepartures() {
	p.engine.departures = slices.DeleteFunc(p.engine.departures, func(d departure) bool {
		var counted []*policy.Policy
		for _, entry := range d.entries {
			if pol := p.engine.checks[entry.Name]; pol != nil && !slices.Contains(counted, pol) && p.round.CountStart(pol, d.at) {
				counted = append(counted, pol)
			}
		}
		return len(counted) == 0
	})
}
