package engine

import (
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

// A pass decides on every Workload once, against one ledger and one reading of each gate.
type pass struct {
	engine *Engine
	now    time.Time
	round  *judge.Round
	// bookedSlices are the replaced slices of elastic jobs that are in the ledger.
	bookedSlices map[*tracked]bool
	// knownQuota is nil until it is needed.
	knownQuota *quota
	// kept is the room of the waiters that are due quota. The others stand only behind their likes.
	kept     *judge.Line
	lines    map[*likes]*judge.Line
	inQueues map[*queues.Queue]*inQueue
	wants    wants
	// pauses is nil unless some gate has a pause.
	pauses  *pauses
	anyRuns bool

	// These are served once all others have had their turn. notDue would pass, and the other two are held.
	notDue, parkable []*waiter
	held             []*subject

	plan plan
}

// A subject is a Workload with its case, which the pass fills in.
type subject struct {
	*tracked
	decide.Case
}

func newPass(e *Engine, now time.Time) *pass {
	return &pass{
		engine: e, now: now, round: e.round, bookedSlices: map[*tracked]bool{},
		kept: e.round.NewLine(), lines: map[*likes]*judge.Line{}, inQueues: map[*queues.Queue]*inQueue{},
		wants: newWants(), plan: plan{tokens: e.pace.tokens(now)},
	}
}

// run books all that is beyond recall, then looks again at what was granted, and only then serves those who wait.
func (p *pass) run() []*Action {
	if p.engine.simulation != nil {
		p.engine.simulation.next = time.Time{}
	}
	p.servePauses()
	p.countDepartures()
	var awaitingTopology, granted, partlyGranted, waiting []*tracked
	for _, t := range p.engine.inOrder {
		p.guarded(t, func() {
			p.bookRunning(t)
			// One that has quota may start on this pass, and no other would follow.
			p.anyRuns = p.anyRuns || t.object.Stage == workload.Running || t.object.Stage == workload.Reserved
			switch stage := t.stage(); {
			case stage == decide.Granted && p.subjectOf(t).AwaitsOnlyTopology():
				awaitingTopology = append(awaitingTopology, t)
			case stage == decide.Granted && !p.subjectOf(t).ReadyIsFinal():
				granted = append(granted, t)
			case stage == decide.PartlyGranted:
				partlyGranted = append(partlyGranted, t)
			case p.mayStart(t) || stage == decide.Leftover || stage == decide.Stranded:
				p.serveUnjudged(t)
			case stage != decide.Unasked || t.object.Stage == workload.Reserved && len(t.situation.Checks) == 0:
				waiting = append(waiting, t)
			}
		})
	}
	p.reconsider(awaitingTopology)
	p.reconsider(granted)
	p.reconsider(partlyGranted)
	for _, t := range waiting {
		p.guarded(t, func() { p.serve(t) })
	}
	for _, w := range p.notDue {
		p.guarded(w.tracked, func() { p.serveNotDue(w) })
	}
	p.planParks()
	p.planRetries()
	p.followShadowHolds()
	if p.engine.simulation != nil {
		p.followPauses()
	}
	// The pass outlives its plan, and should not keep a backlog's findings in memory.
	p.notDue, p.parkable, p.held, p.wants = nil, nil, nil, wants{}
	return p.plan.inOrder()
}

func (p *pass) serve(t *tracked) {
	switch stage := t.stage(); {
	case t.write.refused && t.write.busy(p.now):
		// A Workload that cannot be written to must not keep room from those that can.
	case stage == decide.Queued || stage == decide.Parked:
		p.serveWaiter(t)
	case stage == decide.Unasked:
		p.serveUnlisted(t)
	default:
		p.serveHolder(t)
	}
}

// subjectOf adds what other Workloads and our own writes tell of one.
func (p *pass) subjectOf(t *tracked) *subject {
	s := &subject{t, decide.Case{Situation: t.situation, Now: p.now}}
	s.Stage = t.stage()
	s.Memory = decide.Memory{Grant: t.grant(), Unconfirmed: t.write.grantSent != nil, Preemptor: p.engine.preemptors[t.object.UID]}
	if old := p.engine.byName[t.object.Replaces()]; old != nil {
		s.ScaleUp = t.object.MayTakeOverFrom(old.object)
	}
	return s
}

// ask completes a question about one assignment, and puts it to the gates.
func (p *pass) ask(s *subject, question judge.Subject) judge.Findings {
	question.Object, question.HeldSince = s.object, s.DeadlineFrom()
	question.Credit = append(p.creditOf(s.tracked), question.Credit...)
	findings := p.round.Judge(question)
	if s.Stage == decide.Granted {
		// Its start has been counted since the grant.
		return findings
	}
	return p.round.WithRampUp(findings, question)
}
