package engine

import (
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

// A quota is how much of Kueue's quota is taken, in one pass. It decides whose turn it is, and never a grant.
type quota struct {
	queues  map[*workload.Queue]*queueUse
	cohorts map[string]amounts
}

type queueUse struct {
	// cohort has only what its queues draw from it.
	own, cohort amounts
	// lastHolder is the Workload with quota that is last in line, and so the first to be preempted.
	lastHolder *tracked
	// neighbourBorrows is set if another queue of the cohort has more than its share.
	neighbourBorrows bool
}

type amounts map[workload.FlavorResource]amount

// An amount is what is taken, and how much of that by Workloads that run.
type amount struct{ taken, running float64 }

// quota is worked out only in a pass that has queued Workloads.
func (p *pass) quota() *quota {
	if p.quotaTaken != nil {
		return p.quotaTaken
	}
	q := &quota{queues: map[*workload.Queue]*queueUse{}, cohorts: map[string]amounts{}}
	for _, t := range p.engine.line {
		if queue := p.engine.queueHolding(t); queue != nil {
			q.take(queue, t.usesNow(), t.object.Stage == workload.Running)
			q.of(queue).lastHolder = t
		}
	}
	borrowers := map[string][]*workload.Queue{}
	for queue, use := range q.queues {
		for of, amount := range use.own {
			if amount.taken > queue.Quotas[of].Nominal {
				borrowers[queue.Cohort] = append(borrowers[queue.Cohort], queue)
			}
		}
	}
	for _, queue := range p.engine.queues.ByName {
		if queue.Reclaims && slices.ContainsFunc(borrowers[queue.Cohort], func(other *workload.Queue) bool { return other != queue }) {
			q.of(queue).neighbourBorrows = true
		}
	}
	p.quotaTaken = q
	return q
}

// queueHolding returns the queue whose quota a Workload has, if any.
func (e *Engine) queueHolding(t *tracked) *workload.Queue {
	if wl := t.object; wl.Assignment != nil && wl.Stage != workload.Finished {
		return e.queues.ByName[wl.Assignment.ClusterQueue]
	}
	return nil
}

func (q *quota) of(queue *workload.Queue) *queueUse {
	use := q.queues[queue]
	if use == nil {
		if q.cohorts[queue.Cohort] == nil {
			q.cohorts[queue.Cohort] = amounts{}
		}
		use = &queueUse{own: amounts{}, cohort: q.cohorts[queue.Cohort]}
		q.queues[queue] = use
	}
	return use
}

func (q *quota) take(queue *workload.Queue, uses []workload.Use, running bool) {
	for _, use := range uses {
		sums, limits := q.of(queue), queue.Quotas[use.Of]
		own, cohort := sums.own[use.Of], sums.cohort[use.Of]
		cohort.taken += limits.Drawn(own.taken, use.Thousandths)
		own.taken += use.Thousandths
		if running {
			cohort.running += limits.Drawn(own.running, use.Thousandths)
			own.running += use.Thousandths
		}
		sums.own[use.Of], sums.cohort[use.Of] = own, cohort
	}
}

func (q *quota) lacks(queue *workload.Queue, use workload.Use) bool {
	sums := q.of(queue)
	return !queue.Quotas[use.Of].Allows(sums.own[use.Of].taken, sums.cohort[use.Of].taken, use.Thousandths)
}

// has reports whether the queue has so much free. There are no uses where the queue is not known.
func (q *quota) has(queue *workload.Queue, uses []workload.Use) bool {
	return !slices.ContainsFunc(uses, func(use workload.Use) bool { return q.lacks(queue, use) })
}

// wouldHave reports whether it would, once all that does not run has given its quota back.
func (q *quota) wouldHave(queue *workload.Queue, uses []workload.Use) bool {
	return !slices.ContainsFunc(uses, func(use workload.Use) bool {
		sums := q.of(queue)
		return !queue.Quotas[use.Of].Allows(sums.own[use.Of].running, sums.cohort[use.Of].running, use.Thousandths)
	})
}

// couldPreempt reports whether a Workload lacks quota, and its queue lets it take that from someone.
func (q *quota) couldPreempt(t *tracked, pr *prospects) bool {
	if pr.queue == nil {
		return false
	}
	use := q.of(pr.queue)
	hasVictim := use.neighbourBorrows
	switch victim := use.lastHolder; {
	case victim == nil:
	case pr.queue.WithinQueue == kueue.PreemptionPolicyLowerPriority:
		hasVictim = hasVictim || victim.priority < t.priority
	case pr.queue.WithinQueue == kueue.PreemptionPolicyLowerOrNewerEqualPriority:
		hasVictim = hasVictim || servedFirst(t, victim) < 0
	}
	return hasVictim && pr.any(func(o *option) bool { return !q.has(pr.queue, o.uses) })
}
