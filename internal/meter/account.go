package meter

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/wallclock"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// clockSkew is how far the clock of the replica that wrote a record may be ahead of this one's.
const clockSkew = time.Minute

// An Account is what one budget's tenants have spent in the present period. It implements providers.Account.
type Account struct {
	// budget is nil while it has no gate. policy and gate name the last that it had.
	budget       *providers.Budget
	policy, gate string
	// owned is set while some ClusterQueue asks its gate, and begun from the first time that it was owned and not waiting.
	owned, begun bool
	// stored is the record as it was last seen. It is nil if there is none yet, or if it has been deleted.
	stored  *v1alpha1.GateBudget
	deleted bool
	// unreadable is why its record cannot be used, and waiting why it may not begin one. With either it counts nothing.
	unreadable, waiting error

	calendar   wallclock.Calendar
	start, end time.Time
	// Use before since is in the record that was read, or from before there was a budget.
	since time.Time
	// spent is in resource-hours, by tenant and resource.
	spent map[string]map[string]float64
}

func calendarOf(budget *providers.Budget) wallclock.Calendar {
	return wallclock.Calendar{Per: budget.Per, Zone: budget.Zone}
}

// keepFor gives the Account to a gate. If the calendar was edited, what is spent carries over.
func (a *Account) keepFor(budget *providers.Budget, now time.Time) {
	a.budget, a.policy, a.gate = budget, budget.Policy, budget.Gate
	if !a.renewsAs(budget) {
		a.calendar = calendarOf(budget)
		a.start, a.end = a.calendar.Period(now)
	}
}

func (a *Account) renewsAs(budget *providers.Budget) bool {
	return a.calendar.Per == budget.Per && a.calendar.Zone.String() == budget.Zone.String()
}

func (a *Account) renew(now time.Time) {
	if a.unreadable != nil {
		return
	}
	// A record that is dated in the future would count nothing until then.
	if a.since.After(now.Add(clockSkew)) {
		a.since = now
		a.start, a.end = a.calendar.Period(now)
	}
	if !now.Before(a.end) {
		a.start, a.end = a.calendar.Period(now)
		a.spent = map[string]map[string]float64{}
	}
}

func (a *Account) hasSpending() bool {
	for _, resources := range a.spent {
		for _, hours := range resources {
			if hours > 0 {
				return true
			}
		}
	}
	return false
}

func (a *Account) charge(tenant, resource string, amount float64, from, to time.Time) {
	first := workload.Later(a.since, a.start)
	hours := workload.Later(to, first).Sub(workload.Later(from, first)).Hours()
	if amount*hours == 0 {
		return
	}
	if a.spent[tenant] == nil {
		a.spent[tenant] = map[string]float64{}
	}
	a.spent[tenant][resource] = max(0, a.spent[tenant][resource]+amount*hours)
}

// Err implements providers.Account.
func (a *Account) Err() error { return cmp.Or(a.unreadable, a.waiting) }

// Spent implements providers.Account.
func (a *Account) Spent(tenant, resource string) float64 { return a.spent[tenant][resource] }

// Tenants implements providers.Account.
func (a *Account) Tenants() []string { return slices.Sorted(maps.Keys(a.spent)) }

// HasRoomFor implements providers.Account.
func (a *Account) HasRoomFor(tenant string) bool {
	return len(a.spent) < providers.MostBudgetTenants || a.spent[tenant] != nil
}
