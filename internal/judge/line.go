package judge

import (
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// A Line is the room that is kept for some Workloads which have no quota yet. That grants nothing, and no report counts it.
type Line struct {
	ledger *ledger.Ledger
	starts map[*policy.Policy]int
	// views are kept, as a gate may go on from where it stopped with the same one.
	views map[*gateRound]providers.Ledger
	empty bool
}

// NewLine returns an empty one.
func (r *Round) NewLine() *Line {
	return &Line{r.ledger.Overlay(), map[*policy.Policy]int{}, map[*gateRound]providers.Ledger{}, true}
}

// Empty reports whether being behind it changes nothing.
func (l *Line) Empty() bool { return l.empty }

// KeepRoom enters what a Workload would claim.
func (l *Line) KeepRoom(findings Findings) {
	for i := range findings {
		for _, claim := range findings[i].claims {
			l.ledger.Book(claim, time.Time{})
			l.empty = false
		}
	}
}

// KeepStart enters a start that rampUp would count.
func (l *Line) KeepStart(policies []*policy.Policy) {
	for _, p := range policies {
		if p.RampUpWorkloads > 0 {
			l.starts[p]++
			l.empty = false
		}
	}
}

// KeepPlace is Round.KeepPlace, for a Workload that only this line holds.
func (l *Line) KeepPlace(findings Findings) { keepPlace(l.ledger, findings) }

func (l *Line) startsUnder(p *policy.Policy) int {
	if l == nil {
		return 0
	}
	return l.starts[p]
}

func (r *Round) ledgerFor(s *Subject) *ledger.Ledger {
	if s.Behind == nil {
		return r.ledger
	}
	return s.Behind.ledger
}

func (g *gateRound) viewFor(s *Subject) providers.Ledger {
	if s.Behind == nil {
		return g.ledger
	}
	if s.Behind.views[g] == nil {
		s.Behind.views[g] = s.Behind.ledger.Against(g.snapshot.ReadAt)
	}
	return s.Behind.views[g]
}
