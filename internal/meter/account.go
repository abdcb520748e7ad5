package meter

import (
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/internal/wallclock"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// An Account is what one budget's tenants have spent in the present period. It implements providers.Account.
type Account struct {
	// budget is nil while no gate owns it. policy and gate name the last that did.
	budget       *providers.Budget
	policy, gate string
	// unreadable is why its record cannot be used, if so. It then counts nothing.
	unreadable error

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
	if calendar := calendarOf(budget); a.calendar != calendar {
		a.calendar = calendar
		a.start, a.end = calendar.Period(now)
	}
}

func (a *Account) renew(now time.Time) {
	if a.unreadable == nil && !now.Before(a.end) {
		a.start, a.end = a.calendar.Period(now)
		a.spent = map[string]map[string]float64{}
	}
}

func (a *Account) charge(tenant, resource string, amount float64, from, to time.Time) {
	a.renew(to)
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
func (a *Account) Err() error { return a.unreadable }

// Spent implements providers.Account.
func (a *Account) Spent(tenant, resource string) float64 { return a.spent[tenant][resource] }

// Tenants implements providers.Account.
func (a *Account) Tenants() []string { return slices.Sorted(maps.Keys(a.spent)) }

// HasRoomFor implements providers.Account.
func (a *Account) HasRoomFor(tenant string) bool {
	return len(a.spent) < providers.MostBudgetTenants || a.spent[tenant] != nil
}
