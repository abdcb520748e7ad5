package judge

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/pause"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// Snapshots gives each gate's reading.
type Snapshots func(*policy.Gate) readings.Snapshot

// A Setting is what a round is made from.
type Setting struct {
	Now       time.Time
	Snapshots Snapshots
	Spent     *meter.Book
	// Stopwatch times the gates. Without one, none is ever too slow.
	Stopwatch Stopwatch
}

// A Round is the policies as they stand for one pass.
type Round struct {
	Setting
	ledger   *ledger.Ledger
	policies map[*policy.Policy]*policyRound
	// uncounted are the gates that could not say what some Workload takes, so that their pools look emptier than they are.
	uncounted []*gateRound
	// coolsUntil has the rooms that grant nothing now, after a pause.
	coolsUntil map[pause.Room]time.Time
}

type policyRound struct {
	*policy.Policy
	overrides overrides
	gates     []*gateRound
	// invalid is the finding of every Workload, if the policy is that.
	invalid *Finding
	// starts counts what rampUp has let through.
	starts     int
	firstStart time.Time
	shadowHeld map[ShadowHold][]*providers.Workload
	waiting    []waiter
}

// NewRound begins with an empty ledger. The previous round, if any, tells which gates are slow.
func NewRound(previous *Round, policies iter.Seq[*policy.Policy], setting Setting) *Round {
	r := &Round{Setting: setting, ledger: ledger.New(), policies: map[*policy.Policy]*policyRound{}}
	allowances := previous.nextAllowances(r.Now)
	for p := range policies {
		if r.policies[p] != nil {
			continue
		}
		pr := &policyRound{Policy: p, overrides: overridesOf(p, r.Now)}
		if previous != nil && previous.policies[p] != nil {
			pr.waiting = make([]waiter, 0, len(previous.policies[p].waiting))
		}
		for _, gate := range p.Gates {
			pr.gates = append(pr.gates, r.newGateRound(p, gate, allowances(gate)))
		}
		if fault := p.Fault(); fault != "" {
			pr.invalid = holding(p, outcome(InvalidPolicy, providers.Unknown, p.Name+" cannot be applied: "+fault))
		}
		r.policies[p] = pr
	}
	return r
}

func holding(p *policy.Policy, o *Outcome) *Finding {
	return &Finding{Policy: p, Effect: Holds, Outcome: *o}
}

// A Subject is a Workload to be judged.
type Subject struct {
	View *providers.Workload
	// Object tells which job it is, and how large.
	Object *workload.Digest
	// Fault is what is wrong with its admission, if anything.
	Fault    error
	Policies []*policy.Policy
	// Credit is room that it has already.
	Credit []ledger.Claim
	// HeldSince is when its deadlines count from. None applies if it is zero.
	HeldSince time.Time
	// Behind, if set, counts as if it had been granted.
	Behind *Line
}

// Judge gives a finding for each gate of each policy. It books nothing.
func (r *Round) Judge(s Subject) Findings {
	claims := r.ledgerFor(&s)
	defer claims.EndTrial()
	for _, claim := range s.Credit {
		claims.Credit(claim.Claim)
	}
	gates := 0
	for _, p := range s.Policies {
		gates += len(p.Gates)
	}
	findings := make(Findings, 0, gates)
	for _, p := range s.Policies {
		pr := r.policies[p]
		closed, passes := pr.overrides.closedTo(&s), pr.overrides.passesFor(&s)
		switch {
		case s.Fault != nil:
			findings = append(findings, Finding{Policy: p, Effect: Holds, Outcome: hopeless(InvalidAdmission, s.Fault)})
			continue
		case pr.invalid != nil:
			findings = append(findings, *pr.invalid)
			continue
		case closed == nil:
		case len(passes) == 0:
			findings = append(findings, *closed)
			pr.overrides.noteGrowth(&findings[len(findings)-1], &s)
			continue
		default:
			findings = append(findings, closed.passedBy(passes[0]))
		}
		for _, g := range pr.gates {
			findings = append(findings, Finding{Policy: p, Gate: g.Gate})
			r.ask(&findings[len(findings)-1], pr, g, &s)
		}
	}
	return findings
}

// WithRampUp asks for a start only once the gates are open, so that none goes to a Workload that cannot use it.
func (r *Round) WithRampUp(findings Findings, s Subject) Findings {
	if findings.Hold() {
		return findings
	}
	for _, p := range s.Policies {
		if p.RampUpWorkloads == 0 || r.policies[p].starts+s.Behind.startsUnder(p) < p.RampUpWorkloads {
			continue
		}
		full := *holding(p, outcome(RampUp, providers.Closed, fmt.Sprintf("at most %d Workloads start in any %s", p.RampUpWorkloads, text.Duration(p.RampUpPer))))
		passes := r.policies[p].overrides.passesFor(&s)
		if at := slices.IndexFunc(passes, (*policy.Override).OpensAll); at >= 0 {
			full = full.passedBy(passes[at])
		}
		r.policies[p].overrides.noteGrowth(&full, &s)
		findings = append(findings, full)
	}
	return findings
}

// Book enters a claim of a Workload that was let through. It started at the given time, or at the zero time if it has not.
func (r *Round) Book(claim providers.Claim, started time.Time) {
	r.ledger.Book(claim, started)
}

// CountStart counts a start against a policy's rampUp, and reports whether it is recent enough for that.
func (r *Round) CountStart(p *policy.Policy, at time.Time) bool {
	recent := r.Now.Sub(at) < p.RampUpPer
	if recent {
		counted := r.policies[p]
		counted.starts++
		if counted.firstStart.IsZero() || at.Before(counted.firstStart) {
			counted.firstStart = at
		}
	}
	return recent
}

// FirstStartEnds is when a policy's rampUp next has room for one more.
func (r *Round) FirstStartEnds(p *policy.Policy) time.Time {
	return cmp.Or(r.policies[p].firstStart, r.Now).Add(p.RampUpPer)
}

// KeepPlace blocks, under StrictFIFO, later claims on the pools that a Workload does not fit.
func (r *Round) KeepPlace(findings Findings) { keepPlace(r.ledger, findings) }

func keepPlace(in *ledger.Ledger, findings Findings) {
	for f := range findings.Holding() {
		if f.Policy.Strict && f.keepsPlace && !findings.Hopeless() {
			for _, claim := range f.claims {
				in.Block(claim)
			}
		}
	}
}

// Alone is a round for one policy, with no Workloads in its ledger.
func Alone(p *policy.Policy, snapshotOf Snapshots, book *meter.Book, now time.Time) *Round {
	return NewRound(nil, slices.Values([]*policy.Policy{p}), Setting{Now: now, Snapshots: snapshotOf, Spent: book})
}
