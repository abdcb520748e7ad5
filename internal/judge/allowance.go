package judge

import (
	"cmp"
	"time"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

const (
	// timePerPass is what one gate may take of a pass. The gates that needed more in the last one share as much.
	timePerPass = 200 * time.Millisecond
	// slowAfter lets a gate catch up over a few passes, as it must with a large backlog after a restart or an edit.
	slowAfter = 5 * time.Second
	// slowFor keeps a gate that is on the edge from changing its messages back and forth.
	slowFor = time.Minute
)

var (
	notReached = outcome(NoAnswerYet, providers.Unknown, "the gate has not come to this Workload yet")
	tooSlow    = outcome(GateFailed, providers.Unknown, policy.TooSlow)
)

// A Stopwatch tells how much time has gone by since some moment.
type Stopwatch func() time.Duration

// NewStopwatch reads the monotonic clock alone, which costs half as much as time.Now.
func NewStopwatch() Stopwatch {
	began := time.Now()
	return func() time.Duration { return time.Since(began) }
}

func (s Stopwatch) read() time.Duration {
	if s == nil {
		return 0
	}
	return s()
}

// An allowance is a gate's time in one pass. Once it is used up the gate is not asked, so that it cannot stall the others.
type allowance struct {
	left time.Duration
	// overran is set once a Workload was left out.
	overran bool
	// slow is set while the gate's Workloads are told so.
	slow                        bool
	overrunningSince, slowUntil time.Time
}

func (r *Round) charge(g *gateRound, began time.Duration) {
	g.allowance.left -= r.Stopwatch.read() - began
}

func (a *allowance) usedUp() bool { return a.left <= 0 }

func (a *allowance) refuse() *Outcome {
	a.overran = true
	if a.slow {
		return tooSlow
	}
	return notReached
}

// nextAllowances gives each gate's allowance for the round after this one, which may be nil.
func (r *Round) nextAllowances(now time.Time) func(*policy.Gate) allowance {
	last, overrunning := map[*policy.Gate]allowance{}, 0
	for g := range r.gates {
		last[g.Gate] = g.allowance
		if g.allowance.overran {
			overrunning++
		}
	}
	return func(gate *policy.Gate) allowance {
		next := allowance{left: timePerPass, slowUntil: last[gate].slowUntil}
		if last[gate].overran {
			next.left, next.overrunningSince = timePerPass/time.Duration(overrunning), cmp.Or(last[gate].overrunningSince, r.Now)
			if now.Sub(next.overrunningSince) >= slowAfter {
				next.slowUntil = now.Add(slowFor)
			}
		}
		next.slow = now.Before(next.slowUntil)
		return next
	}
}

func (r *Round) gates(yield func(*gateRound) bool) {
	if r == nil {
		return
	}
	for _, p := range r.policies {
		for _, g := range p.gates {
			if !yield(g) {
				return
			}
		}
	}
}
