package decide

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// An Effect is what a finding means for the Workload.
type Effect string

// The effects. The last three pass a gate that is not Open.
const (
	Holds         Effect = "Holds"
	Passes        Effect = "Passes"
	NotApplicable Effect = "NotApplicable"
	ByOnUnknown   Effect = "OnUnknown"
	ByOverride    Effect = "Override"
	ByDeadline    Effect = "Deadline"
)

// The reasons that come from Sluice itself, not from a gate.
const (
	reasonNoAnswerYet  = "NoAnswerYet"
	reasonReadFailed   = "ReadFailed"
	reasonExpression   = "ExpressionFailed"
	reasonQueued       = "Queued"
	reasonRampUp       = "RampUp"
	reasonOverride     = "OverrideClosed"
	reasonBadPolicy    = "InvalidPolicy"
	reasonBadAdmission = "InvalidAdmission"
)

// A Finding is what one gate, or the policy as a whole, makes of a Workload.
type Finding struct {
	Policy *policy.Policy
	// Name is the gate's, or one of override, rampUp, policy and admission.
	Name    string
	Effect  Effect
	Verdict providers.Verdict

	gate   *gateState
	claims []providers.Claim
	// cause tells apart verdicts of one Reason that call for different messages.
	cause string
}

func (f *Finding) enforced() bool { return f.Effect == Holds && !f.Policy.Shadow }

// Evaluate judges one Workload as a pass would with an empty ledger.
func Evaluate(p *policy.Policy, view *providers.Workload, snapshotOf func(*policy.Gate) readings.Snapshot, now time.Time) []Finding {
	return newPolicyState(p, ledger.New(), snapshotOf, now).evaluate(nil, view, false)
}

// A policyState is a policy as it stands for one pass.
type policyState struct {
	*policy.Policy
	now      time.Time
	ledger   *ledger.Ledger
	override *v1alpha1.Override
	gates    []*gateState
	// blanket is a finding that holds every Workload.
	blanket *Finding
	// slots counts what rampUp has let through.
	slots int
	tally Tally
}

// A gateState is a gate with the one reading that the whole pass uses.
type gateState struct {
	*policy.Gate
	snapshot readings.Snapshot
	ledger   providers.Ledger
	// unusable is the verdict for all while there is no reading to judge.
	unusable *providers.Verdict
	cause    string
	waiting  int
	judged   int
}

func newPolicyState(p *policy.Policy, book *ledger.Ledger, snapshotOf func(*policy.Gate) readings.Snapshot, now time.Time) *policyState {
	s := &policyState{Policy: p, now: now, ledger: book, override: p.OverrideAt(now)}
	s.tally.Requests = map[corev1.ResourceName]float64{}
	for _, gate := range p.Gates {
		g := &gateState{Gate: gate}
		if gate.Reads() {
			g.snapshot = snapshotOf(gate)
			g.checkUsable(now)
		}
		g.ledger = book.Against(g.snapshot.ReadAt)
		s.gates = append(s.gates, g)
	}
	if fault := p.Fault(); fault != "" {
		s.blanket = &Finding{Policy: p, Name: "policy", Effect: Holds, cause: fault,
			Verdict: providers.Verdict{Reason: reasonBadPolicy, Message: providers.Textf("%s cannot be applied: %s", p.Name, fault)}}
	} else if s.override != nil && s.override.State == v1alpha1.GateClosed {
		words := "closed by an operator" + overrideTerms(s.override)
		s.blanket = &Finding{Policy: p, Name: "override", Effect: Holds, cause: words,
			Verdict: providers.Verdict{State: providers.Closed, Reason: reasonOverride, Message: providers.Textf("%s", words)}}
	}
	return s
}

func overrideTerms(override *v1alpha1.Override) string {
	terms := ""
	if override.Until != nil {
		terms = " until " + override.Until.UTC().Format(time.RFC3339)
	}
	if override.Reason != "" {
		terms += " (" + override.Reason + ")"
	}
	return terms
}

