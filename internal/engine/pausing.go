package engine

import (
	"cmp"
	"math"
	"slices"
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/pause"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// pausing is what the engine keeps between passes for the gates that have a pause. All else is in the Workloads.
type pausing struct {
	gates  []pausingGate
	traces []trace
	// memory is how long after its end a trace can still matter to any of the gates.
	memory time.Duration
}

type pausingGate struct {
	policy *policy.Policy
	gate   *policy.Gate
	spells pause.Spells
	// queues counts the ClusterQueues that ask its policy.
	queues int
}

// setChecks keeps the spells of the gates that were not edited.
func (s *pausing) setChecks(checks policy.Checks) {
	before := map[*policy.Gate]pausingGate{}
	for _, g := range s.gates {
		before[g.gate] = g
	}
	for _, kept := range s.traces {
		kept.situation = decide.SituationOf(kept.object, checks)
	}
	s.gates, s.memory = nil, 0
	for _, p := range checks {
		for _, gate := range p.Gates {
			if gate.Pause != nil {
				s.gates = append(s.gates, pausingGate{p, gate, before[gate].spells, before[gate].queues})
				s.memory = max(s.memory, p.Max, gate.Pause.Per, gate.FreshFor())
			}
		}
	}
	slices.SortFunc(s.gates, func(a, b pausingGate) int { return cmp.Compare(a.gate.ID, b.gate.ID) })
	s.gates = slices.CompactFunc(s.gates, func(a, b pausingGate) bool { return a.gate == b.gate })
}

// countQueues starts `after` anew for a gate that joins a queue. Queues get their checks back one by one after a bypass,
// and the jobs of the first would else bear it all.
func (s *pausing) countQueues(checks policy.Checks, all queues.Set) {
	for i := range s.gates {
		g, count := &s.gates[i], 0
		for _, queue := range all.ByName {
			for _, rule := range queue.Checks {
				if checks[rule.Name] == g.policy {
					count++
				}
			}
		}
		if count > g.queues {
			g.spells = pause.Spells{}
		}
		g.queues = count
	}
}

// pauses is what a pass knows of earlier ones.
type pauses struct {
	// pausers and allowed are in the order of the engine's gates. allowed is what each one's rate has left.
	pausers []judge.Pauser
	allowed []int
	// coolDowns has the last of each room.
	coolDowns map[pause.Room]pause.CoolDown
	// firstPaused is, for each cohort, the first turn of the paused Workloads that will want its quota back.
	firstPaused map[string]workload.Turn
}

// servePauses comes first in a pass, as its cool-downs bear on every grant.
func (p *pass) servePauses() {
	state := &p.engine.pausing
	if len(state.gates) == 0 {
		state.traces = nil
		return
	}
	state.dropOldTraces(p.now)
	p.pauses = &pauses{coolDowns: map[pause.Room]pause.CoolDown{}, firstPaused: map[string]workload.Turn{}}
	for _, g := range state.gates {
		p.pauses.pausers = append(p.pauses.pausers, p.round.PauserOf(g.policy, g.gate))
		p.pauses.allowed = append(p.pauses.allowed, cmp.Or(g.gate.Pause.Workloads, math.MaxInt))
	}
	p.recallPauses()
	enforced, reported := p.lastingExcesses()
	p.choose(enforced)
	// What would be paused frees nothing for those that are.
	p.choose(reported)
}

func (p *pass) recallPauses() {
	for t := range p.engine.withTraces {
		record, _ := t.lastPause(p.now)
		waits := t.object.Paused && t.object.Active && !t.deleted
		p.recall(t, record, waits)
		if waits && t.object.Stage != workload.Reserved {
			p.keepTurn(t)
		}
	}
	for room, last := range p.pauses.coolDowns {
		p.round.CoolDown(room, last.Ends())
	}
}

// recall enters one record, which may be nil.
func (p *pass) recall(t *tracked, record *workload.Pause, waits bool) {
	if record == nil {
		return
	}
	for _, c := range record.CoolDowns {
		room, coolDown := pause.Room{Pool: c.Pool, Part: c.Part}, pause.CoolDown{From: record.At, Length: c.For.Duration}
		if coolDown.Ends().After(p.pauses.coolDowns[room].Ends()) {
			p.pauses.coolDowns[room] = coolDown
		}
	}
	for i, pauser := range p.pauses.pausers {
		if pauser.Policy.Name != record.Policy || pauser.Gate.Name != record.Gate {
			continue
		}
		if p.now.Sub(record.At) < pauser.Gate.Pause.Per {
			p.pauses.allowed[i]--
		}
		for _, c := range record.CoolDowns {
			if ends := record.At.Add(c.For.Duration); ends.After(p.now) {
				pauser.Report.CoolsUntil = workload.Later(pauser.Report.CoolsUntil, ends)
			}
		}
		if waits {
			pauser.Report.Paused++
		}
		if waits && t.object.Stopping && !p.now.Before(t.crashedUntil) {
			// Once its pods have stopped, it is counted as any other that waits.
			findings := pauser.Findings(providers.Excess{}, pause.Reading{})
			p.guarded(t, func() { p.round.CountWaiting(findings, p.engine.viewOf(t), record.At, workload.Paused) })
		}
	}
}

func (p *pass) keepTurn(t *tracked) {
	queue, _ := p.engine.queues.Of(t.object)
	if queue == nil {
		return
	}
	turn := workload.Turn{Priority: t.object.Turn.Priority, Since: t.object.CreationTimestamp.Time}
	if first, known := p.pauses.firstPaused[queue.Cohort]; !known || turn.Compare(first) < 0 {
		p.pauses.firstPaused[queue.Cohort] = turn
	}
}

// isBehindPaused reports whether a Workload could take the quota that a paused one ahead of it has given back.
func (p *pass) isBehindPaused(t *tracked, queue *queues.Queue) bool {
	if p.pauses == nil || queue == nil {
		return false
	}
	first, known := p.pauses.firstPaused[queue.Cohort]
	return known && first.Compare(t.object.Turn) <= 0
}
