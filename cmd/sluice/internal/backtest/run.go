package backtest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sluice.dev/sluice/internal/replay"
	"sluice.dev/sluice/providers"
)

// run hands each past reading to the gate, as the controller would have.
func run(ctx context.Context, gate replay.Gate, span replay.Span, timeout time.Duration) (GateResult, error) {
	result := GateResult{
		Bound: gate.Describe(nil, nil).Bound, Since: span.Start, Until: span.At(span.Steps), StepSeconds: span.Step.Seconds(),
		columns: make([]column, min(plotWidth, span.Steps)),
	}
	var (
		view      providers.Reading
		worst     tally
		matches   = map[string]*tally{}
		unmatched = gate.Unmatched()
	)
	err := gate.History(ctx, span, timeout, func(step int, reading providers.Reading) {
		view = gate.Prepare(reading, span.At(step), view)
		description := gate.Describe(view, nil)
		if step == 0 || description.State != worst.state {
			result.Periods = append(result.Periods, Period{State: description.State.String(), Since: span.At(step)})
		}
		result.Periods[len(result.Periods)-1].Until = span.At(step + 1)
		worst.extend(description.State, step+1)
		result.columns[step*len(result.columns)/span.Steps].add(description)
		for id, state := range gate.Matches(view) {
			if matches[id] == nil {
				matches[id] = &tally{}
			}
			matches[id].extend(unmatched, step)
			matches[id].extend(state, step+1)
		}
	})
	result.Summary = worst.summary(span)
	for id, match := range matches {
		match.extend(unmatched, span.Steps)
		result.Matches = append(result.Matches, MatchResult{Match: gate.MatchName(id), Summary: match.summary(span)})
	}
	slices.SortFunc(result.Matches, func(a, b MatchResult) int {
		return cmp.Or(cmp.Compare(b.Closed, a.Closed), cmp.Compare(b.Unknown, a.Unknown), cmp.Compare(a.Match, b.Match))
	})
	return result, err
}

// A tally sums up a sequence of states without keeping it.
type tally struct {
	steps int
	in    [providers.Open + 1]int
	// state has held since the step began. known is the last state that was not Unknown.
	state, known       providers.State
	began              int
	flaps              int
	longest, longestAt int
}

// extend has the state hold until the tally covers so many steps.
func (t *tally) extend(state providers.State, steps int) {
	if steps == t.steps {
		return
	}
	if state != t.state {
		t.state, t.began = state, t.steps
	}
	if state != providers.Unknown {
		if t.known != providers.Unknown && t.known != state {
			t.flaps++
		}
		t.known = state
	}
	t.in[state] += steps - t.steps
	t.steps = steps
	if state == providers.Closed && steps-t.began > t.longest {
		t.longest, t.longestAt = steps-t.began, t.began
	}
}

func (t *tally) summary(span replay.Span) Summary {
	share := func(state providers.State) float64 { return float64(t.in[state]) / float64(span.Steps) }
	s := Summary{Open: share(providers.Open), Closed: share(providers.Closed), Unknown: share(providers.Unknown), Flaps: t.flaps}
	if t.longest > 0 {
		s.LongestClosure = &Period{State: providers.Closed.String(), Since: span.At(t.longestAt), Until: span.At(t.longestAt + t.longest)}
	}
	return s
}
