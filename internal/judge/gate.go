package judge

import (
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// firstAnswerGrace is how long a first reading is waited for in silence, to save a message that would last a moment.
const firstAnswerGrace = 2 * time.Second

var (
	noAnswerYet   = outcome(NoAnswerYet, providers.Unknown, "the backend has not answered yet")
	behindAnother = outcome(BehindAnother, providers.Closed, "the room that is free is kept for a Workload ahead of this one (StrictFIFO)")
)

// A gateRound is a gate with the one reading that the whole pass uses.
type gateRound struct {
	*policy.Gate
	snapshot  readings.Snapshot
	ledger    providers.Ledger
	allowance allowance
	// unusable is the outcome for all while there is nothing to judge by.
	unusable *Outcome
	// blinding is set if the gate cannot tell which Workloads it is for, or what they take.
	blinding *policy.Misspelling
	// pools are those that it has named for booked Workloads.
	pools []string

	waiting, judged int
	// failing of those that wait do so as an expression fails on them.
	failing      int
	firstFailure fmt.Stringer
	// pauses is nil for a gate with no pause.
	pauses *PauseReport
}

func (r *Round) newGateRound(p *policy.Policy, gate *policy.Gate, allowed allowance) *gateRound {
	g := &gateRound{Gate: gate, allowance: allowed, blinding: p.Blinding(gate)}
	began := r.Stopwatch.read()
	g.snapshot = gate.At(r.Snapshots(gate), r.Spent, r.Now)
	r.charge(g, began)
	g.ledger = r.ledger.Against(g.snapshot.ReadAt)
	switch s := g.snapshot; {
	case g.blinding != nil:
		g.unusable = outcome(MisspeltResource, providers.Unknown, g.blinding.Words())
	case s.Usable(r.Now):
	case s.Err != nil:
		g.unusable = outcome(ReadFailed, providers.Unknown, s.Err.Summary)
		g.unusable.Variant, g.unusable.Verdict.UnknownSince = text.WithoutNumbers(s.Err.Summary), s.UnknownSince()
	case gate.Reads():
		g.unusable = noAnswerYet
	}
	return g
}

// demand asks what a Workload takes. It gives an outcome instead if the gate fails, or has no time left.
func (g *gateRound) demand(view *providers.Workload) (policy.Demand, *Outcome) {
	if g.allowance.usedUp() {
		return policy.Demand{}, g.allowance.refuse()
	}
	demand, failure := g.DemandOf(g.snapshot.Reading, view)
	if failure != nil {
		return policy.Demand{}, outcome(GateFailed, providers.Unknown, failure.Summary)
	}
	if g.blinding != nil && g.blinding.Concerns(view) {
		demand.Applies = true
	}
	return demand, nil
}

// ask fills in one gate's finding, and leaves the Workload's claims on trial in the ledger.
func (r *Round) ask(f *Finding, p *policyRound, g *gateRound, s *Subject) {
	defer r.charge(g, r.Stopwatch.read())
	demand, failed := g.demand(s.View)
	switch {
	case failed != nil:
		f.Outcome = *failed
	case demand.Err != nil:
		f.Outcome = hopeless(ExpressionFailed, demand.Err)
	case !demand.Applies:
		f.Effect = NotApplicable
		return
	default:
		f.claims, f.Outcome = demand.Claims, r.outcomeOf(g, s, demand.Claims)
		r.holdIfCooling(f, g, s.View)
		if g.unusable == nil {
			g.judged++
		}
		f.keepsPlace = f.Cause == FromGate && f.Verdict.State == providers.Closed && !f.Verdict.Hopeless
		f.afterOthers = f.keepsPlace && s.Behind != nil && slices.ContainsFunc(f.claims, s.Behind.ledger.Shares)
		for _, claim := range f.claims {
			r.ledgerFor(s).Try(claim)
		}
	}
	// What cannot be booked cannot be let through, by anyone's word.
	f.Effect = Holds
	if failed == nil && demand.Err == nil || !g.Claimer() {
		p.weigh(f, s, r.Now)
	}
	switch {
	case f.Effect == Passes:
		f.Until = g.snapshot.Expires
	case f.Effect == ByOverride:
	case f.Effect == Holds && g.allowance.slow:
		// Whom a slow gate gets to differs from pass to pass, and their messages must not.
		f.Outcome = *tooSlow
	case f.Cause == NoAnswerYet && g.allowance.overran:
		f.Until = r.Now.Add(slowAfter)
	case f.Cause == NoAnswerYet:
		f.Until = g.snapshot.Since.Add(firstAnswerGrace)
	}
	p.overrides.noteGrowth(f, s)
}

func (r *Round) outcomeOf(g *gateRound, s *Subject, claims []providers.Claim) Outcome {
	if g.unusable != nil {
		return *g.unusable
	}
	verdict, failure := g.Judge(g.snapshot.Reading, s.View, g.viewFor(s))
	switch {
	case failure != nil:
		return *outcome(GateFailed, providers.Unknown, failure.Summary)
	case verdict.State == providers.Unknown && verdict.Unanswered:
		return Outcome{Cause: NoAnswerYet, Verdict: verdict}
	case verdict.State != providers.Open:
		return Outcome{Verdict: verdict}
	case slices.ContainsFunc(claims, r.ledgerFor(s).Blocked):
		return *behindAnother
	}
	for _, other := range r.uncounted {
		if slices.ContainsFunc(claims, func(claim providers.Claim) bool { return slices.Contains(other.pools, claim.Pool) }) {
			return *outcome(other.unusable.Cause, providers.Unknown, "gate "+other.ID+" cannot say what its Workloads take of the same pool")
		}
	}
	return Outcome{Verdict: verdict}
}

// weigh sets a finding's effect.
func (p *policyRound) weigh(f *Finding, s *Subject, now time.Time) {
	if f.Verdict.State == providers.Open {
		f.Effect = Passes
		return
	}
	switch override, since := p.overrides.opening(f.Gate, s), f.Verdict.UnknownSince; {
	case override != nil:
		*f = f.passedBy(override)
	case p.DeadlinePasses(f.Gate) && p.Overdue(s.HeldSince, now):
		f.Effect = ByDeadline
	case f.Verdict.State == providers.Unknown && f.Gate.AdmitUnknown && !since.IsZero() && now.Sub(since) >= f.Gate.MaxStale:
		f.Effect = ByOnUnknown
	}
}
