package engine

import (
	"cmp"
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

// inQueue is what a pass has met so far among one queue's waiters.
type inQueue struct {
	// blocked is set under StrictFIFO once one of them gets no quota, so that none behind it does.
	blocked bool
	// waking is set once a parked one would pass.
	waking bool
	// waitingShapes and unansweredShapes count the lines that were begun.
	waitingShapes, unansweredShapes int
}

func (p *pass) inQueue(queue *queues.Queue) *inQueue {
	if p.inQueues[queue] == nil {
		p.inQueues[queue] = &inQueue{}
	}
	return p.inQueues[queue]
}

// serveWaiter judges a Workload without quota, and keeps its place or its room. That grants nothing: it is judged afresh
// once it has quota.
func (p *pass) serveWaiter(t *tracked) {
	if p.isOfNoConcern(t) {
		return
	}
	w := p.waiterOf(p.subjectOf(t))
	w.Expect(w.choices.Checks, p.engine.checks)
	w.Findings = w.forecast.Findings
	w.Waiter = decide.Waiter{Outcome: w.forecast.Outcome, Avoids: w.forecast.Avoids, SizeGuessed: w.choices.Guessed, CouldPreempt: w.couldPreempt}
	p.noteGating(w)
	if w.forecast.Outcome != forecast.Passes {
		t.due = due{}
		if w.schedulable() {
			p.round.KeepPlace(w.Findings)
		}
		p.finishHeld(w)
		return
	}
	p.followDue(w)
	w.outOfTurn = p.isOutOfTurn(w)
	if !p.isDue(w) {
		p.block(w)
		p.notDue = append(p.notDue, w)
		return
	}
	w.standBehind(p.kept)
	if w.OnlyInLine {
		p.kept.KeepPlace(w.Findings)
		p.finishHeld(w)
		return
	}
	p.keepRoom(w)
	p.finishPassing(w)
}

// noteGating counts a queued Workload as waiting if gates would hold it, though it has met none yet.
func (p *pass) noteGating(w *waiter) {
	if len(w.forecast.Avoids) > 0 {
		w.Waiter.SteeredBy = w.forecast.SteeredBy
	}
	onEveryOption := w.forecast.Outcome >= forecast.InDoubt || len(w.choices.Options) == 1
	answered := w.Findings.HoldBy(func(f *judge.Finding) bool { return !f.Unanswered() })
	w.Waiter.Waits = w.Stage == decide.Queued && onEveryOption && answered && w.asksForQuota()
	if !w.Waiter.Waits && w.Waiter.SteeredBy == nil {
		w.gatedSince = time.Time{}
		return
	}
	if w.gatedSince.IsZero() && w.object.Decision != nil {
		w.gatedSince = w.object.Decision.QueuedSince
	}
	w.gatedSince = cmp.Or(w.gatedSince, p.now.Truncate(time.Second))
	w.Waiter.GatedSince = w.gatedSince
	if w.Waiter.Waits {
		p.round.CountWaiting(w.Findings, w.forecast.Option.View, cmp.Or(w.HeldSince, w.gatedSince), workload.QueuedBehind)
	}
}

// isOfNoConcern is true of a queued Workload that shares no quota with any that Sluice can hold.
func (p *pass) isOfNoConcern(t *tracked) bool {
	if t.situation.Stage != decide.Queued || len(t.object.Avoids) > 0 || t.object.AsksToPreempt || t.object.Wait().OnlyQueued {
		return false
	}
	queue, _ := p.engine.queues.Of(t.object)
	return queue == nil || !p.engine.enforced[queue.Cohort]
}

// isOutOfTurn reports whether Kueue would give a waiter something else now than once those ahead of it have been served.
func (p *pass) isOutOfTurn(w *waiter) bool {
	queue, first := w.choices.Queue, w.firstThatFits()
	if first == nil {
		return w.forecast.Reach == forecast.ByPreempting && p.quota().unsettled[queue.Cohort]
	}
	return p.inQueue(queue).blocked || !p.quota().expected.Fits(queue, first.Uses)
}

func (p *pass) block(w *waiter) {
	if queue := w.choices.Queue; queue != nil && queue.Strict && w.asksForQuota() && !w.choices.Stopped {
		p.inQueue(queue).blocked = true
	}
}

// keepRoom is for a waiter that is due quota.
func (p *pass) keepRoom(w *waiter) {
	option := w.forecast.Option
	p.kept.KeepRoom(w.Findings)
	if w.takesRoom() {
		p.joinLine(w)
	}
	if !w.due.since.IsZero() {
		p.quota().unsettled[w.choices.Queue.Cohort] = true
	}
	if w.forecast.Reach != forecast.Free {
		p.block(w)
		return
	}
	// Those who wait for a start never give their quota back, so one who needs that quota must not take the start.
	p.kept.KeepStart(option.Policies)
	p.quota().expect(w.choices.Queue, option.Uses)
}

func (p *pass) finishHeld(w *waiter) {
	if w.Stage == decide.Queued && w.Waiter.Outcome == forecast.Held {
		p.parkable = append(p.parkable, w)
		return
	}
	if w.Stage == decide.Parked && w.forecast.Option != nil {
		p.round.CountWaiting(w.Findings, w.forecast.Option.View, w.HeldSince, w.object.Wait().As)
	}
	p.planFor(w.subject)
}

func (p *pass) finishPassing(w *waiter) {
	queue := w.choices.Queue
	if w.mayGetQuota() {
		p.noteWants(w)
	}
	if w.Stage == decide.Parked && queue != nil {
		// Under StrictFIFO, Kueue keeps the order of all who are awake. Elsewhere it takes a second to look at them again.
		w.Waiter.WouldOvertake = w.outOfTurn && (!queue.Strict || p.inQueue(queue).waking)
		p.inQueue(queue).waking = true
	}
	intent := p.planFor(w.subject)
	if intent == decide.Wake && w.forecast.Gamble {
		p.plan.markGamble(w.tracked, p.engine.runs[queue.Cohort]+1)
	}
}

// planParks comes when it is known who waits for which quota.
func (p *pass) planParks() {
	for _, w := range p.parkable {
		p.guarded(w.tracked, func() {
			w.Waiter.InTheWay = p.wants.isInTheWay(w) || p.isBehindPaused(w.tracked, w.choices.Queue)
			intent := p.planFor(w.subject)
			if intent == decide.Park && w.Waiter.InTheWay {
				p.wants.parksDue[w.choices.Queue.Cohort] = true
			}
		})
	}
}
