// Package budget is the budget gate: so many resource-hours for each tenant in each period.
package budget

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"sluice.dev/sluice/internal/alike"
	"sluice.dev/sluice/internal/wallclock"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/internal/tenant"
)

// Type builds budget gates.
func Type() providers.Type {
	// With no hold, one tenant's backlog does not sit on a shared queue's quota.
	return providers.Type{Name: "budget", New: newGate, DefaultHold: "0s"}
}

type gate struct {
	budget   providers.Budget
	limits   *tenant.Limits
	calendar wallclock.Calendar
	// assume is 0 if a job with no run time is held.
	assume time.Duration
	needs  alike.Pool[*need]
}

func newGate(config providers.Config) (_ providers.Gate, err error) {
	spec := config.Spec.Budget
	g := &gate{calendar: wallclock.Calendar{Per: spec.Per}, needs: alike.NewPool[*need]()}
	g.budget = providers.Budget{Record: spec.RecordName(config.Policy, config.Spec.Name), Policy: config.Policy, Gate: config.Spec.Name}
	if g.limits, err = tenant.NewLimits(spec.Tenant, spec.Limits, spec.Overrides, g.budget.Pool("")); err != nil {
		return nil, err
	}
	if len(g.limits.Resources()) > providers.MostBudgetResources {
		return nil, fmt.Errorf("overrides: with limits, these name more than %d resources", providers.MostBudgetResources)
	}
	if g.calendar.Zone, err = wallclock.Zone(spec.TimeZone); err != nil {
		return nil, fmt.Errorf("timeZone: %w", err)
	}
	if g.assume, err = spec.Assume.Or(0); err != nil {
		return nil, fmt.Errorf("assume: %w", err)
	}
	g.budget.Per, g.budget.Zone = g.calendar.Per, g.calendar.Zone
	g.budget.Resources, g.budget.Limit = g.limits.Resources(), g.limits.Hours
	return g, nil
}

func (g *gate) Budget() *providers.Budget { return &g.budget }

func (g *gate) NamedResources() map[string][]string { return g.limits.NamedResources() }

// Key is empty: all that the gate needs is in its account and the ledger.
func (*gate) Key() string { return "" }

func (*gate) Read(context.Context) (providers.Reading, error) { return nil, nil }

// A need is what one Workload takes for each hour that it runs: claims[i] of limits[i]. A job with no run time has claims
// too, so that it is charged if it is let through by hand.
type need struct {
	tenant string
	limits []tenant.Limit
	claims []providers.Claim
	err    error
}

func (g *gate) needOf(workload *providers.Workload) *need {
	return providers.Memo(workload, g, func() *need {
		name, err := g.limits.TenantOf(workload)
		if len(name) > providers.LongestBudgetTenant {
			err = fmt.Errorf("tenant is longer than %d bytes", providers.LongestBudgetTenant)
		}
		if err != nil {
			return &need{err: err}
		}
		n := &need{tenant: name}
		for _, l := range g.limits.Of(name) {
			if amount := l.UsedBy(workload) / tenant.Milli; amount > 0 {
				n.limits = append(n.limits, l)
				n.claims = append(n.claims, providers.Claim{Pool: l.Pool, Part: name, Amount: amount, Lasts: cmp.Or(workload.MaxRun, g.assume)})
			}
		}
		return g.needs.Share(fmt.Sprint(n.claims), n)
	})
}

func (g *gate) Screen(workload *providers.Workload) (bool, error) {
	n := g.needOf(workload)
	return len(n.claims) > 0, n.err
}

func (g *gate) Claims(_ providers.Reading, workload *providers.Workload) []providers.Claim {
	return g.needOf(workload).claims
}
