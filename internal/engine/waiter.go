package engine

import (
	"slices"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
)

// A waiter is a Workload with its forecast. It is also the world in which that is made.
type waiter struct {
	*subject
	pass     *pass
	choices  *forecast.Choices
	forecast forecast.Forecast
	// couldPreempt is set if it lacks some quota, and there is anyone whom it may evict.
	couldPreempt bool
	// preempting is set if Kueue has shown that it will. It is then judged as if the claims that are ending had ended.
	preempting bool
	ending     []ledger.Claim
	outOfTurn  bool
}

func (p *pass) waiterOf(s *subject) *waiter {
	w := &waiter{subject: s, pass: p, choices: p.engine.choicesOf(s.tracked)}
	question := forecast.Question{
		Workload: s.object, Choices: w.choices, World: w, Steering: w.steering(),
		BacksOff: s.Stage == decide.Parked && s.object.Attempts() > 0,
	}
	if queue := w.choices.Queue; queue != nil {
		lacksQuota := func(o *forecast.Option) bool { return !w.fitsNow(o) }
		w.couldPreempt = p.quota().holders.HasVictimFor(queue, s.object.Turn) && slices.ContainsFunc(w.choices.Options, lacksQuota)
		w.preempting = w.isPreempting()
		if w.preempting {
			w.couldPreempt, w.ending = true, p.claimsOfVictims(w)
		}
		question.CouldPreempt, question.GambleLost = w.couldPreempt, p.engine.runs[queue.Cohort] < s.gambledBefore
	}
	w.forecast = forecast.Of(&question)
	return w
}

func (w *waiter) steering() forecast.Steering {
	switch {
	case w.object.Copy || w.Now.Before(w.uneditedUntil):
		return forecast.Frozen
	case w.MayBeRunning() || w.object.Refusal == workload.Unschedulable || w.Now.Before(w.unsteeredUntil):
		return forecast.Undone
	default:
		return forecast.AsNeeded
	}
}

// Judge goes by what has been granted, and by no guess.
func (w *waiter) Judge(option *forecast.Option) judge.Findings { return w.judgeBehind(nil, option) }

func (w *waiter) judgeBehind(line *judge.Line, option *forecast.Option) judge.Findings {
	if len(option.Policies) == 0 {
		return nil
	}
	if option.View == nil {
		option.View, option.Fault = w.pass.engine.view(w.object, option.Assignment)
	}
	findings := w.pass.ask(w.subject, judge.Subject{View: option.View, Fault: option.Fault, Policies: option.Policies, Credit: w.ending, Behind: line})
	if len(w.ending) > 0 {
		findings.DoubtBy(w.ending)
	}
	return findings
}

// Reach counts the quota that those ahead are due as taken.
func (w *waiter) Reach(option *forecast.Option) forecast.Reach {
	queue := w.choices.Queue
	if queue == nil {
		return forecast.NoQuota
	}
	switch q := w.pass.quota(); {
	case q.expected.Fits(queue, option.Uses):
		return forecast.Free
	case w.couldPreempt && !w.fitsNow(option) && q.holders.FitsByPreempting(queue, w.object.Turn, option.Uses):
		return forecast.ByPreempting
	case q.lasting.Fits(queue, option.Uses):
		return forecast.OnceGivenBack
	default:
		return forecast.NoQuota
	}
}

func (w *waiter) fitsNow(option *forecast.Option) bool {
	return w.choices.Queue != nil && w.pass.quota().holders.Fits(w.choices.Queue, option.Uses)
}

// firstThatFits is the option that Kueue would give it this very moment, or nil.
func (w *waiter) firstThatFits() *forecast.Option {
	for _, option := range w.choices.Options {
		if w.fitsNow(option) && !w.choices.Excludes(w.forecast.Avoids, option.Assignment) {
			return option
		}
	}
	return nil
}

// asksForQuota is false of a Workload that someone else keeps out of its queue.
func (w *waiter) asksForQuota() bool { return !w.SetAside() && !w.MayBeRunning() }

// schedulable is false of a Workload that keeps no room and no place, as it may never get quota.
func (w *waiter) schedulable() bool { return w.mayGetQuota() && w.object.Refusal != workload.NoNodes }

func (w *waiter) mayGetQuota() bool {
	queueTakesIt := w.choices.Queue != nil && !w.choices.Stopped && !w.choices.FitsNowhere
	return queueTakesIt && w.asksForQuota() && w.forecast.Option != nil && w.object.Refusal != workload.Unschedulable
}

// standBehind judges a Workload that would pass once more, counting the room that a line keeps.
func (w *waiter) standBehind(line *judge.Line) {
	if line.Empty() || w.forecast.Option == nil {
		return
	}
	if findings := w.judgeBehind(line, w.forecast.Option); findings.Hold() {
		w.holdBy(findings)
	}
}

func (w *waiter) holdBy(findings judge.Findings) {
	w.Findings, w.Waiter.Outcome, w.OnlyInLine = findings, forecast.OutcomeOf(findings), true
}
