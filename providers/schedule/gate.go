// Package schedule is the schedule gate: Open at certain wall-clock times.
package schedule

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"sluice.dev/sluice/internal/wallclock"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/internal/maxrun"
)

// Type builds schedule gates.
func Type() providers.Type {
	// A schedule is seldom about to open, so a held job has no reason to keep its quota.
	return providers.Type{Name: "schedule", New: newGate, DefaultHold: "0s"}
}

type gate struct {
	zone       *time.Location
	week       *week
	closures   []closure
	mustFinish bool
	// assume is 0 if a job with no run time is held.
	assume time.Duration
}

func newGate(config providers.Config) (_ providers.Gate, err error) {
	spec, g := config.Spec.Schedule, &gate{}
	if g.zone, err = wallclock.Zone(spec.TimeZone); err != nil {
		return nil, fmt.Errorf("timeZone: %w", err)
	}
	if g.week, err = newWeek(spec.Open); err != nil {
		return nil, err
	}
	if g.closures, err = newClosures(spec.Closed, g.zone); err != nil {
		return nil, err
	}
	if spec.MustFinish != nil {
		g.mustFinish = true
		if g.assume, err = spec.MustFinish.Assume.Or(0); err != nil {
			return nil, fmt.Errorf("mustFinish.assume: %w", err)
		}
	}
	return g, nil
}

// Key is empty: all that the gate needs is the time.
func (*gate) Key() string { return "" }

func (*gate) Read(context.Context) (providers.Reading, error) { return nil, nil }

// A moment is the schedule as seen from one time.
type moment struct {
	now time.Time
	// within is the closure that it is in, if any.
	within *closure
	// chances has the first opening before each closure to come that has one, and ends with one after them all.
	chances []chance
}

type chance struct {
	opens time.Time
	// before is nil for the last.
	before *closure
}

func (g *gate) At(now time.Time) providers.Reading {
	m := &moment{now: now.In(g.zone)}
	opens := g.week.opens(m.now)
	for i := range g.closures {
		c := &g.closures[i]
		if !now.Before(c.from) && now.Before(c.to) {
			m.within = c
		}
		if opens.Before(c.from) {
			m.chances = append(m.chances, chance{opens, c})
		}
		if opens.Before(c.to) {
			opens = g.week.opens(c.to)
		}
	}
	m.chances = append(m.chances, chance{opens: opens})
	return m
}

func (g *gate) Judge(reading providers.Reading, workload *providers.Workload, _ providers.Ledger) providers.Verdict {
	m, ok := reading.(*moment)
	if !ok {
		return providers.Verdict{}
	}
	if !g.mustFinish {
		return m.verdict(0)
	}
	run := cmp.Or(workload.MaxRun, g.assume)
	if run == 0 {
		// Even with no closure to come: the job could still run when one is added.
		return maxrun.Missing()
	}
	return m.verdict(run)
}

// verdict is on a job that must run so long before a closure.
func (m *moment) verdict(run time.Duration) providers.Verdict {
	chances := m.chances
	for chances[0].before != nil && chances[0].before.from.Sub(chances[0].opens) < run {
		chances = chances[1:]
	}
	opens := chances[0].opens
	switch {
	case opens.Equal(m.now):
		return providers.Verdict{State: providers.Open, Reason: "InWindow", Message: (*open)(m)}
	case m.chances[0].opens.Equal(m.now):
		return providers.Verdict{State: providers.Closed, Reason: "WouldOverrun", Own: true, OpensAt: opens, Message: &overrun{m, run, opens}}
	case m.within != nil:
		return providers.Verdict{State: providers.Closed, Reason: "InClosure", OpensAt: opens, Message: &closed{m, opens}}
	default:
		return providers.Verdict{State: providers.Closed, Reason: "OutsideWindow", OpensAt: opens, Message: &closed{m, opens}}
	}
}

// Describe is of a job that takes no time.
func (*gate) Describe(reading providers.Reading, _ providers.Ledger) providers.Description {
	m, ok := reading.(*moment)
	if !ok {
		return providers.Description{}
	}
	verdict := m.verdict(0)
	return providers.Description{State: verdict.State, Message: verdict.Message.String()}
}
