package meter

import (
	"maps"
	"slices"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/providers"
)

// counts has, for each limit, the resources that it counts and their weights.
type counts map[string]map[string]float64

// countsOf joins those of the budgets that share a record.
func countsOf(record string, budgets []*providers.Budget) counts {
	all := counts{}
	for _, budget := range budgets {
		if budget.Record == record {
			maps.Copy(all, budget.Counts)
		}
	}
	return all
}

// carryOver hands the hours of each limit that is gone to those which now count its resources, and did not before.
// So an edit that gives a limit weights, or another name, refunds nobody.
func (a *Account) carryOver(now counts) {
	for _, old := range slices.Sorted(maps.Keys(a.counted)) {
		heirs := a.heirsOf(old, now)
		if len(heirs) > 0 {
			a.bequeath(old, heirs)
		}
	}
	for limit, resources := range now {
		a.counted[limit] = slices.Sorted(maps.Keys(resources))
		delete(a.heirs, limit)
	}
}

// heirsOf gives each with the weight that the old hours count at. Hours that were weighted already stay as they are.
func (a *Account) heirsOf(old string, now counts) map[string]float64 {
	if now[old] != nil {
		return nil
	}
	heirs := map[string]float64{}
	for limit, weights := range now {
		for _, resource := range a.counted[old] {
			weight, counted := weights[resource]
			if !counted || slices.Contains(a.counted[limit], resource) {
				continue
			}
			heirs[limit] = weight
			if len(a.counted[old]) > 1 {
				heirs[limit] = 1
			}
		}
	}
	return heirs
}

func (a *Account) bequeath(old string, heirs map[string]float64) {
	for _, hours := range a.spent {
		moveToHeirs(hours, old, heirs)
	}
	for _, earlier := range a.heirs {
		moveToHeirs(earlier, old, heirs)
	}
	a.heirs[old] = heirs
	delete(a.counted, old)
}

// moveToHeirs gives what one limit has to its heirs, at their weights.
func moveToHeirs(byLimit map[string]float64, old string, heirs map[string]float64) {
	amount, found := byLimit[old]
	if !found {
		return
	}
	for limit, weight := range heirs {
		byLimit[limit] += amount * weight
	}
	delete(byLimit, old)
}

// inherited adds a recorded claim to a rate. One on a limit that is gone goes to its heirs.
func (b *Book) inherited(rate []ledger.Claim, claim ledger.Claim) []ledger.Claim {
	record, limit, _ := providers.BudgetOfPool(claim.Pool)
	a := b.accounts[record]
	if a == nil || a.heirs[limit] == nil {
		return plus(rate, claim)
	}
	pools := providers.Budget{Record: record}
	for _, heir := range slices.Sorted(maps.Keys(a.heirs[limit])) {
		share := claim
		share.Pool, share.Amount = pools.Pool(heir), claim.Amount*a.heirs[limit][heir]
		rate = plus(rate, share)
	}
	return rate
}

func plus(rate []ledger.Claim, claim ledger.Claim) []ledger.Claim {
	at := slices.IndexFunc(rate, func(other ledger.Claim) bool { return other.Pool == claim.Pool })
	if at < 0 {
		return append(rate, claim)
	}
	rate[at].Amount += claim.Amount
	return rate
}
