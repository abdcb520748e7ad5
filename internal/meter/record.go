package meter

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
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
		b.Observe(&records[i])
	}
	return b
}

// Observe takes a version of a record. An Account that has spending knows better, and its record is written again.
func (b *Book) Observe(record *v1alpha1.GateBudget) {
	known, read := b.accounts[record.Name], accountIn(record)
	switch {
	case known == nil, known.unreadable != nil, record.Spec.Format > recordFormat:
		b.accounts[record.Name] = read
	// The watch may bring our own last write of a period after that has ended.
	case read.hasSpending() && !known.hasSpending() && read.end.After(known.start):
		b.accounts[record.Name] = read
	default:
		known.stored, known.deleted = record, false
	}
}

// Forget notes that a record has been deleted. It is written again if a gate owns it.
func (b *Book) Forget(record string) {
	if a := b.accounts[record]; a != nil {
		a.stored, a.deleted = nil, true
	}
}

func accountIn(record *v1alpha1.GateBudget) *Account {
	spec, status := &record.Spec, &record.Status
	a := newAccount(status.CountedUntil.Time)
	a.policy, a.gate, a.stored = spec.Policy, spec.Gate, record
	zone, err := wallclock.Zone(spec.TimeZone)
	switch {
	case spec.Format > recordFormat:
		err = errors.New("it is from a later version of Sluice")
	case spec.Format < recordFormat:
		err = fmt.Errorf("spec.format must be %d", recordFormat)
	case status.CountedUntil.IsZero():
		err = errors.New("its status needs times such as 2027-01-05T09:00:00Z")
	}
	if err != nil {
		a.unreadable = fmt.Errorf("GateBudget %s cannot be read: %w", record.Name, err)
		return a
	}
	a.calendar = wallclock.Calendar{Per: spec.Per, Zone: zone}
	a.start, a.end = a.calendar.Period(a.since)
	a.spent = map[string]map[string]float64{}
	for _, tenant := range status.Tenants {
		a.spent[tenant.Name] = map[string]float64{}
		for resource, hours := range tenant.Resources {
			a.spent[tenant.Name][resource] = max(0, hours.Spent)
			a.counted[resource] = []string{resource}
		}
	}
	maps.Copy(a.counted, status.Weighted)
	maps.Copy(a.heirs, status.DeepCopy().CarriedOver)
	return a
}

// Records gives what should be stored, in the order of their names. Each has the resource version that it is to replace, if any.
func (b *Book) Records(granted providers.TimedLedger, now time.Time) (records []v1alpha1.GateBudget) {
	for _, name := range slices.Sorted(maps.Keys(b.accounts)) {
		a := b.accounts[name]
		tenants := a.statement(name, granted, now)
		// A gate that no queue asks yet begins no record, as it may be about to take the place of another.
		wanted := len(tenants) > 0 || a.owned || a.budget != nil && a.stored != nil
		// Left as it is, a record of an ended period would have each new leader work that out again, from less.
		outdated := a.stored != nil && len(a.stored.Status.Tenants) > 0 && a.stored.Status.PeriodEnd.Time.Before(a.end)
		if a.Err() != nil || !wanted && !outdated {
			continue
		}
		record := v1alpha1.GateBudget{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "GateBudget"},
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: v1alpha1.GateBudgetSpec{
				Format: recordFormat, Policy: a.policy, Gate: a.gate,
				Per: a.calendar.Per, TimeZone: v1alpha1.TimeZone(a.calendar.Zone.String()),
			},
			Status: v1alpha1.GateBudgetStatus{PeriodEnd: metav1.NewTime(a.end), CountedUntil: metav1.NewMicroTime(now), Tenants: tenants},
		}
		a.noteLimits(&record.Status)
		if a.stored != nil {
			record.ResourceVersion = a.stored.ResourceVersion
		}
		records = append(records, record)
	}
	return records
}

// Unstored drops those of the Book's Records that need no write. While nothing runs, none does.
func (b *Book) Unstored(records []v1alpha1.GateBudget) []v1alpha1.GateBudget {
	return slices.DeleteFunc(records, func(record v1alpha1.GateBudget) bool {
		stored := b.accounts[record.Name].stored
		if stored == nil || stored.Spec != record.Spec {
			return false
		}
		// The record must also get past each run that it was not charged for. An edit could make the next leader charge that.
		was := stored.Status
		current := !was.CountedUntil.Time.Before(b.lastEnd.Truncate(time.Microsecond)) && !was.CountedUntil.After(record.Status.CountedUntil.Time)
		was.CountedUntil = record.Status.CountedUntil
		return current && equality.Semantic.DeepEqual(was, record.Status)
	})
}

// statement lists, by name, each tenant that has spent, been promised or been given anything.
func (a *Account) statement(record string, granted providers.TimedLedger, now time.Time) (tenants []v1alpha1.TenantBudget) {
	pools, rest := providers.Budget{Record: record}, providers.Stretch{Now: now, From: now, To: a.end}
	all := map[string]map[string]v1alpha1.Hours{}
	enter := func(tenant, resource string) {
		if all[tenant] == nil {
			all[tenant] = map[string]v1alpha1.Hours{}
		}
		promised := granted.Promised(pools.Pool(resource), tenant, rest)
		hours := v1alpha1.Hours{Spent: a.Spent(tenant, resource), Promised: promised, ToppedUp: a.ToppedUp(tenant, resource)}
		hours.Limit = limitOf(a.budget, tenant, resource)
		if hours.Limit != nil {
			*hours.Limit += hours.ToppedUp
		}
		all[tenant][resource] = hours
	}
	for _, byTenant := range []map[string]map[string]float64{a.spent, a.toppedUp} {
		for tenant, resources := range byTenant {
			for resource := range resources {
				enter(tenant, resource)
			}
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

// noteLimits adds what the next leader needs to carry hours over. A budget that has never had weights adds nothing.
func (a *Account) noteLimits(status *v1alpha1.GateBudgetStatus) {
	status.Weighted, status.CarriedOver = map[string][]string{}, map[string]map[string]float64{}
	for limit, resources := range a.counted {
		if len(resources) > 1 {
			status.Weighted[limit] = resources
		}
	}
	for limit, heirs := range a.heirs {
		status.CarriedOver[limit] = maps.Clone(heirs)
	}
}
