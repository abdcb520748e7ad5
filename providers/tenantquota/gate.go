// Package tenantquota is the tenantQuota gate: one ceiling for a tenant across namespaces and ClusterQueues.
package tenantquota

import (
	"context"
	"fmt"

	"sluice.dev/sluice/internal/alike"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/internal/tenant"
)

// Type builds tenantQuota gates.
func Type() providers.Type {
	// With no hold, one tenant's backlog does not sit on a shared queue's quota.
	return providers.Type{Name: "tenantQuota", New: newGate, DefaultHold: "0s"}
}

type gate struct {
	limits     *tenant.Limits
	poolPrefix string
	needs      alike.Pool[*need]
}

func newGate(config providers.Config) (providers.Gate, error) {
	spec, poolPrefix := config.Spec.TenantQuota, "tenant/"+config.Policy+"/"+config.Spec.Name+"/"
	limits, err := tenant.NewLimits(spec.Tenant, spec.Limits, spec.Overrides, poolPrefix)
	return &gate{limits, poolPrefix, alike.NewPool[*need]()}, err
}

func (g *gate) NamedResources() map[string][]string { return g.limits.NamedResources() }

// Key is empty: all that the gate needs is in the ledger.
func (*gate) Key() string { return "" }

func (*gate) Read(context.Context) (providers.Reading, error) { return nil, nil }

// A need is what one Workload takes of its tenant's limits: claims[i] of limits[i].
type need struct {
	tenant string
	limits []tenant.Limit
	claims []providers.Claim
	err    error
}

// fits is the commonest message, at no allocation.
type fits need

func (f *fits) String() string { return fmt.Sprintf("fits the limits of tenant %q", f.tenant) }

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
			if amounts = append(amounts, amount); amount > 0 {
				n.limits = append(n.limits, l)
				n.claims = append(n.claims, providers.Claim{Pool: l.Pool, Part: name, Amount: amount})
			}
		}
		return g.needs.Share(fmt.Sprint(amounts, name), n)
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
				"needs %s %s, more than the whole limit of %s for tenant %q, so it cannot start unless that is raised", l.Show(amount), l.Resource, l.Show(l.Most), n.tenant)}
		}
	}
	for i, l := range n.limits {
		if amount, used := n.claims[i].Amount, ledger.Claimed(l.Pool, n.tenant); used+amount > l.Most {
			return providers.Verdict{State: providers.Closed, Reason: "OverLimit", Own: true, Message: providers.Textf(
				"needs %s %s, and tenant %q uses %s of %s", l.Show(amount), l.Resource, n.tenant, l.Show(used), l.Show(l.Most))}
		}
	}
	return providers.Verdict{State: providers.Open, Reason: "WithinLimit", Message: (*fits)(n)}
}

// Describe shows the tenant that is nearest to a limit.
func (g *gate) Describe(_ providers.Reading, ledger providers.Ledger) providers.Description {
	description := providers.Description{State: providers.Open, Message: "no tenant uses anything"}
	fullest := 0.0
	for _, resource := range g.limits.Resources() {
		pool := g.poolPrefix + resource
		for _, name := range ledger.Parts(pool) {
			for _, l := range g.limits.Of(name) {
				if used := ledger.Claimed(pool, name); l.Pool == pool && used/l.Most > fullest {
					fullest = used / l.Most
					description.Value, description.Bound = new(used/tenant.Milli), "at most "+l.Show(l.Most).String()
					description.Upper, description.Headroom = new(l.Most/tenant.Milli), new((l.Most-used)/tenant.Milli)
					description.Message = fmt.Sprintf("tenant %q uses %s of %s %s", name, l.Show(used), l.Show(l.Most), l.Resource)
				}
			}
		}
	}
	if fullest >= 1 {
		description.State = providers.Closed
	}
	return description
}
