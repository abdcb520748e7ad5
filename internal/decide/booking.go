package decide

import (
	"slices"
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// maxSlices bounds the walk back through an elastic job's scale-ups, whose links users can forge into a loop.
const maxSlices = 100

// claimsOf works out what a Workload takes, from its policies as they now stand.
func (p *pass) claimsOf(t *tracked, policies []*policy.Policy) []providers.Claim {
	var claims []providers.Claim
	for _, pol := range policies {
		for _, g := range p.policies[pol].gates {
			if !g.Claimer() {
				continue
			}
			view, _ := p.engine.viewOf(t)
			if scope := g.ScopeFor(view); scope.Applies || scope.Err != nil {
				claims = append(claims, t.orLastKnown(pol.Name, g.Name, g.claimsOf(view), scope.Err != nil)...)
			}
		}
	}
	return claims
}

// knownClaims are what one gate last worked out for a Workload.
type knownClaims struct {
	policy, gate string
	claims       []providers.Claim
}

// orLastKnown keeps a Workload's claims when an edit, to the policy or to a label, makes the gate fail on it.
func (t *tracked) orLastKnown(policyName, gate string, claims []providers.Claim, failed bool) []providers.Claim {
	at := slices.IndexFunc(t.known, func(k knownClaims) bool { return k.policy == policyName && k.gate == gate })
	switch {
	case !failed && at < 0:
		t.known = append(t.known, knownClaims{policyName, gate, claims})
	case !failed:
		t.known[at].claims = claims
	case at >= 0 && !slices.ContainsFunc(claims, ledger.Bookable):
		last := slices.Clone(t.known[at].claims)
		// The same edit may have moved the gate to another pool.
		if len(claims) == 1 && len(last) == 1 && claims[0].Pool != last[0].Pool {
			last[0].Pool, last[0].Part = claims[0].Pool, claims[0].Part
		}
		return last
	}
	return claims
}

// held returns what the slice that t replaces holds already, if t is an elastic scale-up.
func (p *pass) held(t *tracked) []providers.Claim {
	if old := p.engine.replaced(t); old != nil {
		return p.claimsOf(old, old.policies)
	}
	return nil
}

// increase takes from each claim what is held already.
func increase(claims, held []providers.Claim) []providers.Claim {
	for _, old := range held {
		for i := range claims {
			if claim := &claims[i]; claim.Pool == old.Pool && claim.Part == old.Part {
				covered := max(0, min(claim.Amount, old.Amount))
				claim.Amount, old.Amount = claim.Amount-covered, old.Amount-covered
			}
		}
	}
	return claims
}

// bookGranted enters a Workload that may start at any moment.
func (p *pass) bookGranted(t *tracked) {
	p.bookClaims(t)
	for _, pol := range t.policies {
		p.policies[pol].slots++
	}
}

func (p *pass) bookClaims(t *tracked) {
	for _, claim := range increase(p.claimsOf(t, t.policies), p.held(t)) {
		p.ledger.Book(claim, time.Time{})
	}
}

// bookRunning enters a Workload whose pods run. Of an elastic job, the newest slice stands for all its pods, but each
// slice's increase settles in its own time.
func (p *pass) bookRunning(t *tracked) {
	for depth := 0; t != nil && depth < maxSlices && !p.booked[t]; depth++ {
		claims := p.claimsOf(t, t.policies)
		for _, claim := range claims {
			if !claim.Settles && depth == 0 {
				p.ledger.Book(claim, t.startedAt)
			}
		}
		for _, claim := range increase(claims, p.held(t)) {
			if claim.Settles {
				p.ledger.Book(claim, t.startedAt)
			}
		}
		if t.object.Stage == workload.Finished {
			p.booked[t] = true
		}
		t = p.finishedSlice(t)
	}
}

// finishedSlice returns the slice that t replaces, if Kueue has finished it. It does so as soon as t has quota,
// though the pods run on.
func (p *pass) finishedSlice(t *tracked) *tracked {
	if old := p.engine.replaced(t); old != nil && old.object.Stage == workload.Finished {
		return old
	}
	return nil
}

func (p *pass) countStart(pol *policy.Policy, at time.Time) bool {
	recent := p.now.Sub(at) < pol.RampUpPer
	if recent {
		p.policies[pol].slots++
	}
	return recent
}

// countDepartures also drops those that no window reaches any more.
func (p *pass) countDepartures() {
	p.engine.departures = slices.DeleteFunc(p.engine.departures, func(d departure) bool {
		var counted []*policy.Policy
		for _, state := range d.entries {
			if pol := p.engine.checks[state.Name]; pol != nil && !slices.Contains(counted, pol) && p.countStart(pol, d.at) {
				counted = append(counted, pol)
			}
		}
		return len(counted) == 0
	})
}

// keepPlace blocks, under StrictFIFO, later claims on the pools that a Workload does not fit.
func (p *pass) keepPlace(findings []Finding) {
	for i := range findings {
		if f := &findings[i]; f.enforced() && f.Verdict.Hopeless {
			return
		}
	}
	for i := range findings {
		if f := &findings[i]; f.Policy.Strict && f.enforced() && f.Verdict.State == providers.Closed && f.Verdict.Reason != reasonQueued {
			for _, claim := range f.claims {
				p.ledger.Block(claim)
			}
		}
	}
}
