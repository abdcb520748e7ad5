package judge

import (
	"slices"

	"sluice.dev/sluice/internal/pause"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// A Pauser is a gate with a pause, as it stands for one round.
type Pauser struct {
	Policy *policy.Policy
	Gate   *policy.Gate
	// Report is for whoever chooses the jobs to fill in.
	Report *PauseReport

	round   *Round
	inRound *gateRound
}

// PauserOf is for a gate of one of the round's policies.
func (r *Round) PauserOf(p *policy.Policy, gate *policy.Gate) Pauser {
	g := r.policies[p].gates[slices.Index(p.Gates, gate)]
	g.pauses = &PauseReport{}
	return Pauser{p, gate, g.pauses, r, g}
}

// Read gives the parts in which the gate is over. There are none unless its last read worked, and the next is not overdue.
func (p Pauser) Read() (pause.Reading, []providers.Excess) {
	g, reading := p.inRound, pause.Reading{At: p.round.Now}
	if g.Reads() {
		reading.At, reading.FreshUntil = g.snapshot.ReadAt, g.snapshot.ReadAt.Add(g.FreshFor())
	}
	stale := g.snapshot.Err != nil || g.Reads() && !p.round.Now.Before(reading.FreshUntil)
	if stale || g.unusable != nil || len(p.Policy.Faults) > 0 {
		return pause.Reading{}, nil
	}
	excesses := g.Excesses(g.snapshot.Reading)
	reading.Over = make(map[pause.Room]float64, len(excesses))
	for _, excess := range excesses {
		reading.Over[pause.Room{Pool: excess.Pool, Part: excess.Part}] = excess.Amount
	}
	return reading, excesses
}

// Picks reports whether the gate applies to a Workload, and pause.jobs names it. An expression that fails picks nothing.
func (p Pauser) Picks(view *providers.Workload) bool {
	defer p.round.charge(p.inRound, p.round.Stopwatch.read())
	demand, failed := p.inRound.demand(view)
	if failed != nil || demand.Err != nil || !demand.Applies {
		return false
	}
	picked, err := p.Gate.Pause.Picks(view)
	if err != nil && p.Report.Fault == nil {
		p.Report.Fault = err
	}
	return picked
}

// SawAll is false if the gate ran out of time, and so may have left out the jobs that should go first.
func (p Pauser) SawAll() bool { return !p.inRound.allowance.overran }

// IsOpenedToAll reports whether an override opens the gate to every job.
func (p Pauser) IsOpenedToAll() bool {
	opens := func(o *policy.Override) bool { return o.Opens(p.Gate) && o.Covers("") }
	return slices.ContainsFunc(p.round.policies[p.Policy].overrides.open, opens)
}

// Waives reports whether an override or a pass opens the gate to a Workload now, or one of those or a deadline did at its grant.
func (p Pauser) Waives(wl *workload.Digest, view *providers.Workload) bool {
	if p.round.policies[p.Policy].overrides.opening(p.Gate, &Subject{View: view, Object: wl}) != nil {
		return true
	}
	if wl.Decision == nil || wl.Decision.Grant == nil {
		return false
	}
	// A Decision that was cut may have lost that.
	return wl.Decision.Cut || slices.ContainsFunc(wl.Decision.Grant.Passed, func(f workload.Finding) bool {
		waived := f.PassedBy == string(ByOverride) || f.PassedBy == string(ByDeadline)
		return waived && f.Policy == p.Policy.Name && f.Gate == p.Gate.Name
	})
}

// Findings are those of a Workload that the gate pauses for an excess. They run out with the reading.
func (p Pauser) Findings(excess providers.Excess, reading pause.Reading) Findings {
	over := Outcome{Cause: Over, Verdict: providers.Verdict{State: providers.Closed, Message: excess.Message}}
	return Findings{{Policy: p.Policy, Gate: p.Gate, Effect: Holds, Outcome: over, Until: reading.FreshUntil}}
}
