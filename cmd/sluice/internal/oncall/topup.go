package oncall

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/wallclock"
)

// TopUp plans to add hours to a tenant's budget. It fills in the gate and the limit where there is only one.
func (d Desk) TopUp(ctx context.Context, policyName string, topUp v1alpha1.TopUp, reason string) (*Plan, error) {
	err := d.mayOverride(ctx, "create")
	if err != nil {
		return nil, err
	}
	spec := v1alpha1.GateOverrideSpec{State: v1alpha1.TopUpState, Policy: policyName, TopUp: &topUp, Reason: reason}
	policies, err := d.policies(ctx, spec)
	if err != nil {
		return nil, err
	}
	budget, err := budgetFor(&policies[0], &topUp)
	if err != nil {
		return nil, err
	}
	zone, err := wallclock.Zone(budget.TimeZone)
	if err != nil {
		return nil, err
	}
	_, renews := wallclock.Calendar{Per: budget.Per, Zone: zone}.Period(time.Now())
	spec.Until = &metav1.Time{Time: renews}
	p := &Plan{}
	p.say("Give tenant %q %g more hours of %s in gate %s of policy %s, %s.", topUp.Tenant, topUp.Hours.AsApproximateFloat64(), topUp.Limit, topUp.Gate, policyName, untilWords(spec.Until))
	d.warnOfTenant(ctx, p, budget.RecordName(policyName, topUp.Gate), topUp.Tenant)
	return p, d.planCreate(ctx, p, "top-up-"+policyName, spec)
}

func budgetFor(policy *v1alpha1.GatePolicy, topUp *v1alpha1.TopUp) (_ *v1alpha1.BudgetGate, err error) {
	budgets := map[string]*v1alpha1.BudgetGate{}
	for _, gate := range policy.GatesInForce() {
		if gate.Budget != nil {
			budgets[gate.Name] = gate.Budget
		}
	}
	topUp.Gate, err = oneOf(budgets, topUp.Gate, "policy "+policy.Name, "budget gate", "--gate")
	if err != nil {
		return nil, err
	}
	budget, limits := budgets[topUp.Gate], map[string]v1alpha1.Limit{}
	maps.Copy(limits, budget.Limits)
	for _, override := range budget.Overrides {
		if override.Tenant == topUp.Tenant {
			maps.Copy(limits, override.Limits)
		}
	}
	topUp.Limit, err = oneOf(limits, topUp.Limit, fmt.Sprintf("in gate %s, tenant %q", topUp.Gate, topUp.Tenant), "limit", "--limit")
	return budget, err
}

// oneOf checks the name that was given or, with none, takes the only one.
func oneOf[T any](all map[string]T, given, owner, kind, flag string) (string, error) {
	names := slices.Sorted(maps.Keys(all))
	switch {
	case len(names) == 0:
		return "", fmt.Errorf("%s has no %s", owner, kind)
	case slices.Contains(names, given):
		return given, nil
	case given != "":
		return "", fmt.Errorf("%s has no %s %q; it has %s", owner, kind, given, strings.Join(names, ", "))
	case len(names) > 1:
		return "", fmt.Errorf("%s has more than one %s; pick one of %s with %s", owner, kind, strings.Join(names, ", "), flag)
	default:
		return names[0], nil
	}
}

// warnOfTenant catches a misspelt one. Any name could be a tenant's, so it cannot refuse.
func (d Desk) warnOfTenant(ctx context.Context, p *Plan, recordName, tenant string) {
	var record v1alpha1.GateBudget
	err := d.Client.Get(ctx, client.ObjectKey{Name: recordName}, &record)
	known := func(entry v1alpha1.TenantBudget) bool { return entry.Name == tenant }
	if err == nil && !slices.ContainsFunc(record.Status.Tenants, known) {
		p.warn("No tenant %q has used this budget in this period. `sluice usage` lists those that have.", tenant)
	}
}

// EndTopUps plans to take back a tenant's top-ups, of one gate or limit if that is given.
func (d Desk) EndTopUps(ctx context.Context, policyName string, which v1alpha1.TopUp) (*Plan, error) {
	none := fmt.Errorf("no top-up for tenant %q of policy %q is in force; `kubectl get gateoverrides` lists them", which.Tenant, policyName)
	return d.end(ctx, none, func(spec *v1alpha1.GateOverrideSpec) bool {
		have := spec.TopUp
		return have != nil && spec.Policy == policyName && have.Tenant == which.Tenant &&
			(which.Gate == "" || have.Gate == which.Gate) && (which.Limit == "" || have.Limit == which.Limit)
	})
}
