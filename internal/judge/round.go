package judge

import (
	"fmt"
	"iter"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// Snapshots gives each gate's reading.
type Snapshots func(*policy.Gate) readings.Snapshot

// A Round is the policies as they stand for one pass.
type Round struct {
	// ledger also has the room that is kept for Workloads without quota. granted, which reports go by, has not.
	ledger, granted *ledger.Ledger
	now             time.Time
	policies        map[*policy.Policy]*policyRound
	// uncounted are the gates that could not say what some Workload takes, so that their pools look emptier than they are.
	uncounted []*gateRound
}

type policyRound struct {
	*policy.Policy
	override *v1alpha1.Override
	gates    []*gateRound
	// holdsAll is set if the policy is invalid, or closed by an override.
	holdsAll *Finding
	// starts counts what rampUp has let through.
	starts int
	tally  Tally
}

// NewRound begins with an empty ledger. The previous round, if any, tells which gates are slow.
func NewRound(previous *Round, policies iter.Seq[*policy.Policy], snapshotOf Snapshots, now time.Time) *Round {
	r := &Round{ledger: ledger.New(), granted: ledger.New(), now: now, policies: map[*policy.Policy]*policyRound{}}
	allowances := previous.nextAllowances(now)
	for p := range policies {
		if r.policies[p] != nil {
			continue
		}
		pr := &policyRound{Policy: p, override: p.OverrideAt(now), tally: Tally{Requests: map[corev1.ResourceName]float64{}}}
		for _, gate := range p.Gates {
			pr.gates = append(pr.gates, r.newGateRound(gate, snapshotOf, allowances(gate)))
		}
		if fault := p.Fault(); fault != "" {
			pr.holdsAll = holding(p, outcome(InvalidPolicy, providers.Unknown, p.Name+" cannot be applied: "+fault))
		} else if pr.override != nil && pr.override.State == v1alpha1.GateClosed {
			pr.holdsAll = holding(p, outcome(OverrideClosed, providers.Closed, "closed by an operator"+overrideTerms(pr.override)))
			pr.holdsAll.Until = pr.overrideEnds()
		}
		r.policies[p] = pr
	}
	return r
}

func holding(p *policy.Policy, o *Outcome) *Finding {
	return &Finding{Policy: p, Effect: Holds, Outcome: *o}
}

func (p *policyRound) overrideEnds() time.Time {
	if p.override.Until == nil {
		return time.Time{}
	}
	return p.override.Until.Time
}

// A Subject is a Workload to be judged.
type Subject struct {
	View *providers.Workload
	// Fault is what is wrong with its admission, if anything.
	Fault    error
	Policies []*policy.Policy
	// Credit is room that it has already.
	Credit []ledger.Claim
	// HeldSince is when its deadlines count from. None applies if it is zero.
	HeldSince time.Time
}

// Judge gives a finding for each gate of each policy. It books nothing.
func (r *Round) Judge(s Subject) Findings {
	defer r.ledger.EndTrial()
	for _, claim := range s.Credit {
		r.ledger.Credit(claim.Claim)
	}
	gates := 0
	for _, p := range s.Policies {
		gates += len(p.Gates)
	}
	findings := make(Findings, 0, gates)
	for _, p := range s.Policies {
		switch pr := r.policies[p]; {
		case s.Fault != nil:
			findings = append(findings, Finding{Policy: p, Effect: Holds, Outcome: hopeless(InvalidAdmission, s.Fault)})
		case pr.holdsAll != nil:
			findings = append(findings, *pr.holdsAll)
		default:
			overdue := p.Overdue(s.HeldSince, r.now)
			for _, g := range pr.gates {
				findings = append(findings, Finding{Policy: p, Gate: g.Gate})
				r.ask(&findings[len(findings)-1], pr, g, s.View, overdue)
			}
		}
	}
	return findings
}

// WithRampUp asks for a start only once the gates are open, so that none goes to a Workload that cannot use it.
func (r *Round) WithRampUp(findings Findings, policies []*policy.Policy) Findings {
	if findings.Hold() {
		return findings
	}
	for _, p := range policies {
		if p.RampUpWorkloads > 0 && r.policies[p].starts >= p.RampUpWorkloads {
			words := fmt.Sprintf("at most %d Workloads start in any %s", p.RampUpWorkloads, text.Duration(p.RampUpPer))
			findings = append(findings, *holding(p, outcome(RampUp, providers.Closed, words)))
		}
	}
	return findings
}

// Book enters a claim of a Workload that was let through. It started at the given time, or at the zero time if it has not.
func (r *Round) Book(claim providers.Claim, started time.Time) {
	r.ledger.Book(claim, started)
	r.granted.Book(claim, started)
}

// KeepRoom keeps what a Workload without quota would claim from those behind it. That grants nothing.
func (r *Round) KeepRoom(findings Findings) {
	for i := range findings {
		for _, claim := range findings[i].claims {
			r.ledger.Keep(claim)
		}
	}
}

// CountStart counts a start against a policy's rampUp, and reports whether it is recent enough for that.
func (r *Round) CountStart(p *policy.Policy, at time.Time) bool {
	recent := r.now.Sub(at) < p.RampUpPer
	if recent {
		r.policies[p].starts++
	}
	return recent
}

// KeepPlace blocks, under StrictFIFO, later claims on the pools that a Workload does not fit.
func (r *Round) KeepPlace(findings Findings) {
	for f := range findings.Holding() {
		if f.Policy.Strict && f.keepsPlace && !findings.Hopeless() {
			for _, claim := range f.claims {
				r.ledger.Block(claim)
			}
		}
	}
}

// Alone is a round for one policy, with no Workloads in its ledger.
func Alone(p *policy.Policy, snapshotOf Snapshots, now time.Time) *Round {
	return NewRound(nil, func(yield func(*policy.Policy) bool) { yield(p) }, snapshotOf, now)
}