func (g *gateState) checkUsable(now time.Time) {
	switch s := g.snapshot; {
	case s.Usable(now):
	case s.Err != nil:
		g.cause = text.WithoutNumbers(s.Err.Summary)
		g.unusable = &providers.Verdict{Reason: reasonReadFailed, UnknownSince: s.UnknownSince(), Message: providers.Textf("%s", s.Err.Summary)}
	default:
		g.unusable = &providers.Verdict{Reason: reasonNoAnswerYet, Message: providers.Textf("the backend has not answered yet")}
	}
}

// evaluate appends a finding for each gate. It leaves the Workload's claims on trial in the ledger.
func (s *policyState) evaluate(findings []Finding, view *providers.Workload, overdue bool) []Finding {
	if s.blanket != nil {
		return append(findings, *s.blanket)
	}
	for _, g := range s.gates {
		findings = append(findings, Finding{Policy: s.Policy, Name: g.Name, gate: g})
		f := &findings[len(findings)-1]
		scope := g.ScopeFor(view)
		switch {
		case scope.Err != nil:
			f.cause = scope.Err.Error()
			f.Verdict = providers.Verdict{Reason: reasonExpression, Own: true, Hopeless: true, Message: providers.Textf("%s", f.cause)}
		case !scope.Applies:
			f.Effect = NotApplicable
			continue
		default:
			s.judge(f, view)
		}
		// What cannot be booked cannot be let through, by anyone's word.
		if f.Effect = Holds; scope.Err == nil || !g.Claimer() {
			f.Effect = s.effect(f, overdue)
		}
	}
	return findings
}

func (s *policyState) judge(f *Finding, view *providers.Workload) {
	g := f.gate
	f.claims = g.claimsOf(view)
	if g.unusable != nil {
		f.Verdict, f.cause = *g.unusable, g.cause
	} else {
		f.Verdict = g.Judge(g.snapshot.Reading, view, g.ledger)
		g.judged++
	}
	if f.Verdict.State == providers.Open && slices.ContainsFunc(f.claims, s.ledger.Blocked) {
		f.Verdict = providers.Verdict{State: providers.Closed, Reason: reasonQueued,
			Message: providers.Textf("the room that is free is kept for a Workload ahead of this one (StrictFIFO)")}
	}
	for _, claim := range f.claims {
		s.ledger.Try(claim)
	}
}

// claimsOf closes the gate for the rest of the pass if it fails, since the ledger is then short.
func (g *gateState) claimsOf(view *providers.Workload) []providers.Claim {
	claims, failure := g.Claims(g.snapshot.Reading, view)
	if failure != nil {
		g.unusable = new(policy.Failed(failure))
	}
	return claims
}

func (s *policyState) effect(f *Finding, overdue bool) Effect {
	since := f.Verdict.UnknownSince
	switch {
	case f.Verdict.State == providers.Open:
		return Passes
	case policy.Opens(s.override, f.gate.Gate):
		return ByOverride
	case overdue && s.DeadlineAction == v1alpha1.DeadlineAdmit && f.gate.Waivable:
		return ByDeadline
	case f.Verdict.State == providers.Unknown && f.gate.AdmitUnknown && !since.IsZero() && s.now.Sub(since) >= f.gate.MaxStale:
		return ByOnUnknown
	default:
		return Holds
	}
}

// rampUpFinding holds a Workload while the window is full.
func (s *policyState) rampUpFinding() (Finding, bool) {
	if s.RampUpWorkloads == 0 || s.slots < s.RampUpWorkloads {
		return Finding{}, false
	}
	words := providers.Textf("at most %d Workloads start in any %s", s.RampUpWorkloads, text.Duration(s.RampUpPer))
	return Finding{Policy: s.Policy, Name: "rampUp", Effect: Holds, cause: words.String(),
		Verdict: providers.Verdict{State: providers.Closed, Reason: reasonRampUp, Message: words}}, true
}
