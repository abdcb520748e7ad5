// Package budget is the budget gate: so many resource-hours for each tenant in each period.
package budget

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/alike"
	"sluice.dev/sluice/internal/wallclock"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/internal/tenant"
)

// Type builds budget gates.
func Type() providers.Type {
	// With no hold, one tenant's backlog does not sit on a shared queue's quota.
	return providers.Type{Name: "budget", New: newGate, DefaultHold: "0s", CheckFlavors: checkFlavors}
}

func checkFlavors(spec v1alpha1.Gate, exists func(string) bool) error {
	return tenant.CheckFlavors(spec.Budget.Weights, exists)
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
	g.limits, err = tenant.NewLimits(tenant.Spec{
		Tenant: spec.Tenant, Limits: spec.Limits, Overrides: spec.Overrides, Weights: spec.Weights, PoolPrefix: g.budget.Pool(""),
	})
	if err != nil {
		return nil, err
	}
	if len(g.limits.Kinds()) > providers.MostBudgetResources {
		return nil, fmt.Errorf("overrides: with limits, these name more than %d resources", providers.MostBudgetResources)
	}
	if g.calendar.Zone, err = wallclock.Zone(spec.TimeZone); err != nil {
		return nil, fmt.Errorf("timeZone: %w", err)
	}
	if g.assume, err = spec.Assume.Or(0); err != nil {
		return nil, fmt.Errorf("assume: %w", err)
	}
	g.budget.Per, g.budget.Zone = g.calendar.Per, g.calendar.Zone
	g.budget.Resources, g.budget.Limit = g.limits.Names(), g.limits.Most
	g.budget.Counts, g.budget.Rate = map[string]map[string]float64{}, g.rate
	for _, kind := range g.limits.Kinds() {
		g.budget.Counts[kind.Name] = kind.Counts()
	}
	return g, nil
}

func (g *gate) rate(limit string, workload *providers.Workload) float64 {
	for _, kind := range g.limits.Kinds() {
		if kind.Name == limit {
			return kind.UsedBy(workload) / tenant.Milli
		}
	}
	return 0
}

func (g *gate) Uncounted(workload *providers.Workload) []string { return g.limits.Uncounted(workload) }

func (g *gate) Budget() *providers.Budget { return &g.budget }

func (g *gate) NamedResources() map[string][]string { return g.limits.NamedResources() }

// Key is empty: all that the gate needs is in its account and the ledger.
func (*gate) Key() string { return "" }

func (*gate) Read(context.Context) (providers.Reading, error) { return nil, nil }

// A need is what one Workload takes for each hour that it runs: claims[i] of limits[i], for origins[i]. A job with no run
// time has claims too, so that it is charged if it is let through by hand.
type need struct {
	tenant  string
	limits  []tenant.Limit
	claims  []providers.Claim
	origins []string
	err     error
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
				n.limits, n.origins = append(n.limits, l), append(n.origins, l.Origin(workload))
				n.claims = append(n.claims, providers.Claim{Pool: l.Pool, Part: name, Amount: amount, Lasts: cmp.Or(workload.MaxRun, g.assume)})
			}
		}
		return g.needs.Share(fmt.Sprint(n.claims, n.origins), n)
	})
}

func (g *gate) Screen(workload *providers.Workload) (bool, error) {
	n := g.needOf(workload)
	return len(n.claims) > 0, n.err
}

func (g *gate) Claims(_ providers.Reading, workload *providers.Workload) []providers.Claim {
	return g.needOf(workload).claims
}
