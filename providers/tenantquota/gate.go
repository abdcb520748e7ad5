// Package tenantquota is the tenantQuota gate: one ceiling for a tenant across namespaces and ClusterQueues.
package tenantquota

import (
	"context"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/alike"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/internal/tenant"
)

// Type builds tenantQuota gates.
func Type() providers.Type {
	// With no hold, one tenant's backlog does not sit on a shared queue's quota.
	return providers.Type{Name: "tenantQuota", New: newGate, DefaultHold: "0s", CheckFlavors: checkFlavors}
}

func checkFlavors(spec v1alpha1.Gate, exists func(string) bool) error {
	return tenant.CheckFlavors(spec.TenantQuota.Weights, exists)
}

type gate struct {
	limits *tenant.Limits
	needs  alike.Pool[*need]
}

func newGate(config providers.Config) (providers.Gate, error) {
	spec := config.Spec.TenantQuota
	limits, err := tenant.NewLimits(tenant.Spec{
		Tenant: spec.Tenant, Limits: spec.Limits, Overrides: spec.Overrides, Weights: spec.Weights,
		PoolPrefix: "tenant/" + config.Policy + "/" + config.Spec.Name + "/", MayCountJobs: true,
	})
	return &gate{limits, alike.NewPool[*need]()}, err
}

func (g *gate) Uncounted(workload *providers.Workload) []string { return g.limits.Uncounted(workload) }

func (g *gate) NamedResources() map[string][]string { return g.limits.NamedResources() }

// Key is empty: all that the gate needs is in the ledger.
func (*gate) Key() string { return "" }

func (*gate) Read(context.Context) (providers.Reading, error) { return nil, nil }

// A need is what one Workload takes of its tenant's limits: claims[i] of limits[i], for origins[i].
type need struct {
	tenant  string
	limits  []tenant.Limit
	claims  []providers.Claim
	origins []string
	err     error
}

// fits is the commonest message, at no allocation.
type fits need

func (f *fits) String() string { return fmt.Sprintf("fits the limits of tenant %q", f.tenant) }

// A part is what a need takes of one limit.
type part struct {
	*need
	limit int
}

func (p part) String() string {
	l := p.limits[p.limit]
	if l.CountsJobs() {
		return "room for 1 job"
	}
	return fmt.Sprintf("%s %s%s", l.Show(p.claims[p.limit].Amount), l.Name, p.origins[p.limit])
}

func (g *gate) needOf(workload *providers.Workload) *need {
	return providers.Memo(workload, g, func() *need {
		name, err := g.limits.TenantOf(workload)
		if err != nil {
			return &need{err: err}
		}
		n := &need{tenant: name}
		var amounts []float64
		for _, l := range g.limits.Of(name) {
			amount := l.UsedBy(workload)
			amounts = append(amounts, amount)
			if amount > 0 {
				n.limits, n.origins = append(n.limits, l), append(n.origins, l.Origin(workload))
				n.claims = append(n.claims, providers.Claim{Pool: l.Pool, Part: name, Amount: amount})
			}
		}
		return g.needs.Share(fmt.Sprint(amounts, n.origins, name), n)
	})
}

func (g *gate) Screen(workload *providers.Workload) (bool, error) {
	n := g.needOf(workload)
	return len(n.claims) > 0, n.err
}

func (g *gate) Claims(_ providers.Reading, workload *providers.Workload) []providers.Claim {
	return g.needOf(workload).claims
}

func (g *gate) Judge(_ providers.Reading, workload *providers.Workload, ledger providers.Ledger) providers.Verdict {
	n := g.needOf(workload)
	if n.err != nil {
		return providers.Verdict{}
	}
	for i, l := range n.limits {
		if amount := n.claims[i].Amount; amount > l.Most {
			return providers.Verdict{State: providers.Closed, Reason: "LargerThanLimit", Own: true, Hopeless: true, Message: providers.Textf(
				"needs %s, more than the whole limit of %s for tenant %q, so it %s unless that is raised", part{n, i}, l.Show(l.Most), n.tenant, l.CannotStart())}
		}
	}
	for i, l := range n.limits {
		if amount, used := n.claims[i].Amount, ledger.Claimed(l.Pool, n.tenant); used+amount > l.Most {
			return providers.Verdict{State: providers.Closed, Reason: "OverLimit", Own: true, Message: providers.Textf(
				"needs %s, and tenant %q uses %s of %s", part{n, i}, n.tenant, l.Show(used), l.Show(l.Most))}
		}
	}
	return providers.Verdict{State: providers.Open, Reason: "WithinLimit", Message: (*fits)(n)}
}

// Describe shows the tenant that is nearest to a limit.
func (g *gate) Describe(_ providers.Reading, ledger providers.Ledger) providers.Description {
	description := providers.Description{State: providers.Open, Message: "no tenant uses anything", Tenants: &providers.Tenants{}}
	fullest := 0.0
	for _, kind := range g.limits.Kinds() {
		for _, name := range ledger.Parts(kind.Pool) {
			most, limited := g.limits.Most(name, kind.Name)
			if !limited {
				continue
			}
			used := ledger.Claimed(kind.Pool, name) / tenant.Milli
			description.Tenants.Uses = append(description.Tenants.Uses, providers.Use{Tenant: name, Limit: kind.Name, Used: used, Most: most})
			if used/most > fullest {
				fullest = used / most
				shownUse, shownMost := kind.Show(used*tenant.Milli), kind.Show(most*tenant.Milli)
				description.Value, description.Upper, description.Headroom = &used, &most, new(most-used)
				description.Bound = "at most " + shownMost.String()
				description.Message = fmt.Sprintf("tenant %q uses %s of %s %s", name, shownUse, shownMost, kind.Name)
			}
		}
	}
	if fullest >= 1 {
		description.State = providers.Closed
	}
	return description
}
