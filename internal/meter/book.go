// Package meter counts what the tenants of budget gates have spent. It is for one goroutine, and does no I/O.
package meter

import (
	"strings"
	"time"

	"sluice.dev/sluice/providers"
)

const poolPrefix = "budget/"

// A Gate judges by a Book.
type Gate interface {
	// Open gives the Reading for one pass.
	Open(book *Book, now time.Time) providers.Reading
}

// A Book holds an Account for each budget gate that there is, or has been.
type Book struct{ accounts map[Name]*Account }

// A Name is that of a gate, and so of its Account.
type Name struct{ Policy, Gate string }

// Pool is that of the claims on one resource, whose part is the tenant. It is stored with grants.
func (n Name) Pool(resource string) string {
	return poolPrefix + n.Policy + "/" + n.Gate + "/" + resource
}

// An Account is what one gate's tenants have spent in the present period.
type Account struct {
	// Unreadable is why its record cannot be used, if so. It then counts nothing.
	Unreadable error

	calendar   Calendar
	start, end time.Time
	// Use before since is in the record that was read, or from before there was a budget.
	since time.Time
	// spent is in resource-hours, by tenant and resource.
	spent map[string]map[string]float64
	// limits are those of the gate that opened it last, at openedAt.
	limits   Limits
	openedAt time.Time
}

// Limits are a gate's.
type Limits interface {
	Resources() []string
	// Hours reports false if the tenant has no limit on that.
	Hours(tenant, resource string) (float64, bool)
}

// NewBook returns an empty one.
func NewBook() *Book { return &Book{accounts: map[Name]*Account{}} }

// Open returns a gate's Account, which begins now if it has none. If the gate's calendar was edited, what is spent carries over.
func (b *Book) Open(name Name, calendar Calendar, limits Limits, now time.Time) *Account {
	a := b.accounts[name]
	if a == nil {
		a = &Account{calendar: calendar, since: now}
		b.accounts[name] = a
	}
	a.renew(now)
	if a.limits, a.openedAt = limits, now; a.calendar != calendar {
		a.calendar = calendar
		a.start, a.end = calendar.Period(now)
	}
	return a
}

func (a *Account) renew(now time.Time) {
	if a.Unreadable == nil && !now.Before(a.end) {
		a.start, a.end = a.calendar.Period(now)
		a.spent = map[string]map[string]float64{}
	}
}

// Spent gives the resource-hours of the present period.
func (a *Account) Spent(tenant, resource string) float64 { return a.spent[tenant][resource] }

// HasRoomFor reports whether a tenant's use can be recorded.
func (a *Account) HasRoomFor(tenant string) bool {
	return len(a.spent) < MostTenants || a.spent[tenant] != nil
}

// Charge counts a claim's use for a stretch of time that is past. It goes on after the gate has been deleted.
func (b *Book) Charge(claim providers.Claim, from, to time.Time) {
	rest, metered := strings.CutPrefix(claim.Pool, poolPrefix)
	policy, rest, _ := strings.Cut(rest, "/")
	gate, resource, _ := strings.Cut(rest, "/")
	a := b.accounts[Name{policy, gate}]
	if !metered || a == nil || a.Unreadable != nil {
		return
	}
	a.renew(to)
	if hours := min(to.Sub(from), to.Sub(a.since), to.Sub(a.start)).Hours(); hours > 0 {
		if a.spent[claim.Part] == nil {
			a.spent[claim.Part] = map[string]float64{}
		}
		a.spent[claim.Part][resource] += claim.Amount * hours
	}
}
