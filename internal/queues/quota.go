package queues

import (
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

// A Quota is what a queue may have of one resource and flavor, in thousandths.
type Quota struct {
	// Nominal is its own share, and Most what it can reach by borrowing.
	Nominal, Most float64
	// kept is the part of its share that it does not lend. shared is all that its cohort lends.
	kept, shared float64
}

func quotaOf(given kueue.ResourceQuota, shared float64) Quota {
	quota := Quota{Nominal: nominal(given), kept: nominal(given) - lent(given), shared: shared}
	if quota.Most = quota.kept + shared; given.BorrowingLimit != nil {
		quota.Most = min(quota.Most, quota.Nominal+workload.Thousandths(*given.BorrowingLimit))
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

func nominal(given kueue.ResourceQuota) float64 { return workload.Thousandths(given.NominalQuota) }

func lent(given kueue.ResourceQuota) float64 {
	if given.LendingLimit == nil {
		return nominal(given)
	}
	return min(nominal(given), workload.Thousandths(*given.LendingLimit))
}

// cohortTotals are what each cohort's members lend.
type cohortTotals map[string]map[workload.FlavorResource]float64

func (t cohortTotals) add(cohort string, groups []kueue.ResourceGroup, part func(kueue.ResourceQuota) float64) {
	if t[cohort] == nil {
		t[cohort] = map[workload.FlavorResource]float64{}
	}
	eachQuota(groups, func(of workload.FlavorResource, quota kueue.ResourceQuota) { t[cohort][of] += part(quota) })
}

func eachQuota(groups []kueue.ResourceGroup, do func(workload.FlavorResource, kueue.ResourceQuota)) {
	for _, group := range groups {
		for _, flavor := range group.Flavors {
			for _, quota := range flavor.Resources {
				do(workload.FlavorResource{Flavor: string(flavor.Name), Resource: string(quota.Name)}, quota)
			}
		}
	}
}
