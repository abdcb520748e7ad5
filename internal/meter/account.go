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

	calendar wallclock.Calendar
	period
	ended []*endedPeriod
	// Use before since is in the record that was read, or from before there was a budget.
	since time.Time
	// toppedUp is in hours, by tenant and limit.
	toppedUp map[string]map[string]float64
	// counted has the resources of each limit, also of one that is gone and has no heirs.
	counted map[string][]string
	// heirs has, for each limit that was carried over, those that took its hours and at what weight.
	heirs map[string]map[string]float64
}

func newAccount(since time.Time) *Account {
	return &Account{since: since, counted: map[string][]string{}, heirs: map[string]map[string]float64{}}
}

// A period has what was spent in it, in resource-hours, by tenant and limit.
type period struct {
	start, end time.Time
	spent      map[string]map[string]float64
}

// charge counts the part of a stretch of time that is in the period, and reports whether there is any.
func (p *period) charge(tenant, limit string, amount float64, from, to time.Time) bool {
	within := func(at time.Time) time.Time { return earlier(workload.Later(at, p.start), p.end) }
	hours := within(to).Sub(within(from)).Hours()
	if amount*hours == 0 {
		return false
	}
	if p.spent[tenant] == nil {
		p.spent[tenant] = map[string]float64{}
	}
	p.spent[tenant][limit] = max(0, p.spent[tenant][limit]+amount*hours)
	return true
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
	a.ended = slices.DeleteFunc(a.ended, func(ended *endedPeriod) bool { return now.Sub(ended.closedAt) > endedOpenFor })
	a.endPeriods(now)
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

func (a *Account) charge(tenant, limit string, amount float64, from, to time.Time) {
	from, to = workload.Later(from, a.since), workload.Later(to, a.since)
	a.period.charge(tenant, limit, amount, from, to)
	for _, ended := range a.ended {
		changed := ended.charge(tenant, limit, amount, from, to)
		if changed {
			ended.usage = nil
		}
	}
}

// Err implements providers.Account.
func (a *Account) Err() error { return cmp.Or(a.unreadable, a.waiting) }

// Spent implements providers.Account.
func (a *Account) Spent(tenant, resource string) float64 { return a.spent[tenant][resource] }

// Tenants implements providers.Account.
func (a *Account) Tenants() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a.spent)), maps.Keys(a.toppedUp))
	slices.Sort(names)
	return slices.Compact(names)
}

// ToppedUp implements providers.Account.
func (a *Account) ToppedUp(tenant, resource string) float64 { return a.toppedUp[tenant][resource] }

// HasRoomFor implements providers.Account.
func (a *Account) HasRoomFor(tenant string) bool {
	return len(a.spent) < providers.MostBudgetTenants || a.spent[tenant] != nil
}
