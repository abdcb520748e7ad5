package workload

import (
	"math"

	"k8s.io/apimachinery/pkg/api/resource"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A FlavorResource is what a quota is of.
type FlavorResource struct{ Flavor, Resource string }

// A Quota is what a queue may have of one FlavorResource, in thousandths.
type Quota struct {
	// Nominal is its own share, and Most what it can reach by borrowing.
	Nominal, Most float64
	// kept is the part of its share that it does not lend. shared is all that its cohort lends.
	kept, shared float64
}

func quotaOf(given kueue.ResourceQuota, shared float64) Quota {
	quota := Quota{Nominal: nominal(given), kept: nominal(given) - lent(given), shared: shared}
	if quota.Most = quota.kept + shared; given.BorrowingLimit != nil {
		quota.Most = min(quota.Most, quota.Nominal+thousandths(*given.BorrowingLimit))
	}
	return quota
}

// Drawn is what a queue that has so much would draw from its cohort to get more.
func (q Quota) Drawn(has, more float64) float64 {
	return max(0, has+more-q.kept) - max(0, has-q.kept)
}

// Allows reports whether a queue that has so much can get more, when all the cohort's queues have drawn so much.
func (q Quota) Allows(has, drawn, more float64) bool {
	return has+more <= q.Most && drawn+q.Drawn(has, more) <= q.shared
}

func nominal(given kueue.ResourceQuota) float64 { return thousandths(given.NominalQuota) }

func lent(given kueue.ResourceQuota) float64 {
	if given.LendingLimit == nil {
		return nominal(given)
	}
	return min(nominal(given), thousandths(*given.LendingLimit))
}

func thousandths(amount resource.Quantity) float64 {
	return math.Round(min(amount.AsApproximateFloat64(), largestAmount) * 1000)
}

// cohortTotals are what each cohort's members lend.
type cohortTotals map[string]map[FlavorResource]float64

func (t cohortTotals) add(cohort string, groups []kueue.ResourceGroup, part func(kueue.ResourceQuota) float64) {
	if t[cohort] == nil {
		t[cohort] = map[FlavorResource]float64{}
	}
	eachQuota(groups, func(of FlavorResource, quota kueue.ResourceQuota) { t[cohort][of] += part(quota) })
}

func eachQuota(groups []kueue.ResourceGroup, do func(FlavorResource, kueue.ResourceQuota)) {
	for _, group := range groups {
		for _, flavor := range group.Flavors {
			for _, quota := range flavor.Resources {
				do(FlavorResource{string(flavor.Name), string(quota.Name)}, quota)
			}
		}
	}
}
