package meter

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/wallclock"
	"sluice.dev/sluice/providers"
)

const recordFormat = 1

// Load returns the Book that the records were made from.
func Load(records []v1alpha1.GateBudget) *Book {
	b := NewBook()
	for i := range records {
		b.accounts[records[i].Name] = accountIn(&records[i])
	}
	return b
}

func accountIn(record *v1alpha1.GateBudget) *Account {
	spec, status := &record.Spec, &record.Status
	a := &Account{policy: spec.Policy, gate: spec.Gate, since: status.CountedUntil.Time, spent: map[string]map[string]float64{}}
	zone, err := wallclock.Zone(spec.TimeZone)
	if spec.Format != recordFormat {
		err = errors.New("it is from a later version of Sluice")
	}
	if err != nil {
		a.unreadable = fmt.Errorf("GateBudget %s cannot be read: %w", record.Name, err)
		return a
	}
	a.calendar = wallclock.Calendar{Per: spec.Per, Zone: zone}
	a.start, a.end = a.calendar.Period(a.since)
	for _, tenant := range status.Tenants {
		a.spent[tenant.Name] = map[string]float64{}
		for resource, hours := range tenant.Resources {
			a.spent[tenant.Name][resource] = max(0, hours.Spent)
		}
	}
	return a
}

// Records gives what is to be stored, in the order of their names. It leaves out an Account that has no gate and is empty.
func (b *Book) Records(granted providers.TimedLedger, now time.Time) (records []v1alpha1.GateBudget) {
	for _, name := range slices.Sorted(maps.Keys(b.accounts)) {
		a := b.accounts[name]
		if a.unreadable != nil || len(a.spent) == 0 && a.budget == nil {
			continue
		}
		records = append(records, v1alpha1.GateBudget{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "GateBudget"},
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: v1alpha1.GateBudgetSpec{
				Format: recordFormat, Policy: a.policy, Gate: a.gate,
				Per: a.calendar.Per, TimeZone: v1alpha1.TimeZone(a.calendar.Zone.String()),
			},
			Status: v1alpha1.GateBudgetStatus{
				PeriodEnd: metav1.NewTime(a.end), CountedUntil: metav1.NewMicroTime(now), Tenants: a.statement(name, granted, now),
			},
		})
	}
	return records
}

// statement lists, by name, each tenant that has spent or been promised anything.
func (a *Account) statement(record string, granted providers.TimedLedger, now time.Time) (tenants []v1alpha1.TenantBudget) {
	pools, rest := providers.Budget{Record: record}, providers.Stretch{Now: now, From: now, To: a.end}
	all := map[string]map[string]v1alpha1.Hours{}
	enter := func(tenant, resource string) {
		if all[tenant] == nil {
			all[tenant] = map[string]v1alpha1.Hours{}
		}
		promised := granted.Promised(pools.Pool(resource), tenant, rest)
		all[tenant][resource] = v1alpha1.Hours{Spent: a.Spent(tenant, resource), Promised: promised, Limit: a.limit(tenant, resource)}
	}
	for tenant, resources := range a.spent {
		for resource := range resources {
			enter(tenant, resource)
		}
	}
	if a.budget != nil {
		for _, resource := range a.budget.Resources {
			for _, tenant := range granted.Parts(pools.Pool(resource)) {
				enter(tenant, resource)
			}
		}
	}
	for _, tenant := range slices.Sorted(maps.Keys(all)) {
		tenants = append(tenants, v1alpha1.TenantBudget{Name: tenant, Resources: all[tenant]})
	}
	return tenants
}

// limit is nil if no gate sets one.
func (a *Account) limit(tenant, resource string) *float64 {
	if a.budget == nil {
		return nil
	}
	if hours, limited := a.budget.Limit(tenant, resource); limited {
		return &hours
	}
	return nil
}
