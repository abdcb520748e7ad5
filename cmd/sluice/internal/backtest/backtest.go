// Package backtest runs threshold gates, with their own code, over their backend's history.
package backtest

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/replay"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

const mostSteps = 1_000_000

// Options are the command's flags.
type Options struct {
	Registry     providers.Registry
	Namespace    string
	Since, Until time.Time
	// Step is 0 to go by each gate's ttl.
	Step time.Duration
	// Gates is empty for all.
	Gates []string
}

// Run replays the gates in the documents. The problems are those met in reading them.
func Run(ctx context.Context, documents []manifest.Document, problems []manifest.Problem, options Options) *Result {
	bundle := manifest.Load(ctx, documents)
	built := map[string]replay.Gate{}
	set := bundle.Compile(replay.Collecting(options.Registry, built), options.Namespace)
	result := &Result{Problems: append(problems, bundle.Problems...)}
	if len(result.Problems) > 0 {
		return result
	}
	if err := options.check(built); err != nil {
		return &Result{Problems: []manifest.Problem{{Message: err.Error()}}}
	}
	for _, object := range bundle.Policies {
		for i, spec := range object.Spec.Gates {
			if len(options.Gates) > 0 && !slices.Contains(options.Gates, spec.Name) {
				continue
			}
			gate := built[object.Name+"/"+spec.Name]
			if result.Notes = append(result.Notes, caveats(object.Name, spec, gate != nil)...); gate == nil {
				continue
			}
			request, _ := set.Policies[object.Name].Gates[i].Request()
			replayed, err := run(ctx, gate, options.span(request.TTL), request.Timeout)
			if failure, ok := errors.AsType[*providers.ReadError](err); ok && failure.Misconfigured {
				result.Problems = append(result.Problems, bundle.PolicyProblem(object.Name, fmt.Errorf("spec.gates[%d] (%s): %w", i, spec.Name, err)))
				continue
			} else if err != nil {
				result.Failures = append(result.Failures, Failure{Policy: object.Name, Gate: spec.Name, Message: err.Error()})
				continue
			}
			replayed.Policy, replayed.Name, replayed.Threshold = object.Name, spec.Name, *spec.PromQL.Threshold
			result.Gates = append(result.Gates, replayed)
		}
	}
	return result
}

func (o Options) check(built map[string]replay.Gate) error {
	names := map[string]bool{}
	for id := range built {
		names[path.Base(id)] = true
	}
	switch unknown := slices.IndexFunc(o.Gates, func(name string) bool { return !names[name] }); {
	case len(built) == 0:
		return errors.New("the files have no GatePolicy with a threshold gate")
	case unknown >= 0:
		return fmt.Errorf("--gate: the files have no threshold gate %q", o.Gates[unknown])
	case !o.Since.Before(o.Until):
		return errors.New("--since: must be before --until")
	case o.Since.Unix() < 0:
		return errors.New("--since: must not be before 1970")
	case o.Until.After(time.Now()):
		return errors.New("--until: must not be in the future")
	case o.Step > o.Until.Sub(o.Since):
		return errors.New("--step: is longer than the time from --since to --until")
	case o.Step > 0 && o.Until.Sub(o.Since)/o.Step > mostSteps:
		return errors.New("--step: gives more than 1,000,000 readings; lengthen it, or replay less")
	default:
		return nil
	}
}

func (o Options) span(ttl time.Duration) replay.Span {
	if o.Step == 0 {
		return replay.SpanOf(o.Since, o.Until, ttl)
	}
	return replay.SpanBy(o.Since, o.Until, o.Step)
}

// caveats tells what of a gate the replay leaves out.
func caveats(policy string, spec v1alpha1.Gate, replayed bool) (notes []string) {
	name := policy + "/" + spec.Name
	if !replayed {
		return []string{name + " is skipped: only threshold gates can be replayed."}
	}
	if spec.When != "" {
		notes = append(notes, name+" holds only the Workloads for which "+text.Line(string(spec.When), 200)+".")
	}
	if spec.OnUnknown == v1alpha1.UnknownAdmit {
		notes = append(notes, name+" has onUnknown: Admit, so it would have let Workloads pass once it had been Unknown for maxStale.")
	}
	return notes
}
