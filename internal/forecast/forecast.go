// Package forecast tells what a Workload would meet at its next reservation. It knows nothing of writes or pacing.
//
// An option is an assignment that Kueue could give the Workload, and its reach is how that quota could be had.
// The likely option is the one that Kueue would give it now. That is a guess, so a Workload counts as held only if it is
// held on every option. The one exception is a Workload that would evict a running job to get the likely one.
package forecast

import (
	"slices"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// An Outcome is what a Workload would meet. They are in order of how surely it would be held.
type Outcome int8

// The outcomes.
const (
	Passes Outcome = iota
	// Unsure might pass on another option, or waits only for rampUp or for a policy that does not park.
	Unsure
	// InDoubt cannot be judged just now. That parks nobody, and wakes nobody.
	InDoubt
	Held
)

// A Reach is how the quota for an option could be had. Kueue prefers the later ones.
type Reach int8

// The reaches.
const (
	NoQuota Reach = iota
	// OnceGivenBack is there once the held Workloads have given theirs back.
	OnceGivenBack
	ByPreempting
	Free
)

// A Forecast is about one Workload, at one moment.
type Forecast struct {
	Outcome Outcome
	// Option is the one that the findings are about. It is nil if there is nothing to judge.
	Option   *Option
	Reach    Reach
	Findings judge.Findings
	// Avoids is how the Workload should be steered.
	Avoids []workload.Exclusion
	// SteeredBy are the findings on the first option that it avoids.
	SteeredBy judge.Findings
	// Gamble is set if it passes only provided that Kueue does not give it its last admission again.
	Gamble bool
}

// A World answers questions about one Workload's options.
type World interface {
	Judge(*Option) judge.Findings
	Reach(*Option) Reach
}

// A Question is what a forecast is made from.
type Question struct {
	Workload *workload.Digest
	Choices  *Choices
	World    World
	Steering Steering
	// BacksOff is set if it was held on its last admission, and is kept from the next.
	BacksOff bool
	// GambleLost is set if it was woken on a gamble, and no job has started or ended near it since.
	GambleLost bool
	// CouldPreempt is set if it lacks some quota, and there is anyone whom it may evict.
	CouldPreempt bool

	judged    []judged
	steeredBy judge.Findings
}

type judged struct {
	option   *Option
	findings judge.Findings
}

// Of makes the forecast.
func Of(q *Question) Forecast {
	if q.Choices.Queue == nil && q.Choices.last == nil {
		return Forecast{Outcome: InDoubt, Avoids: q.Workload.Avoids}
	}
	avoids := q.avoids()
	open := q.Choices.Options
	if len(avoids) > 0 {
		open = slices.DeleteFunc(slices.Clone(open), func(o *Option) bool { return q.Choices.Excludes(avoids, o.Assignment) })
	}
	f := q.among(open)
	f.Avoids, f.SteeredBy = avoids, q.steeredBy
	return f
}

func (q *Question) among(open []*Option) Forecast {
	if len(open) == 0 {
		return Forecast{Outcome: Passes}
	}
	option, reach := q.likely(open)
	if option == nil {
		option, reach = q.awaited(open)
	}
	f := Forecast{Option: option, Reach: reach, Findings: q.judge(option)}
	f.Outcome = OutcomeOf(f.Findings)
	if f.Outcome > Unsure && reach != ByPreempting {
		f.Outcome = q.onEvery(open)
	}
	last := q.Choices.last
	if f.Outcome != Passes || !q.BacksOff || !slices.Contains(open, last) || !q.judge(last).GatesHold() {
		return f
	}
	if reach >= ByPreempting && !q.GambleLost {
		f.Gamble = true
		return f
	}
	// What Kueue gave it last time counts for more than the guess.
	f = Forecast{Outcome: Unsure, Option: last, Reach: q.World.Reach(last), Findings: q.judge(last)}
	if q.CouldPreempt {
		f.Outcome = OutcomeOf(f.Findings)
	}
	return f
}

// likely is the first option that fits or else the first that can preempt, of the largest size that has either.
func (q *Question) likely(open []*Option) (*Option, Reach) {
	var preempting *Option
	for _, option := range open {
		if preempting != nil && (option.size != preempting.size || q.Choices.Queue.PreemptsFirst) {
			break
		}
		switch reach := q.World.Reach(option); {
		case reach == Free:
			return option, Free
		case reach == ByPreempting && preempting == nil:
			preempting = option
		}
	}
	return preempting, ByPreempting
}

// awaited is for a Workload that gets no quota now. It is an option on which the gates pass it, if there is any.
func (q *Question) awaited(open []*Option) (*Option, Reach) {
	var passing *Option
	for _, option := range open {
		switch {
		case q.judge(option).GatesHold():
		case q.World.Reach(option) == OnceGivenBack:
			return option, OnceGivenBack
		case passing == nil:
			passing = option
		}
	}
	if passing == nil {
		passing = open[0]
	}
	return passing, NoQuota
}

// onEvery is how surely a Workload is held, given that it is on some option.
func (q *Question) onEvery(open []*Option) Outcome {
	outcome := Held
	for _, option := range open {
		outcome = min(outcome, OutcomeOf(q.judge(option)))
		if outcome <= Unsure {
			return Unsure
		}
	}
	return outcome
}

// judge asks the gates once for each option.
func (q *Question) judge(option *Option) judge.Findings {
	for _, known := range q.judged {
		if known.option == option {
			return known.findings
		}
	}
	findings := q.World.Judge(option)
	q.judged = append(q.judged, judged{option, findings})
	return findings
}

// OutcomeOf is the outcome on one option.
func OutcomeOf(findings judge.Findings) Outcome {
	outcome := Passes
	for f := range findings.Holding() {
		switch {
		case f.Cause == judge.RampUp || !f.Policy.Parks(f.Gate):
			outcome = max(outcome, Unsure)
		case f.InDoubt():
			outcome = max(outcome, InDoubt)
		default:
			return Held
		}
	}
	return outcome
}
