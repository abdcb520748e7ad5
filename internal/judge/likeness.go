package judge

import (
	"fmt"
	"slices"
	"unique"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// maxPrecedents bounds what a round keeps, at about 1 KiB each.
const maxPrecedents = 2048

// A precedent is the findings that held a Workload. They stand for others like it, until the ledger changes.
// Findings that let a Workload through are never reused.
type precedent struct {
	findings      Findings
	ledgerVersion int
}

// A Likeness is what a Workload has in common with others that every gate judges alike.
// Its owner only keeps it from one round to the next.
type Likeness struct {
	// key was worked out from view and policies.
	key      unique.Handle[string]
	view     *providers.Workload
	policies []*policy.Policy
}

// unlike is the key of a Workload that must be judged by itself.
var unlike unique.Handle[string]

// Judge gives a finding for each gate of each policy. It books nothing. The findings must not be changed.
func (r *Round) Judge(s Subject) Findings {
	key := r.likenessOf(&s)
	known, exists := r.precedents[key]
	if !exists || known.ledgerVersion != r.ledger.Version() {
		known = precedent{slices.Clip(r.askAll(&s)), r.ledger.Version()}
		if key != unlike && known.findings.Hold() && (exists || len(r.precedents) < maxPrecedents) {
			r.precedents[key] = known
		}
	}
	for i := range known.findings {
		if g := known.findings[i].judgedBy; g != nil {
			g.judged++
		}
	}
	return known.findings
}

func (r *Round) likenessOf(s *Subject) unique.Handle[string] {
	if s.Likeness == nil || r.isSpecial(s) {
		return unlike
	}
	if s.Likeness.view == s.View && slices.Equal(s.Likeness.policies, s.Policies) {
		return s.Likeness.key
	}
	var key []byte
	for _, p := range s.Policies {
		key = fmt.Appendf(key, "%q:", p.Name)
		for _, g := range r.policies[p].gates {
			if g.allowance.usedUp() {
				return unlike
			}
			began := sinceStart()
			likeness, known := g.Likeness(s.View)
			if g.allowance.charge(began); !known {
				*s.Likeness = Likeness{unlike, s.View, s.Policies}
				return unlike
			}
			key = fmt.Appendf(key, "%d:%s", len(likeness), likeness)
		}
	}
	*s.Likeness = Likeness{unique.Make(string(key)), s.View, s.Policies}
	return s.Likeness.key
}

// isSpecial reports whether something other than the gates bears on this Workload's findings.
func (r *Round) isSpecial(s *Subject) bool {
	return s.Fault != nil || len(s.Credit) > 0 || slices.ContainsFunc(s.Policies, func(p *policy.Policy) bool {
		pr := r.policies[p]
		waived := p.DeadlineAction == v1alpha1.DeadlineAdmit && p.Overdue(s.HeldSince, r.now)
		return waived || pr.invalid != nil || pr.overrides.closed != nil || len(pr.overrides.passesFor(s)) > 0
	})
}
