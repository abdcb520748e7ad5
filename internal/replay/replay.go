// Package replay is what a gate offers so that it can be run over the past.
package replay

import (
	"context"
	"iter"
	"time"

	"sluice.dev/sluice/providers"
)

// A Span is Steps moments, Step apart, of which the first is Start.
type Span struct {
	Start time.Time
	Step  time.Duration
	Steps int
}

// At returns the moment of a step.
func (s Span) At(step int) time.Time { return s.Start.Add(time.Duration(step) * s.Step) }

// A Gate has a backend that keeps history, and verdicts that need no ledger.
type Gate interface {
	providers.Preparer
	providers.Describer
	// History gives visit what Read would have returned at each step, in order. The timeout is for each request.
	History(ctx context.Context, span Span, timeout time.Duration, visit func(step int, reading providers.Reading)) error
	// Matches yields the state of each match in a prepared reading, under an ID that is the same in every reading.
	Matches(view providers.Reading) iter.Seq2[string, providers.State]
	// Unmatched is the state of a match that a reading lacks.
	Unmatched() providers.State
	// MatchName words an ID.
	MatchName(id string) string
}
