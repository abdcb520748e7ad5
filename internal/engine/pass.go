package engine

import (
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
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
	// quotaTaken and ends, the count of delays that end in each slot, are nil until they are needed.
	quotaTaken *quota
	ends       map[int64]int
	wanted     wants
	// passedOver are the queues in which Kueue has passed over a Workload that seemed to have quota.
	passedOver map[*workload.Queue]bool
	// parkable are queued, and would be held on any flavor.
	parkable []draft
	// parksDue are the cohorts with Workloads that are in the way, and not parked yet.
	parksDue map[string]bool

	planned [kinds][]*Action
	retries map[*policy.Policy][uses][]dueRetry
	budget  [rations]int
}

func newPass(e *Engine, now time.Time) *pass {
	return &pass{
		engine: e, now: now, round: judge.NewRound(e.round, maps.Values(e.checks), e.snapshotOf, e.meter.Book(), now), budget: e.pace.budget(now),
		bookedSlices: map[*tracked]bool{}, wanted: wants{}, passedOver: map[*workload.Queue]bool{}, parksDue: map[string]bool{},
		retries: map[*policy.Policy][uses][]dueRetry{},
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
			p.act(t, s, nil)
		case s.stage != unasked:
			waiting = append(waiting, t)
		}
	}
	p.reconsider(whole)
	p.reconsider(partial)
	p.serveAll(waiting)
	p.planParks()
	p.planRetries()
	return slices.Concat(p.planned[:]...)
}

// reconsider judges Workloads that have a Ready. Those that lose it are booked last, so that only the excess does.
func (p *pass) reconsider(list []*tracked) {
	var takenBack []*tracked
	for _, t := range list {
		s := p.engine.situationOf(t)
		findings := p.judge(t, &s)
		if p.act(t, s, findings) == TakeBack {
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
	lines := [turns][]*tracked{inLine: waiting}
	for now := range turns {
		for _, t := range lines[now] {
			switch {
			case t.write.refused && t.write.busy(p.now):
				// A Workload that cannot be written to must not keep room from those that can.
			case t.situation.stage != queued && t.situation.stage != parked:
				p.serveReserved(t)
			default:
				if later := p.serveQueued(t, now); later != now {
					lines[later] = append(lines[later], t)
				}
			}
		}
	}
}

func (p *pass) serveReserved(t *tracked) {
	s := p.engine.situationOf(t)
	if s.stage == retrying {
		s.policies = p.stillAsked(t, s.policies)
	}
	findings := p.judge(t, &s)
	s.mayMove = findings.HoldBy(steers) && p.mayMove(t, &s)
	if p.act(t, s, findings); findings.Hold() {
		p.round.KeepPlace(findings)
		p.round.CountWaiting(findings, t.view, s.heldSince, workload.Held)
	} else {
		p.bookGranted(t, findings.Claims())
	}
}

// stillAsked leaves out the policies whose checks have left the queue. Kueue removes their entries only after a delay.
func (p *pass) stillAsked(t *tracked, policies []*policy.Policy) []*policy.Policy {
	pr := p.engine.prospectsOf(t)
	if pr.last == nil {
		return policies
	}
	return slices.DeleteFunc(slices.Clone(policies), func(pol *policy.Policy) bool { return !slices.Contains(pr.last.policies, pol) })
}

func (p *pass) judge(t *tracked, s *situation) judge.Findings {
	view := p.engine.viewOf(t)
	subject := p.subjectOf(t, s)
	subject.View, subject.Fault, subject.Policies = view, t.viewFault, s.policies
	findings := p.round.Judge(subject)
	if s.stage == granted {
		// Its start has been counted since the grant.
		return findings
	}
	return p.round.WithRampUp(findings, subject)
}

// subjectOf leaves out what depends on the assignment.
func (p *pass) subjectOf(t *tracked, s *situation) judge.Subject {
	return judge.Subject{UID: t.object.UID, Job: t.object.Job, Credit: p.creditOf(t), HeldSince: s.heldSince}
}

// act plans what a Workload is due, and returns what that is.
func (p *pass) act(t *tracked, s situation, findings judge.Findings) Kind {
	in := intentOf(&s, findings, p.now)
	p.plan(draft{pass: p, tracked: t, situation: s, findings: findings}, in)
	return in.kind
}

// plan queues the write for an intent, unless it would say nothing new, or has to wait for its turn.
func (p *pass) plan(d draft, in intent) {
	if in.kind == nothing || d.tracked.write.busy(p.now) {
		return
	}
	if in.kind == Retry {
		if p.enterRetry(d, in) {
			return
		}
		in = intent{kind: Hold}
	}
	if in.kind == Hold && d.hasReason() {
		if d.reasonsAreCurrent() {
			return
		}
		in.kind = Reword
	}
	p.queue(d, in, rationOf(in.kind))
}

func (p *pass) queue(d draft, in intent, charged ration) {
	if p.budget[charged] > 0 && len(p.planned[in.kind]) < maxPlanned {
		action := d.action(in)
		action.ration, p.planned[in.kind] = charged, append(p.planned[in.kind], action)
		p.budget[charged]--
	}
}
