// Package check tries policies from files against their real backends.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

// Options are the command's flags.
type Options struct {
	Registry providers.Registry
	// At is when the policies are judged. Backends are read now, whatever it is.
	At                              time.Time
	Offline                         bool
	Namespace, Flavor, ClusterQueue string
}

// Run checks the documents. The problems are those met in reading them.
func Run(ctx context.Context, documents []manifest.Document, problems []manifest.Problem, options Options) *Result {
	bundle := manifest.Load(ctx, documents)
	set := bundle.Compile(options.Registry, options.Namespace)
	start := cmp.Or(options.At, time.Now())
	set.AddOverrides(bundle.Overrides, start)
	result := &Result{Problems: append(problems, bundle.Problems...), Warnings: append(queryWarnings(bundle), overrideWarnings(bundle, set, start)...)}
	result.Problems = append(result.Problems, misspellings(bundle, set)...)
	result.Warnings = append(result.Warnings, doubts(bundle, set)...)
	subjects, notes, err := subjectsOf(bundle, options)
	if err != nil {
		result.Problems = append(result.Problems, manifest.Problem{Message: err.Error()})
	}
	if len(result.Problems) == 0 && len(bundle.Policies) == 0 && (!options.Offline || !slices.ContainsFunc(documents, manifest.Document.IsOurs)) {
		result.Problems = append(result.Problems, manifest.Problem{Message: "the files have no GatePolicy"})
	}
	if len(result.Problems) > 0 {
		return result.conclude()
	}
	if options.Offline {
		result.State = stateValid
		result.Notes = slices.Concat(missingFlavors(bundle, set), uncheckedResources(bundle, set), []string{leftUndone(bundle, len(subjects))})
		return result
	}
	result.Notes = slices.Concat(missingFlavors(bundle, set), uncheckedResources(bundle, set), notes, caveats(bundle, options), uncounted(bundle, set, subjects))
	snapshots, at := readAll(ctx, set), cmp.Or(options.At, time.Now())
	nodes, book := fleetOf(bundle), bookOf(bundle, set, at)
	snapshotOf := func(gate *policy.Gate) readings.Snapshot {
		snapshot := snapshots[gate]
		if snapshot.Usable(time.Now()) {
			snapshot.Expires = at.Add(time.Second)
		}
		return gate.Survey(snapshot, nodes)
	}
	for _, object := range bundle.Policies {
		p := set.Policies[object.Name]
		round := judge.Alone(p, snapshotOf, book, at)
		report := round.Report()[p.Name]
		result.addUncovered(p, round, bundle, subjects)
		for i, gate := range report.Gates {
			if gate.Err != nil && gate.Err.Misconfigured {
				result.Problems = append(result.Problems, bundle.PolicyProblem(p.Name, fmt.Errorf("spec.gates[%d] (%s): %w", i, gate.Name, gate.Err)))
			}
		}
		if len(subjects) == 0 {
			result.Policies = append(result.Policies, described(p, report, at))
		}
		for _, s := range subjects {
			findings := judge.Alone(p, snapshotOf, book, at).Judge(judge.Subject{View: s.view, Object: s.object, Policies: []*policy.Policy{p}})
			result.Policies = append(result.Policies, judged(p, s.name, findings, report))
		}
	}
	result.addQueries(bundle.Policies)
	return result.conclude()
}

// readAll reads at once, and each distinct question only one time.
func readAll(ctx context.Context, set policy.Set) map[*policy.Gate]readings.Snapshot {
	var (
		mu        sync.Mutex
		group     sync.WaitGroup
		snapshots = map[*policy.Gate]readings.Snapshot{}
		shared    = map[string]func() (providers.Reading, error){}
	)
	for _, p := range set.Policies {
		for _, gate := range p.Gates {
			request, reads := gate.Request()
			if !reads {
				continue
			}
			if read := request.Read; shared[request.Key] == nil {
				shared[request.Key] = sync.OnceValues(func() (providers.Reading, error) {
					ctx, cancel := context.WithTimeout(ctx, request.Timeout)
					defer cancel()
					return read(ctx)
				})
			}
			read := shared[request.Key]
			once := request
			once.Read = func(context.Context) (providers.Reading, error) { return read() }
			group.Go(func() {
				snapshot := readings.Once(ctx, once)
				mu.Lock()
				defer mu.Unlock()
				snapshots[gate] = snapshot
			})
		}
	}
	group.Wait()
	return snapshots
}

// described is a policy with no Workload to judge: each gate at its worst.
func described(p *policy.Policy, report judge.PolicyReport, at time.Time) PolicyResult {
	result := PolicyResult{Name: p.Name, Shadow: p.Shadow}
	if p.ClosedBy("", at) != nil {
		result.add(GateResult{Name: "override", State: stateClosed, Message: "closed by an operator"})
	}
	for i, gate := range report.Gates {
		entry := GateResult{Name: gate.Name, State: gate.State.String(), Value: gate.Value, Bound: gate.Bound, Message: gate.Message}
		if gate.State != providers.Open && slices.ContainsFunc(p.OverridesAt(at), func(o *policy.Override) bool { return o.Opens(p.Gates[i]) && o.Covers("") }) {
			entry.State, entry.Message = stateOpen, "passed by an operator's override; "+entry.Message
		}
		result.add(entry)
	}
	return result
}

func judged(p *policy.Policy, subject string, findings judge.Findings, report judge.PolicyReport) PolicyResult {
	result := PolicyResult{Name: p.Name, Shadow: p.Shadow, Workload: subject}
	for i := range findings {
		f := &findings[i]
		entry := GateResult{Name: f.Name(), State: stateOpen, Message: f.Words()}
		switch f.Effect {
		case judge.NotApplicable:
			entry.State = stateSkipped
		case judge.Holds:
			if entry.State = f.Verdict.State.String(); f.Verdict.State == providers.Unknown {
				entry.Message = f.Verdict.Message.String()
			}
			// Whoever runs this has the credentials, and may see the backend's own words.
			at := slices.Index(p.Gates, f.Gate)
			if at >= 0 && report.Gates[at].Err != nil && entry.Message == report.Gates[at].Err.Summary {
				entry.Message = report.Gates[at].Err.Error()
			}
		default:
		}
		result.add(entry)
	}
	return result
}
