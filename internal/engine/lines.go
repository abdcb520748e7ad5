package engine

import (
	"slices"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// mostShapes bounds the kinds of job that are woken for one queue to wait for its quota, and again those that Kueue has
// not answered. Otherwise room for one job would wake a whole backlog, only to have it parked again.
const mostShapes = 32

// serveNotDue is for a waiter that would pass, and that no quota seems to be coming to. It keeps room only from its
// likes. That is no guess, since Kueue takes those in order.
func (p *pass) serveNotDue(w *waiter) {
	if w.Stage == decide.Parked {
		w.standBehind(p.kept)
	}
	if !w.OnlyInLine && w.asksForQuota() && w.takesRoom() {
		p.standInLine(w)
	}
	if w.OnlyInLine {
		p.finishHeld(w)
	} else {
		p.finishPassing(w)
	}
}

func (p *pass) standInLine(w *waiter) {
	line, shapes := p.lines[w.likes], p.shapesLike(w)
	switch {
	case line != nil:
		w.standBehind(line)
		if !w.OnlyInLine {
			p.joinLine(w)
		}
	case shapes == nil:
		p.joinLine(w)
	case *shapes < mostShapes:
		*shapes++
		p.joinLine(w)
	case w.Stage == decide.Parked:
		w.holdBy(judge.InLineUnder(w.forecast.Option.Policies[0]))
	}
}

// shapesLike returns the count that a new line for this waiter adds to. There is none once Kueue has refused a Workload
// that seems to fit, so that any number of those cannot keep the next from its try.
func (p *pass) shapesLike(w *waiter) *int {
	counts := p.inQueue(w.choices.Queue)
	switch {
	case w.choices.Stopped || w.firstThatFits() == nil:
		return &counts.waitingShapes
	case w.Stage == decide.Parked || w.object.Refusal == workload.NotTried:
		return &counts.unansweredShapes
	default:
		return nil
	}
}

func (p *pass) joinLine(w *waiter) {
	if p.lines[w.likes] == nil {
		p.lines[w.likes] = p.round.NewLine()
	}
	p.lines[w.likes].KeepRoom(w.Findings)
	p.lines[w.likes].KeepStart(w.forecast.Option.Policies)
}

// takesRoom reports whether letting the Workload through could hold another.
func (w *waiter) takesRoom() bool {
	rampsUp := func(p *policy.Policy) bool { return p.RampUpWorkloads > 0 }
	return w.forecast.Option != nil && (w.Findings.ClaimAny() || slices.ContainsFunc(w.forecast.Option.Policies, rampsUp))
}
