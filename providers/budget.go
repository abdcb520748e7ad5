package providers

import (
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// These keep the record of an Account within etcd's limit of 1.5 MiB for an object.
const (
	MostBudgetTenants   = 2000
	MostBudgetResources = 4
	LongestBudgetTenant = 128
)

// A Metered gate judges by what its tenants have spent. It has an empty key, and is a Claimer: while a Workload runs,
// Sluice charges its claims on the Budget's pools to the tenant that is their Part. Only built-in types are metered.
type Metered interface {
	// Budget never changes.
	Budget() *Budget
	// With gives the Reading for one pass. The Account is good for that pass only.
	With(account Account, now time.Time) Reading
}

// A Budget is the terms on which an Account is kept.
type Budget struct {
	// Record names the GateBudget that the Account is stored in.
	Record       string
	Policy, Gate string
	Per          v1alpha1.Period
	Zone         *time.Location
	// Resources name all the limits that any tenant has. One with weights may have any name.
	Resources []string
	// Limit gives a tenant's hours of one for each period, or false if it has no such limit.
	Limit func(tenant, resource string) (float64, bool)
	// Counts has, for each limit, the resources that it counts and their usual weights.
	Counts map[string]map[string]float64
	// Rate is what a Workload uses of a limit in an hour.
	Rate func(limit string, workload *Workload) float64
}

const budgetPools = "budget/"

// Pool is that of the claims on one resource. The record teams.hours has the pool budget/teams/hours/cpu.
func (b *Budget) Pool(resource string) string {
	first, last := "", b.Record
	if dot := strings.LastIndexByte(b.Record, '.'); dot >= 0 {
		first, last = b.Record[:dot], b.Record[dot+1:]
	}
	return budgetPools + first + "/" + last + "/" + resource
}

// BudgetOfPool is the inverse of Budget.Pool. It reports false for a pool that is no budget's.
func BudgetOfPool(pool string) (record, resource string, ok bool) {
	rest, ok := strings.CutPrefix(pool, budgetPools)
	if !ok {
		return "", "", false
	}
	first, rest, _ := strings.Cut(rest, "/")
	last, resource, ok := strings.Cut(rest, "/")
	return strings.TrimPrefix(first+"."+last, "."), resource, ok
}

// An Account is what a budget's tenants have spent in the present period.
type Account interface {
	// Err says why what was spent is not known, if so.
	Err() error
	// Spent is in resource-hours.
	Spent(tenant, resource string) float64
	// ToppedUp is the hours that were added to a tenant's limit for this period.
	ToppedUp(tenant, resource string) float64
	// Tenants lists, in order, those that have spent anything or were topped up.
	Tenants() []string
	// HasRoomFor reports whether a tenant's use can be recorded.
	HasRoomFor(tenant string) bool
}
