package judge

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// overrides are those of one policy that are in force.
type overrides struct {
	// closed has, by namespace, the finding of every Workload without a pass. That for no namespace is for all others.
	closed map[string]*Finding
	open   []*policy.Override
	// passes are those for one job.
	passes map[types.UID][]*policy.Override
}

func overridesOf(p *policy.Policy, now time.Time) overrides {
	o := overrides{closed: map[string]*Finding{}, passes: map[types.UID][]*policy.Override{}}
	for _, override := range p.Overrides {
		switch {
		case !override.InForce(now):
		case override.State == v1alpha1.GateClosed:
			o.closed[override.Namespace] = closedBy(p, p.ClosedBy(override.Namespace, now))
		case override.State != v1alpha1.GateOpen:
		case override.Job != nil:
			o.passes[override.Job.UID] = append(o.passes[override.Job.UID], override)
		default:
			o.open = append(o.open, override)
		}
	}
	return o
}

func closedBy(p *policy.Policy, by *policy.Override) *Finding {
	words := "closed by an operator"
	if by.Namespace != "" {
		words = "closed to namespace " + by.Namespace + " by an operator"
	}
	closed := holding(p, outcome(OverrideClosed, providers.Closed, words+overrideTerms(by)))
	// Other namespaces can use the quota.
	closed.Until, closed.Verdict.Own = by.Ends(), by.Namespace != ""
	return closed
}

// closedTo is nil if the policy is open to the Workload.
func (o *overrides) closedTo(s *Subject) *Finding {
	if len(o.closed) == 0 {
		return nil
	}
	return cmp.Or(o.closed[s.View.Namespace], o.closed[""])
}

// madeFor gives the overrides for this one job. Its namespace counts too, as an owner's UID can be typed.
func (o *overrides) madeFor(s *Subject) []*policy.Override {
	if len(o.passes) == 0 {
		return nil
	}
	passes := slices.Concat(o.passes[s.Object.Job], o.passes[s.Object.UID])
	return slices.DeleteFunc(passes, func(pass *policy.Override) bool { return pass.Job.Namespace != s.View.Namespace })
}

// passesFor gives those of them that the job has not outgrown.
func (o *overrides) passesFor(s *Subject) []*policy.Override {
	return slices.DeleteFunc(o.madeFor(s), func(pass *policy.Override) bool { return growthOf(pass, s.Object.JobSize()) != nil })
}

// noteGrowth adds to a finding that holds a job why its pass does not help, if the pass would have at its old size.
func (o *overrides) noteGrowth(f *Finding, s *Subject) {
	if f.Effect != Holds {
		return
	}
	for _, pass := range o.madeFor(s) {
		grown := growthOf(pass, s.Object.JobSize())
		if grown != nil && isFor(pass, f) {
			f.growth = grown
			f.Variant += grown.String()
			return
		}
	}
}

func isFor(pass *policy.Override, f *Finding) bool {
	if f.Gate != nil {
		return pass.Opens(f.Gate)
	}
	return f.Cause == OverrideClosed || f.Cause == RampUp && pass.OpensAll()
}

// opening returns the override that passes a gate, if any. A pass for the job comes first.
func (o *overrides) opening(gate *policy.Gate, s *Subject) *policy.Override {
	for _, list := range [][]*policy.Override{o.passesFor(s), o.open} {
		for _, override := range list {
			if override.Opens(gate) && override.Covers(s.View.Namespace) {
				return override
			}
		}
	}
	return nil
}

func (f Finding) passedBy(override *policy.Override) Finding {
	f.Effect, f.Override, f.Until = ByOverride, override, override.Ends()
	return f
}
