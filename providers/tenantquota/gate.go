// Package tenantquota is the tenantQuota gate: one ceiling for a tenant across namespaces and ClusterQueues.
package tenantquota

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"sluice.dev/sluice/internal/alike"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/providers"
)

// Type builds tenantQuota gates.
func Type() providers.Type {
	// With no hold, one tenant's backlog does not sit on a shared queue's quota.
	return providers.Type{Name: "tenantQuota", New: newGate, DefaultHold: "0s"}
}

type gate struct {
	tenant *expr.Program[string]
	limits limits
	needs  alike.Pool[*need]
}

func newGate(config providers.Config) (providers.Gate, error) {
	spec := config.Spec.TenantQuota
	tenant, err := expr.String(cmp.Or(spec.Tenant, "workload.namespace"))
	if err != nil {
		return nil, fmt.Errorf("tenant: %w", err)
	}
	limits, err := newLimits(spec, "tenant/"+config.Policy+"/"+config.Spec.Name+"/")
	if err != nil {
		return nil, err
	}
	return &gate{tenant, limits, alike.NewPool[*need]()}, nil
}

// Key is empty: all that the gate needs is in the ledger.
func (*gate) Key() string { return "" }

func (*gate) Read(context.Context) (providers.Reading, error) { return nil, nil }

// A need is what one Workload takes of its tenant's limits: claims[i] of limits[i].
type need struct {
	tenant string
	limits []limit
	claims []providers.Claim
	err    error
}

// fits is the commonest message, at no allocation.
type fits need

func (f *fits) String() string { return fmt.Sprintf("fits the limits of tenant %q", f.tenant) }

func (g *gate) needOf(workload *providers.Workload) *need {
	return providers.Memo(workload, g, func() *need {
		tenant, err := g.tenant.Eval(workload)
		if err != nil {
			return &need{err: fmt.Errorf("tenant failed: %w", err)}
		}
		if tenant == "" {
			return &need{err: errors.New("tenant is empty")}
		}
		n := &need{tenant: tenant}
		var amounts []float64
		for _, l := range g.limits.of(tenant) {
			amount := l.usedBy(workload)
			if amounts = append(amounts, amount); amount > 0 {
				n.limits = append(n.limits, l)
				n.claims = append(n.claims, providers.Claim{Pool: l.pool, Part: tenant, Amount: amount})
			}
		}
		return g.needs.Share(fmt.Sprint(amounts, tenant), n)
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
		if amount := n.claims[i].Amount; amount > l.most {
			return providers.Verdict{State: providers.Closed, Reason: "LargerThanLimit", Own: true, Hopeless: true, Message: providers.Textf(
				"needs %s %s, more than the whole limit of %s for tenant %q, so it cannot start unless that is raised", l.show(amount), l.resource, l.show(l.most), n.tenant)}
		}
	}
	for i, l := range n.limits {
		if amount, used := n.claims[i].Amount, ledger.Claimed(l.pool, n.tenant); used+amount > l.most {
			return providers.Verdict{State: providers.Closed, Reason: "OverLimit", Own: true, Message: providers.Textf(
				"needs %s %s, and tenant %q uses %s of %s", l.show(amount), l.resource, n.tenant, l.show(used), l.show(l.most))}
		}
	}
	return providers.Verdict{State: providers.Open, Reason: "WithinLimit", Message: (*fits)(n)}
}

// Describe shows the tenant that is nearest to a limit.
func (g *gate) Describe(_ providers.Reading, ledger providers.Ledger) providers.Description {
	description := providers.Description{State: providers.Open, Message: "no tenant uses anything"}
	fullest := 0.0
	for _, pool := range g.limits.pools {
		for _, tenant := range ledger.Parts(pool) {
			for _, l := range g.limits.of(tenant) {
				if used := ledger.Claimed(pool, tenant); l.pool == pool && used/l.most > fullest {
					fullest = used / l.most
					description.Value, description.Bound = new(used/milli), "at most "+l.show(l.most).String()
					description.Upper, description.Headroom = new(l.most/milli), new((l.most-used)/milli)
					description.Message = fmt.Sprintf("tenant %q uses %s of %s %s", tenant, l.show(used), l.show(l.most), l.resource)
				}
			}
		}
	}
	if fullest >= 1 {
		description.State = providers.Closed
	}
	return description
}
