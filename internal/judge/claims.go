package judge

import (
	"slices"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// Taken is what a Workload that was let through takes: for each pool, the larger of what its grant records and what
// today's policies work out. The grant is nil if there is no record.
func (r *Round) Taken(policies []*policy.Policy, view *providers.Workload, grant *workload.Grant) []ledger.Claim {
	today, whole := r.claimsToday(policies, view, grant)
	if grant == nil {
		return today
	}
	recorded := grant.Claims
	// Hours are promised only by the tenant that pays.
	rate := r.Spent.Rate(today, view, grant)
	if len(rate) > 0 {
		today, recorded = slices.DeleteFunc(today, meter.Charged), slices.DeleteFunc(slices.Clone(recorded), meter.Charged)
	}
	if full := workload.WithAllPods(view); full != view && whole {
		// The record is of all the pods, and some have gone since.
		if before, whole := r.claimsToday(policies, full, grant); whole {
			recorded = ledger.Less(recorded, ledger.Less(before, today))
		}
	}
	taken := ledger.Larger(today, recorded)
	for i := len(today); i < len(taken); i++ {
		if claim := &taken[i]; claim.Note != "" && claim.Detail == nil {
			claim.Detail = providers.RecordedDetail{Note: claim.Note, Workload: view}
		}
	}
	return append(taken, rate...)
}

// Steady reports whether Taken will give the same in later rounds, for the same policies, view and grant.
func (r *Round) Steady(policies []*policy.Policy, claims []ledger.Claim) bool {
	for _, p := range policies {
		for _, g := range r.policies[p].gates {
			if !g.Steady() || g.unusable != nil || g.allowance.usedUp() {
				return false
			}
		}
	}
	return !slices.ContainsFunc(claims, meter.Charged)
}

// Credit is what the running pods of an elastic job's replaced slice hand on to the next. Its owner can edit what today's
// policies see, so that never counts for more than the record.
func (r *Round) Credit(policies []*policy.Policy, view *providers.Workload, grant *workload.Grant) []ledger.Claim {
	running, _ := r.claimsToday(policies, workload.WithRunningPods(view), grant)
	// A new slice's run time begins afresh, so the hours promised to the old one do not cover it.
	running = slices.DeleteFunc(running, func(claim ledger.Claim) bool { return claim.Lasts > 0 })
	if grant == nil {
		return running
	}
	return ledger.Smaller(running, grant.Claims)
}

// claimsToday also reports whether every gate could tell.
func (r *Round) claimsToday(policies []*policy.Policy, view *providers.Workload, grant *workload.Grant) (claims []ledger.Claim, whole bool) {
	whole = true
	for _, p := range policies {
		for _, g := range r.policies[p].gates {
			if !g.Claimer() {
				continue
			}
			began := r.Stopwatch.read()
			demand, failed := g.demand(view)
			r.charge(g, began)
			whole = whole && failed == nil && demand.Err == nil
			if failed != nil && grant == nil && !slices.Contains(r.uncounted, g) {
				g.unusable, r.uncounted = failed, append(r.uncounted, g)
			}
			for _, claim := range demand.Claims {
				if !slices.Contains(g.pools, claim.Pool) {
					g.pools = append(g.pools, claim.Pool)
				}
				if demand.Err != nil && !ledger.Bookable(claim) {
					claim.Amount = movedAmount(grant, g.ID, claim.Pool)
				}
				if ledger.Bookable(claim) {
					claims = append(claims, ledger.Claim{Claim: claim, Gate: g.ID})
				}
			}
		}
	}
	return claims, whole
}

// movedAmount is what a gate once claimed of another pool. One edit can both move a gate and make it fail on a Workload.
func movedAmount(grant *workload.Grant, gate, pool string) float64 {
	if grant != nil {
		if at := slices.IndexFunc(grant.Claims, func(c ledger.Claim) bool { return c.Gate == gate }); at >= 0 && grant.Claims[at].Pool != pool {
			return grant.Claims[at].Amount
		}
	}
	return 0
}
