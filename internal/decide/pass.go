package decide

import (
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
)

// maxPlanned is how many writes of one kind a pass prepares. The next pass comes long before that many are made.
const maxPlanned = 256

// A pass decides on every Workload once, against one ledger and one reading of each gate.
type pass struct {
	engine *Engine
	now    time.Time
	round  *judge.Round
	// bookedSlices are the replaced slices of elastic jobs that are in the ledger.
	bookedSlices map[*tracked]bool
	// fullQueues are ClusterQueues that had no quota for a Workload whose backoff was over.
	fullQueues map[string]bool

	planned [kinds][]*Action
	// ownRetries go before the others in planned: the quota that they free is of use to someone else.
	ownRetries        []*Action
	affordableRetries int
}

func newPass(e *Engine, now time.Time) *pass {
	return &pass{
		engine: e, now: now, round: judge.NewRound(e.round, maps.Values(e.checks), e.snapshotOf, now),
		bookedSlices: map[*tracked]bool{}, fullQueues: map[string]bool{}, affordableRetries: e.pace.retriesAffordable(now),
	}
}

// run books all that is beyond recall, then looks again at what was granted, and only then serves those who wait.
func (p *pass) run() []*Action {
	p.countDepartures()
	var whole, partial, waiting []*tracked
	for _, t := range p.engine.line {
		p.bookRunning(t)
		switch s := p.engine.situationOf(t); {
		case s.stage == granted && !s.readyIsFinal():
			whole = append(whole, t)
		case s.stage == partlyGranted:
			partial = append(partial, t)
		case p.mayStart(t):
			p.bookGranted(t, p.takenBy(t))
			fallthrough
		case s.stage == leftover:
			p.plan(t, &s, nil, intentOf(&s, nil, p.now))
		case s.stage != unasked:
			waiting = append(waiting, t)
		}
	}
	p.reconsider(whole)
	p.reconsider(partial)
	p.serveAll(waiting)
	retries := slices.Concat(p.ownRetries, p.planned[Retry])
	p.planned[Retry] = retries[:min(len(retries), p.affordableRetries)]
	return slices.Concat(p.planned[:]...)
}

// reconsider judges Workloads that have a Ready. Those that lose it are booked last, so that only the excess does.
func (p *pass) reconsider(list []*tracked) {
	var takenBack []*tracked
	for _, t := range list {
		s := p.engine.situationOf(t)
		findings := p.judge(t, &s)
		in := intentOf(&s, findings, p.now)
		if p.plan(t, &s, findings, in); in.kind == TakeBack {
			takenBack = append(takenBack, t)
		} else {
			p.bookGranted(t, ledger.Larger(p.takenBy(t), findings.Claims()))
		}
	}
	for _, t := range takenBack {
		p.bookGranted(t, p.takenBy(t))
	}
}

func (p *pass) serveAll(waiting []*tracked) {
	var last []*tracked
	for _, t := range waiting {
		switch {
		case t.write.refused && t.write.busy(p.now):
			// A Workload that cannot be written to must not keep room from those that can.
		case t.situation.stage != backingOff:
			p.serveReserved(t)
		case p.yields(t):
			last = append(last, t)
		default:
			p.serveBackingOff(t)
		}
	}
	for _, t := range last {
		p.serveBackingOff(t)
	}
}

func (p *pass) serveReserved(t *tracked) {
	s := p.engine.situationOf(t)
	findings := p.judge(t, &s)
	p.plan(t, &s, findings, intentOf(&s, findings, p.now))
	if findings.Hold() {
		p.round.KeepPlace(findings)
		p.round.CountWaiting(findings, t.view, s.heldSince, false)
	} else {
		p.bookGranted(t, findings.Claims())
	}
}

func (p *pass) judge(t *tracked, s *situation) judge.Findings {
	subject := judge.Subject{View: p.engine.viewOf(t), Policies: s.policies, Credit: p.creditOf(t)}
	if subject.Fault = t.viewFault; t.object.Stage == workload.Reserved {
		subject.HeldSince = s.heldSince
	}
	findings := p.round.Judge(subject)
	if s.stage == granted {
		// Its start has been counted since the grant.
		return findings
	}
	return p.round.WithRampUp(findings, s.policies)
}

// plan queues the write for an intent, unless it would say nothing new, or has to wait for its turn.
func (p *pass) plan(t *tracked, s *situation, findings judge.Findings, in intent) {
	if in.kind == nothing || t.write.busy(p.now) {
		return
	}
	d := draft{pass: p, tracked: t, situation: s, findings: findings}
	if in.kind == Retry {
		own := findings.HoldBy(func(f *judge.Finding) bool { return f.Policy == in.by.policy && f.Verdict.Own })
		if own && len(p.ownRetries) < p.affordableRetries {
			p.ownRetries = append(p.ownRetries, d.action(in))
			return
		}
		// This Retry may yet lose its turn to those, so a reason is given first.
		if !d.hasReason() || len(p.planned[Retry]) >= p.affordableRetries {
			in = intent{kind: Hold}
		}
	}
	if in.kind == Hold && d.hasReason() {
		if d.reasonsAreCurrent() {
			return
		}
		in.kind = Reword
	}
	if len(p.planned[in.kind]) < maxPlanned {
		p.planned[in.kind] = append(p.planned[in.kind], d.action(in))
	}
}
