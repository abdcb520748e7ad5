package engine

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/pause"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// candidates are the running Workloads that may be paused for some excesses. A question's needs and jobs are in their order.
type candidates struct {
	excesses []excess
	byRoom   map[pause.Room][]int
	question pause.Question
	tracked  []*tracked
}

// choose plans the pauses that some excesses call for, and reports them.
func (p *pass) choose(excesses []excess) {
	if len(excesses) == 0 {
		return
	}
	c := p.candidatesFor(excesses)
	choice := pause.Choose(c.question)
	for _, pick := range choice.Picks {
		t, x := c.tracked[pick.Job], &excesses[pick.Need]
		x.pauser.Report.Due = append(x.pauser.Report.Due, t.turn.Key)
		if !pick.Waits && !x.pauser.Policy.OnlyReports() && len(p.plan.byKind[decide.Pause]) < maxPlanned {
			p.guarded(t, func() { p.planPause(c, pick) })
		}
	}
	for i, short := range choice.Short {
		report := excesses[i].pauser.Report
		report.Shortfall = max(report.Shortfall, short)
	}
}

func (p *pass) candidatesFor(excesses []excess) *candidates {
	c := &candidates{excesses: excesses, byRoom: map[pause.Room][]int{}, question: pause.Question{Allowed: p.pauses.allowed}}
	for i := range excesses {
		c.byRoom[excesses[i].room()] = append(c.byRoom[excesses[i].room()], i)
	}
	for _, t := range p.engine.inOrder {
		_, sent := t.lastPause(p.now)
		if t.object.Stage == workload.Running && !t.object.Stopping && !sent && !p.now.Before(t.crashedUntil) {
			p.guarded(t, func() { p.consider(c, t) })
		}
	}
	for i := range excesses {
		need := excesses[i].need
		if !excesses[i].pauser.SawAll() {
			need = pause.Need{}
		}
		c.question.Needs = append(c.question.Needs, need)
	}
	return c
}

// consider adds a running Workload, if any of the gates may pause it.
func (p *pass) consider(c *candidates, t *tracked) {
	if len(t.situation.Policies) == 0 {
		return
	}
	var stakes []pause.Stake
	for _, claim := range p.takenBy(t) {
		stakes = c.withStakes(stakes, claim.Claim)
	}
	for _, pol := range t.situation.Policies {
		for _, gate := range pol.Gates {
			for _, claim := range gate.StandInClaims(t.view) {
				stakes = c.withStakes(stakes, claim)
			}
		}
	}
	for i := range stakes {
		stakes[i].MayPause = p.mayPause(&c.excesses[stakes[i].Need], t)
	}
	if slices.ContainsFunc(stakes, func(stake pause.Stake) bool { return stake.MayPause }) {
		c.question.Jobs = append(c.question.Jobs, pause.Job{Priority: t.turn.Priority, StartedAt: t.object.AdmittedAt, Stakes: stakes})
		c.tracked = append(c.tracked, t)
	}
}

func (c *candidates) withStakes(stakes []pause.Stake, claim providers.Claim) []pause.Stake {
	for _, need := range c.byRoom[pause.Room{Pool: claim.Pool, Part: claim.Part}] {
		at := slices.IndexFunc(stakes, func(stake pause.Stake) bool { return stake.Need == need })
		if at < 0 {
			at, stakes = len(stakes), append(stakes, pause.Stake{Need: need})
		}
		stakes[at].Frees += claim.Amount
	}
	return stakes
}

// mayPause is false of a Workload of which anything that pause.jobs could go by is not known.
func (p *pass) mayPause(x *excess, t *tracked) bool {
	known := t.viewFault == nil && p.engine.cluster.KnowsPriority(t.object)
	if !known || !p.engine.isUnder(t, x.pauser.Policy) || !x.pauser.Picks(t.view) {
		return false
	}
	may := t.situation.MayBePaused() && !x.pauser.Waives(t.object, t.view)
	if !may {
		x.pauser.Report.Exempt++
	}
	return may
}

// isUnder is false as soon as a policy's check has left the queue, as in a bypass. Kueue removes its entry later.
func (e *Engine) isUnder(t *tracked, pol *policy.Policy) bool {
	queue := e.queueHolding(t)
	return slices.ContainsFunc(t.situation.Checks, func(check decide.Check) bool {
		return check.Policy == pol && (queue == nil || slices.Contains(queue.ChecksFor(t.object.Assignment), check.Name))
	})
}

func (p *pass) planPause(c *candidates, pick pause.Pick) {
	s, by := p.subjectOf(c.tracked[pick.Job]), &c.excesses[pick.Need]
	s.Findings = by.pauser.Findings(by.Excess, by.reading)
	s.Chosen = &decide.Chosen{Frees: slices.DeleteFunc(p.takenBy(s.tracked), func(claim ledger.Claim) bool { return !claim.Settles })}
	for _, stake := range c.question.Jobs[pick.Job].Stakes {
		// The clock and a budget do not answer to a pause, so they cannot swing back.
		if x := &c.excesses[stake.Need]; stake.MayPause && x.pauser.Gate.Reads() {
			s.Chosen.CoolDowns = append(s.Chosen.CoolDowns, p.coolDownFor(x))
		}
	}
	p.planFor(s)
}

func (p *pass) coolDownFor(x *excess) workload.CoolDown {
	pol := x.pauser.Policy
	length := p.pauses.coolDowns[x.room()].Next(x.since, p.now, max(x.Settle, pol.Initial), pol.Max)
	return workload.CoolDown{Pool: x.Pool, Part: x.Part, For: metav1.Duration{Duration: length}}
}
