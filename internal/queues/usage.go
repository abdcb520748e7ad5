package queues

import (
	"maps"
	"slices"

	"sluice.dev/sluice/internal/workload"
)

// A Usage is how much quota is taken.
type Usage struct {
	byQueue map[queueQuota]float64
	// byCohort has only what its queues draw from it.
	byCohort map[cohortQuota]float64
}

type queueQuota struct {
	queue *Queue
	of    workload.FlavorResource
}

type cohortQuota struct {
	cohort string
	of     workload.FlavorResource
}

// NewUsage returns an empty one.
func NewUsage() Usage { return Usage{map[queueQuota]float64{}, map[cohortQuota]float64{}} }

// Clone returns one that changes by itself.
func (u Usage) Clone() Usage { return Usage{maps.Clone(u.byQueue), maps.Clone(u.byCohort)} }

// Take counts quota as used.
func (u Usage) Take(queue *Queue, uses []workload.Use) { u.add(queue, uses, 1) }

// Free undoes Take.
func (u Usage) Free(queue *Queue, uses []workload.Use) { u.add(queue, uses, -1) }

func (u Usage) add(queue *Queue, uses []workload.Use, sign float64) {
	for _, use := range uses {
		own, more := queueQuota{queue, use.Of}, sign*use.Thousandths
		u.byCohort[cohortQuota{queue.Cohort, use.Of}] += queue.Quotas[use.Of].Drawn(u.byQueue[own], more)
		u.byQueue[own] += more
	}
}

// Lacks reports whether the queue has less than that free.
func (u Usage) Lacks(queue *Queue, use workload.Use) bool {
	has, drawn := u.byQueue[queueQuota{queue, use.Of}], u.byCohort[cohortQuota{queue.Cohort, use.Of}]
	return !queue.Quotas[use.Of].Allows(has, drawn, use.Thousandths)
}

// Fits reports whether it lacks none of them.
func (u Usage) Fits(queue *Queue, uses []workload.Use) bool {
	return !slices.ContainsFunc(uses, func(use workload.Use) bool { return u.Lacks(queue, use) })
}

// LacksAnyOf reports whether, to have what it wants, the queue lacks a sort of quota that another Workload has.
func (u Usage) LacksAnyOf(queue *Queue, wants, theirs []workload.Use) bool {
	return slices.ContainsFunc(wants, func(want workload.Use) bool {
		return u.Lacks(queue, want) && slices.ContainsFunc(theirs, func(use workload.Use) bool { return use.Of == want.Of })
	})
}

func (u Usage) borrows(queue *Queue, uses []workload.Use) bool {
	return slices.ContainsFunc(uses, func(use workload.Use) bool {
		return u.byQueue[queueQuota{queue, use.Of}] > queue.Quotas[use.Of].Nominal
	})
}
