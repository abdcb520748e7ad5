package simulate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/replay"
	"sluice.dev/sluice/providers"
)

// afterLast is how far past the last submission a threshold's history is read, for the jobs that still wait then.
const afterLast = 7 * 24 * time.Hour

// A history is a threshold's readings, of which it keeps those that changed a verdict.
type history struct {
	changes []change
	until   time.Time
}

type change struct {
	at   time.Time
	view providers.Reading
}

type histories map[*policy.Gate]*history

func (s *Site) histories(ctx context.Context, first, last time.Time) (histories, error) {
	all := histories{}
	for _, name := range slices.Sorted(maps.Keys(s.checks)) {
		for _, gate := range s.checks[name].Gates {
			request, reads := gate.Request()
			if !reads || all[gate] != nil {
				continue
			}
			if last.After(time.Now()) {
				return nil, fmt.Errorf("gate %s needs Prometheus's history, and the trace ends in the future; give --start, or --skip %s", gate.ID, gate.Name)
			}
			until := last.Add(min(afterLast, time.Since(last)))
			h, err := historyOf(ctx, s.replayable[gate.ID], replay.SpanOf(first, until.Add(time.Second), request.TTL), request.Timeout)
			if err != nil {
				return nil, Failure{fmt.Errorf("gate %s: %w", gate.ID, err)}
			}
			all[gate] = h
		}
	}
	return all, nil
}

// A Failure is a backend's, and not the fault of the input.
type Failure struct{ error }

func historyOf(ctx context.Context, gate replay.Gate, span replay.Span, timeout time.Duration) (*history, error) {
	h := &history{until: span.At(span.Steps)}
	var view providers.Reading
	var before string
	err := gate.History(ctx, span, timeout, func(step int, reading providers.Reading) {
		view = gate.Prepare(reading, span.At(step), view)
		verdicts := verdictsOf(gate, view)
		if verdicts != before {
			h.changes, before = append(h.changes, change{span.At(step), view}), verdicts
		}
	})
	return h, err
}

// verdictsOf is the same for two readings that hold and pause the same jobs.
func verdictsOf(gate replay.Gate, view providers.Reading) string {
	parts := []string{gate.Describe(view, nil).State.String()}
	for id, state := range gate.Matches(view) {
		parts = append(parts, id, state.String())
	}
	for _, excess := range gate.Excesses(view) {
		parts = append(parts, excess.Part)
	}
	return strings.Join(parts, "\x00")
}

// after is the index of the first change after a time.
func (h *history) after(now time.Time) int {
	return sort.Search(len(h.changes), func(i int) bool { return h.changes[i].at.After(now) })
}

// snapshotAt is always fresh. Past the end of the history, the last reading stands.
func (all histories) snapshotAt(gate *policy.Gate, now time.Time) readings.Snapshot {
	h := all[gate]
	if h == nil {
		return readings.Snapshot{}
	}
	return readings.Snapshot{Reading: h.changes[max(0, h.after(now)-1)].view, ReadAt: now, Expires: now.Add(time.Hour)}
}

// nextChange is zero if there is none.
func (all histories) nextChange(now time.Time) (next time.Time) {
	for _, h := range all {
		if at := h.after(now); at < len(h.changes) {
			next = sooner(next, h.changes[at].at)
		}
	}
	return next
}

// sooner ignores a time that is zero.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
