package meter

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// Charged reports whether a claim is on a budget.
func Charged(claim ledger.Claim) bool { return recordOf(claim) != "" }

func recordOf(claim ledger.Claim) string {
	record, _, _ := providers.BudgetOfPool(claim.Pool)
	return record
}

// Rate is what a Workload is charged for each hour, given what today's gates claim for it. Each budget has one payer: the
// tenant that the grant records or, failing that, today's. So it is with the weights. Pods that have been reclaimed or scaled
// away cost nothing.
func (b *Book) Rate(today []ledger.Claim, view *providers.Workload, grant *workload.Grant) (rate []ledger.Claim) {
	for _, claim := range recordedIn(grant) {
		rate = b.inherited(rate, claim)
	}
	for i := range rate {
		rate[i].Amount *= b.shareLeft(view, rate[i].Pool)
	}
	for _, claim := range today {
		if adds(rate, claim) {
			claim.Part = payer(rate, claim)
			rate = append(rate, claim)
		}
	}
	return rate
}

// recordedIn gives a grant's claims on budgets. The grant may be nil.
func recordedIn(grant *workload.Grant) (claims []ledger.Claim) {
	if grant == nil {
		return nil
	}
	for _, claim := range grant.Claims {
		if adds(claims, claim) && payer(claims, claim) == claim.Part {
			claims = append(claims, claim)
		}
	}
	return claims
}

// adds reports whether a claim is on a budget's pool that a rate lacks. Gates that share a record charge it only once.
func adds(rate []ledger.Claim, claim ledger.Claim) bool {
	return Charged(claim) && !slices.ContainsFunc(rate, func(other ledger.Claim) bool { return other.Pool == claim.Pool })
}

// payer is the tenant that a rate charges to the budget of a claim, or else the claim's own.
func payer(rate []ledger.Claim, claim ledger.Claim) string {
	for _, other := range rate {
		if recordOf(other) == recordOf(claim) {
			return other.Part
		}
	}
	return claim.Part
}

// shareLeft is the part of a budget's resource that is used by pods which have not finished.
func (b *Book) shareLeft(view *providers.Workload, pool string) float64 {
	record, limit, _ := providers.BudgetOfPool(pool)
	a := b.accounts[record]
	if a == nil || a.budget == nil || len(a.budget.Counts[limit]) < 2 {
		return shareOfResource(view, limit)
	}
	all := a.budget.Rate(limit, workload.WithAllPods(view))
	if all == 0 {
		return 1
	}
	return a.budget.Rate(limit, view) / all
}

// shareOfResource needs no gate, and so also serves for one that has been deleted.
func shareOfResource(view *providers.Workload, resource string) float64 {
	var all, left float64
	for _, set := range view.PodSets {
		used := float64(set.Count)
		if name := corev1.ResourceName(resource); name != corev1.ResourcePods {
			requests := set.Requests[name]
			used = requests.AsApproximateFloat64()
		}
		all += used
		left += used - used*float64(set.Reclaimed)/float64(max(1, set.Count))
	}
	if all == 0 {
		return 1
	}
	return left / all
}

// rateUnder keeps the rate from before for a gate that fails, as when a namespace has lost its team. A run with no grant
// would else be free.
func (b *Book) rateUnder(gates []*policy.Gate, view *providers.Workload, grant *workload.Grant, before []ledger.Claim) []ledger.Claim {
	var today []ledger.Claim
	for _, gate := range gates {
		demand, crash := gate.DemandOf(nil, view)
		for _, claim := range demand.Claims {
			today = append(today, ledger.Claim{Claim: claim, Gate: gate.ID})
		}
		if demand.Err != nil || crash != nil {
			ofOthers := func(claim ledger.Claim) bool { return recordOf(claim) != gate.Budget().Record }
			today = append(today, slices.DeleteFunc(slices.Clone(before), ofOthers)...)
		}
	}
	return b.Rate(today, view, grant)
}

// grantOf is nil for a run that Sluice did not let through, though it may have an earlier run's grant.
func grantOf(wl *workload.Digest) *workload.Grant {
	d := wl.Decision
	if d == nil || wl.ReservedAt.After(d.ReservedAt) && !wl.ReservedAt.After(wl.AdmittedAt) {
		return nil
	}
	return d.Grant
}
