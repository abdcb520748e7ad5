// Package replay is what a gate offers so that it can be run over the past.
package replay

import (
	"context"
	"iter"
	"slices"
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

// usualSteps has room for a week at the default ttl.
const usualSteps = 50_000

// SpanOf takes steps of a gate's ttl, or longer ones where there would be too many.
func SpanOf(since, until time.Time, ttl time.Duration) Span {
	length := until.Sub(since)
	step := max(time.Second, min(ttl, length).Truncate(time.Second))
	return SpanBy(since, until, step*((length-1)/step/usualSteps+1))
}

// SpanBy starts at a multiple of the step, as caching query frontends would move it there anyway.
func SpanBy(since, until time.Time, step time.Duration) Span {
	seconds := int64(step / time.Second)
	return Span{Start: time.Unix(since.Unix()/seconds*seconds, 0).UTC(), Step: step, Steps: int((until.Sub(since)-1)/step) + 1}
}

// Collecting returns a registry that notes, as policy/gate, each gate it builds that can be replayed.
func Collecting(registry providers.Registry, built map[string]Gate) providers.Registry {
	registry.Builtin = slices.Clone(registry.Builtin)
	for i, original := range registry.Builtin {
		registry.Builtin[i].New = func(config providers.Config) (providers.Gate, error) {
			gate, err := original.New(config)
			if replayable, ok := gate.(Gate); ok {
				built[config.Policy+"/"+config.Spec.Name] = replayable
			}
			return gate, err
		}
	}
	return registry
}

// A Gate has a backend that keeps history, and verdicts that need no ledger.
type Gate interface {
	providers.Preparer
	providers.Describer
	providers.Pauser
	// History gives visit what Read would have returned at each step, in order. The timeout is for each request.
	History(ctx context.Context, span Span, timeout time.Duration, visit func(step int, reading providers.Reading)) error
	// Matches yields the state of each match in a prepared reading, under an ID that is the same in every reading.
	Matches(view providers.Reading) iter.Seq2[string, providers.State]
	// Unmatched is the state of a match that a reading lacks.
	Unmatched() providers.State
	// MatchName words an ID.
	MatchName(id string) string
}
