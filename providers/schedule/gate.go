// Package schedule is the schedule gate: Open at certain wall-clock times.
//
// A window is an entry of `open`, and a closure one of `closed`. An opening is a stretch of time that is in a window and
// in no closure. A chance is an opening as a job sees it, with the time by which that job must have ended.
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
	// calendar holds jobs, and sure pauses them. They differ only if there are doubts.
	calendar, sure         *calendar
	doubts                 []string
	mustFinish, withinOpen bool
	// assume is 0 if a job with no run time is held.
	assume time.Duration
}

func newGate(config providers.Config) (providers.Gate, error) {
	spec := config.Spec.Schedule
	zone, err := wallclock.Zone(spec.TimeZone)
	if err != nil {
		return nil, fmt.Errorf("timeZone: %w", err)
	}
	windows, err := newWindows(spec.Open)
	if err != nil {
		return nil, err
	}
	closed, err := newClosures(spec.Closed, zone)
	if err != nil {
		return nil, err
	}
	g := &gate{
		calendar: &calendar{zone: zone, windows: windows, recurring: closed.recurring, single: closed.widest},
		sure:     &calendar{zone: zone, windows: windows, recurring: closed.recurring, single: closed.surest},
		doubts:   closed.doubts,
	}
	if spec.MustFinish == nil {
		return g, nil
	}
	g.mustFinish, g.withinOpen = true, spec.MustFinish.WithinOpen
	g.assume, err = spec.MustFinish.Assume.Or(0)
	if err != nil {
		return nil, fmt.Errorf("mustFinish.assume: %w", err)
	}
	return g, nil
}

func (g *gate) Doubts() []string { return g.doubts }

// Key is empty: all that the gate needs is the time.
func (*gate) Key() string { return "" }

func (*gate) Read(context.Context) (providers.Reading, error) { return nil, nil }

func (g *gate) At(now time.Time) providers.Reading { return momentOf(g.calendar, now, g.withinOpen) }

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
	verdict := m.verdict(run)
	if verdict.Own && workload.MaxRun == 0 {
		verdict.Message = maxrun.Assumed(verdict.Message, run)
	}
	return verdict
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
