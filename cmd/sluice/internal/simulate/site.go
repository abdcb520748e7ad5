// Package simulate runs a trace through the real engine and gates, on the simulated Kueue. It has no rule of its own.
//
// A site is one set of policies and queues. A run is one trace on one site. Its time jumps from each event to the next: a
// submission, the end of a job, a new reading, or a time that the engine asks for.
package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/replay"
	"sluice.dev/sluice/providers"
)

// Options are the command's flags.
type Options struct {
	Registry  providers.Registry
	Namespace string
	// Skip names gates, and checks of other controllers, to leave out.
	Skip []string
	// Progress, if set, is told now and then how many jobs have ended.
	Progress func(ended, of int)
}

// A Site is ready to be run, once.
type Site struct {
	bundle     *manifest.Bundle
	checks     policy.Checks
	replayable map[string]replay.Gate
	// skipped are the names in Options.Skip that it has.
	skipped []string
	notes   []string
	options Options
}

// NewSite refuses all that it does not model. If the documents have no ClusterQueue, it takes all but the policies from base.
func NewSite(ctx context.Context, documents, base []manifest.Document, options Options) (*Site, error) {
	isQueue := func(d manifest.Document) bool { return d.GetKind() == "ClusterQueue" }
	if !slices.ContainsFunc(documents, isQueue) {
		documents = slices.Concat(documents, besideThePolicies(base, documents))
	}
	s := &Site{bundle: manifest.Load(ctx, documents), replayable: map[string]replay.Gate{}, options: options}
	err := errors.Join(s.dropGates(), unmodelledIn(documents, s.bundle))
	if err != nil {
		return nil, err
	}
	set := s.bundle.Compile(replay.Collecting(options.Registry, s.replayable), options.Namespace)
	for _, problem := range s.bundle.Problems {
		err = errors.Join(err, errors.New(problem.String()))
	}
	for _, object := range s.bundle.Policies {
		for _, m := range set.Policies[object.Name].Misspellings {
			err = errors.Join(err, errors.New(s.bundle.PolicyProblem(object.Name, m).String()))
		}
	}
	if err == nil && len(s.bundle.ClusterQueues) == 0 {
		err = errors.New("the files have no ClusterQueue; `kubectl get clusterqueues,localqueues,resourceflavors -A -o yaml` prints yours")
	}
	if err != nil {
		return nil, err
	}
	return s, s.bind(set)
}

func besideThePolicies(base, own []manifest.Document) []manifest.Document {
	return slices.DeleteFunc(slices.Clone(base), func(d manifest.Document) bool {
		replaced := slices.ContainsFunc(own, func(o manifest.Document) bool { return o.GetKind() == d.GetKind() && o.GetName() == d.GetName() })
		return replaced || d.GetKind() == "GatePolicy" || d.GetKind() == "AdmissionCheck"
	})
}

// Resources are those that its queues cover.
func (s *Site) Resources() []string { return policy.CoveredResources(s.bundle.ClusterQueues) }

// Skips reports whether it had a gate or a check of that name to leave out.
func (s *Site) Skips(name string) bool { return slices.Contains(s.skipped, name) }

func (s *Site) skip(name string) bool {
	skips := slices.Contains(s.options.Skip, name)
	if skips {
		s.skipped = append(s.skipped, name)
	}
	return skips
}

