package meter

import (
	"time"

	"sluice.dev/sluice/providers"
)

// A Book holds an Account for each budget gate that there is, or has been, by the name of its record.
type Book struct{ accounts map[string]*Account }

// NewBook returns an empty one.
func NewBook() *Book { return &Book{accounts: map[string]*Account{}} }

// keep opens the Accounts of these budgets, and leaves all others without a gate.
func (b *Book) keep(budgets []*providers.Budget, now time.Time) {
	for _, a := range b.accounts {
		a.budget = nil
		a.renew(now)
	}
	for _, budget := range budgets {
		b.Open(budget, now)
	}
}

// Open returns a budget's Account, which begins now if it has none.
func (b *Book) Open(budget *providers.Budget, now time.Time) providers.Account {
	a := b.accounts[budget.Record]
	if a == nil {
		a = &Account{calendar: calendarOf(budget), since: now}
		b.accounts[budget.Record] = a
	}
	a.renew(now)
	a.keepFor(budget, now)
	return a
}

// Charge counts a claim's use for a stretch of time that is past, or gives that back if the stretch runs backwards.
// It goes on after the gate has been deleted.
func (b *Book) Charge(claim providers.Claim, from, to time.Time) {
	record, resource, _ := providers.BudgetOfPool(claim.Pool)
	if a := b.accounts[record]; a != nil && a.unreadable == nil {
		a.charge(claim.Part, resource, claim.Amount, from, to)
	}
}
