package meter

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// A Book holds an Account for each budget gate and for each record, by the name of the record.
type Book struct {
	accounts map[string]*Account
	// lastEnd is when a run was last found to have ended.
	lastEnd time.Time
}

// NewBook returns an empty one.
func NewBook() *Book { return &Book{accounts: map[string]*Account{}} }

// Assign gives the Accounts to all the budgets that there are. Asked are those that own theirs.
func (b *Book) Assign(asked, all []*providers.Budget, now time.Time) {
	for name, a := range b.accounts {
		named := func(budget *providers.Budget) bool { return budget.Record == name }
		a.budget, a.owned = nil, slices.ContainsFunc(asked, named)
		a.renew(now)
		if a.deleted && (!a.owned || a.unreadable != nil) {
			delete(b.accounts, name)
		}
	}
	b.give(asked, now)
	b.give(all, now)
	for _, budget := range asked {
		b.accounts[budget.Record].owned = true
	}
	for name, a := range b.accounts {
		if a.unreadable == nil {
			a.carryOver(countsOf(name, all))
		}
		a.waiting = b.awaitedBy(name, a)
		if a.waiting != nil {
			a.since = now
		} else if a.owned {
			a.begun = true
		}
	}
}

// TopUp replaces the top-ups of all Accounts. One that was made in an earlier period adds nothing.
func (b *Book) TopUp(policies iter.Seq[*policy.Policy], now time.Time) {
	for _, a := range b.accounts {
		a.toppedUp = nil
	}
	seen := map[*policy.Policy]bool{}
	for p := range policies {
		if seen[p] {
			continue
		}
		seen[p] = true
		for _, topUp := range p.TopUps {
			a := b.accounts[topUp.Record]
			// One from a file has no time of its making.
			if a != nil && now.Before(topUp.Until) && !cmp.Or(topUp.MadeAt, now).Before(a.start) {
				a.topUp(topUp.Tenant, topUp.Limit, topUp.Hours.AsFloat64Slow())
			}
		}
	}
}

func (a *Account) topUp(tenant, limit string, hours float64) {
	if a.toppedUp == nil {
		a.toppedUp = map[string]map[string]float64{}
	}
	if a.toppedUp[tenant] == nil {
		a.toppedUp[tenant] = map[string]float64{}
	}
	a.toppedUp[tenant][limit] += hours
}

// give leaves an Account with the gate that had it, so that another which names the same record changes nothing of it.
func (b *Book) give(budgets []*providers.Budget, now time.Time) {
	for _, budget := range budgets {
		if a := b.accounts[budget.Record]; a != nil && a.policy == budget.Policy && a.gate == budget.Gate {
			b.Open(budget, now)
		}
	}
	for _, budget := range budgets {
		b.Open(budget, now)
	}
}

// awaitedBy says why an Account may not begin, if it looks like one that was renamed. To begin would refund every tenant.
func (b *Book) awaitedBy(record string, a *Account) error {
	if a.budget == nil || a.begun || a.stored != nil || a.hasSpending() {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(b.accounts)) {
		if old := b.accounts[name]; !old.owned && old.hasSpending() && (old.policy == a.policy || old.gate == a.gate) {
			return fmt.Errorf("there is no GateBudget %s yet, and %s has spending in this period and no gate. "+
				"To go on from that, set budget.record to %[2]s. To start afresh, delete GateBudget %[2]s", record, name)
		}
	}
	return nil
}

// Open returns a budget's Account, which begins now if it has none.
func (b *Book) Open(budget *providers.Budget, now time.Time) providers.Account {
	a := b.accounts[budget.Record]
	if a == nil {
		a = newAccount(now)
		a.calendar = calendarOf(budget)
		b.accounts[budget.Record] = a
	}
	a.renew(now)
	if a.budget == nil {
		a.keepFor(budget, now)
	}
	if !a.renewsAs(budget) {
		return &Account{waiting: fmt.Errorf("GateBudget %s is kept by gate %s/%s, which has another per or timeZone", budget.Record, a.policy, a.gate)}
	}
	return a
}

// Charge counts a claim's use for a stretch of time that is past, or gives that back if the stretch runs backwards.
// It goes on after the gate has been deleted.
func (b *Book) Charge(claim providers.Claim, from, to time.Time) {
	record, resource, _ := providers.BudgetOfPool(claim.Pool)
	if a := b.accounts[record]; a != nil && a.Err() == nil {
		a.charge(claim.Part, resource, claim.Amount, from, to)
	}
}