// dropGates takes the skipped ones out, and enforces the rest.
func (s *Site) dropGates() (err error) {
	for i := range s.bundle.Policies {
		p := &s.bundle.Policies[i]
		if p.Spec.Mode == v1alpha1.ModeShadow {
			s.notes = append(s.notes, "Policy "+p.Name+" is in Shadow mode, and is simulated as if it were enforced.")
		}
		p.Spec.Mode, p.Status = v1alpha1.ModeEnforce, v1alpha1.GatePolicyStatus{}
		var kept []v1alpha1.Gate
		for _, gate := range p.Spec.Gates {
			skipped := s.skip(gate.Name)
			modelled := gate.TenantQuota != nil || gate.Budget != nil || gate.Schedule != nil || gate.PromQL != nil && gate.PromQL.Threshold != nil
			switch {
			case skipped:
				s.notes = append(s.notes, "Gate "+p.Name+"/"+gate.Name+" is left out.")
				// One that applies to no job keeps its name for a deadline or an override that has it.
				gate = v1alpha1.Gate{Name: gate.Name, When: "false", TenantQuota: &v1alpha1.TenantQuotaGate{}}
			case !modelled:
				err = errors.Join(err, fmt.Errorf("gate %s/%s is %s, which simulate does not model; leave it out with --skip %[2]s", p.Name, gate.Name, typeOf(gate)))
			}
			kept = append(kept, gate)
		}
		p.Spec.Gates = kept
		s.trimDeadline(p)
	}
	return err
}

// trimDeadline keeps a deadline from naming a skipped gate, which it could not pass.
func (s *Site) trimDeadline(p *v1alpha1.GatePolicy) {
	deadline := p.Spec.Deadline
	if deadline == nil || len(deadline.Gates) == 0 {
		return
	}
	deadline.Gates = slices.DeleteFunc(deadline.Gates, func(name string) bool { return slices.Contains(s.options.Skip, name) })
	if len(deadline.Gates) == 0 {
		p.Spec.Deadline = nil
	}
}

func typeOf(gate v1alpha1.Gate) string {
	switch {
	case gate.PromQL != nil:
		return "a headroom"
	case gate.Cloud != nil:
		return "a cloud gate"
	case gate.HTTP != nil:
		return "an http gate"
	default:
		return "a plugin"
	}
}

// bind gives each check of the queues its policy. If no queue lists any that is in the files, all policies go on all queues.
func (s *Site) bind(set policy.Set) error {
	s.checks = policy.Checks{}
	var strangers []string
	for i := range s.bundle.ClusterQueues {
		strategy := cmp.Or(s.bundle.ClusterQueues[i].Spec.AdmissionChecksStrategy, &kueue.AdmissionChecksStrategy{})
		var kept []kueue.AdmissionCheckStrategyRule
		for _, rule := range strategy.AdmissionChecks {
			p := set.Policies[s.bundle.PolicyOfCheck(string(rule.Name))]
			if p != nil {
				s.checks[rule.Name], kept = p, append(kept, rule)
				continue
			}
			skipped := s.skip(string(rule.Name))
			if !skipped && !slices.Contains(strangers, string(rule.Name)) {
				strangers = append(strangers, string(rule.Name))
			}
		}
		strategy.AdmissionChecks = kept
	}
	if len(strangers) > 0 {
		return fmt.Errorf("the queues list the checks %s, and the files have no GatePolicy for them; add it, or leave a check out with --skip NAME", strings.Join(strangers, ", "))
	}
	if len(s.checks) == 0 {
		s.putOnEveryQueue(set)
	}
	for _, object := range s.bundle.Policies {
		if !slices.Contains(slices.Collect(maps.Values(s.checks)), set.Policies[object.Name]) {
			s.notes = append(s.notes, "No ClusterQueue lists policy "+object.Name+", so it holds nothing.")
		}
	}
	return nil
}

func (s *Site) putOnEveryQueue(set policy.Set) {
	if len(s.bundle.Policies) == 0 {
		return
	}
	s.notes = append(s.notes, "No ClusterQueue lists a check, so every policy is taken to be on every queue.")
	strategy := &kueue.AdmissionChecksStrategy{}
	for _, object := range s.bundle.Policies {
		name := kueue.AdmissionCheckReference(object.Name)
		s.checks[name] = set.Policies[object.Name]
		strategy.AdmissionChecks = append(strategy.AdmissionChecks, kueue.AdmissionCheckStrategyRule{Name: name})
	}
	for i := range s.bundle.ClusterQueues {
		s.bundle.ClusterQueues[i].Spec.AdmissionChecksStrategy = strategy
	}
}
