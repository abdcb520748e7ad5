package engine

import (
	"cmp"
	"slices"

	"sluice.dev/sluice/internal/workload"
)

// wants are the quotas that Workloads which would pass are waiting for.
type wants map[cohortQuota]want

type cohortQuota struct {
	cohort string
	of     workload.FlavorResource
}

type want struct {
	// last is the one that Kueue would come to last, and largest the most that any asks for.
	last    *tracked
	largest float64
	// queue is nil if they are in several.
	queue *workload.Queue
}

func (w wants) add(t *tracked, queue *workload.Queue, use workload.Use) {
	key := cohortQuota{queue.Cohort, use.Of}
	known, exists := w[key]
	switch {
	case !exists:
		known.last, known.queue = t, queue
	case aheadForKueue(known.last, t):
		known.last = t
	}
	if known.queue != queue {
		known.queue = nil
	}
	known.largest = max(known.largest, use.Thousandths)
	w[key] = known
}

func aheadForKueue(a, b *tracked) bool {
	return cmp.Or(cmp.Compare(b.priority, a.priority), a.object.QueuedAt.Compare(b.object.QueuedAt)) <= 0
}

// anyOf reports whether someone waits for some of this quota.
func (w wants) anyOf(queue *workload.Queue, uses []workload.Use) bool {
	return slices.ContainsFunc(uses, func(use workload.Use) bool { return w[cohortQuota{queue.Cohort, use.Of}].last != nil })
}

// inTheWay reports whether Kueue could give such quota to this queued Workload first.
func (w wants) inTheWay(t *tracked, pr *prospects) bool {
	return len(w) > 0 && pr.any(func(o *option) bool {
		return slices.ContainsFunc(o.uses, func(use workload.Use) bool {
			wanted := w[cohortQuota{pr.queue.Cohort, use.Of}]
			return wanted.last != nil && (wanted.queue != pr.queue || aheadForKueue(t, wanted.last) || use.Thousandths < wanted.largest)
		})
	})
}
