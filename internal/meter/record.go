package meter

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/wallclock"
)

const recordFormat = 1

// These keep a record within etcd's limit of 1.5 MiB for an object.
const (
	MostTenants   = 2000
	MostResources = 4
	LongestTenant = 128
)

// Load returns the Book that the records were made from.
func Load(records []v1alpha1.GateBudget) *Book {
	b := NewBook()
	for i := range records {
		spec, status := &records[i].Spec, &records[i].Status
		zone, err := wallclock.Zone(spec.TimeZone)
		if spec.Format != recordFormat {
			err = errors.New("it is from a later version of Sluice")
		}
		a := &Account{calendar: Calendar{spec.Per, zone}, since: status.CountedUntil.Time, spent: map[string]map[string]float64{}}
		if b.accounts[Name{spec.Policy, spec.Gate}] = a; err != nil {
			a.Unreadable = fmt.Errorf("GateBudget %s cannot be read: %w", records[i].Name, err)
			continue
		}
		a.start, a.end = a.calendar.Period(a.since)
		for _, tenant := range status.Tenants {
			a.spent[tenant.Name] = map[string]float64{}
			for resource, hours := range tenant.Resources {
				a.spent[tenant.Name][resource] = max(0, hours.Spent)
			}
		}
	}
	return b
}

// Records gives what is to be stored after a pass. It leaves out an account that has no gate and is empty.
func (b *Book) Records(granted ledger.View, now time.Time) (records []v1alpha1.GateBudget) {
	for name, a := range b.accounts {
		if a.renew(now); a.Unreadable != nil || len(a.spent) == 0 && !a.openedAt.Equal(now) {
			continue
		}
		records = append(records, v1alpha1.GateBudget{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "GateBudget"},
			ObjectMeta: metav1.ObjectMeta{Name: name.Policy + "." + name.Gate},
			Spec:       v1alpha1.GateBudgetSpec{Format: recordFormat, Policy: name.Policy, Gate: name.Gate, Per: a.calendar.Per, TimeZone: v1alpha1.TimeZone(a.calendar.Zone.String())},
			Status:     v1alpha1.GateBudgetStatus{PeriodEnd: metav1.NewTime(a.end), CountedUntil: metav1.NewMicroTime(now), Tenants: a.Statement(name, granted, now)},
		})
	}
	return records
}

// Statement lists, by name, each tenant that has spent or been promised anything.
func (a *Account) Statement(name Name, granted ledger.View, now time.Time) (tenants []v1alpha1.TenantBudget) {
	all := map[string]map[string]v1alpha1.Hours{}
	enter := func(tenant, resource string) {
		if all[tenant] == nil {
			all[tenant] = map[string]v1alpha1.Hours{}
		}
		hours := v1alpha1.Hours{Spent: a.Spent(tenant, resource), Promised: granted.Promised(name.Pool(resource), tenant, ledger.Stretch{Now: now, From: now, To: a.end})}
		if a.openedAt.Equal(now) {
			if limit, limited := a.limits.Hours(tenant, resource); limited {
				hours.Limit = &limit
			}
		}
		all[tenant][resource] = hours
	}
	for tenant, resources := range a.spent {
		for resource := range resources {
			enter(tenant, resource)
		}
	}
	if a.openedAt.Equal(now) {
		for _, resource := range a.limits.Resources() {
			for _, tenant := range granted.Parts(name.Pool(resource)) {
				enter(tenant, resource)
			}
		}
	}
	for _, tenant := range slices.Sorted(maps.Keys(all)) {
		tenants = append(tenants, v1alpha1.TenantBudget{Name: tenant, Resources: all[tenant]})
	}
	return tenants
}
