package simkueue

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// victimsFor gives the fewest Workloads whose quota lets one have what it wants. There are none if it fits as it is.
func (k *Kueue) victimsFor(wl *kueue.Workload, wanted usage) (victims []*kueue.Workload, possible bool) {
	queue := k.queueOf(wl)
	if k.fits(queue, wanted, k.taken) {
		return nil, true
	}
	// A queue preempts only for what is within its own share.
	if queue.Spec.Preemption == nil || (taken{}).borrows(queue, wanted) {
		return nil, false
	}
	candidates := slices.DeleteFunc(k.holders(), func(other *kueue.Workload) bool {
		return !k.mayPreempt(wl, other) || len(overlap(other, wanted)) == 0
	})
	slices.SortFunc(candidates, func(a, b *kueue.Workload) int { return k.firstToGo(a, b, queue) })
	victims = k.fewest(queue, wanted, k.taken.clone(), candidates, func(t taken) bool { return !t.borrows(queue, wanted) })
	if victims == nil {
		// A queue that goes on borrowing takes nothing from its neighbours.
		own := slices.DeleteFunc(candidates, func(other *kueue.Workload) bool { return k.queueOf(other) != queue })
		victims = k.fewest(queue, wanted, k.taken.clone(), own, func(taken) bool { return true })
	}
	return victims, victims != nil
}

// fewest takes candidates until what is wanted fits and is allowed, and then spares those that the others make needless.
func (k *Kueue) fewest(queue *kueue.ClusterQueue, wanted usage, t taken, candidates []*kueue.Workload, allowed func(taken) bool) []*kueue.Workload {
	enough := func() bool { return k.fits(queue, wanted, t) && allowed(t) }
	var victims []*kueue.Workload
	for _, candidate := range candidates {
		theirs := k.queueOf(candidate)
		if enough() || theirs != queue && !t.borrows(theirs, overlap(candidate, wanted)) {
			continue
		}
		t.add(candidate, -1)
		victims = append(victims, candidate)
	}
	if !enough() {
		return nil
	}
	for i := len(victims) - 2; i >= 0; i-- {
		t.add(victims[i], 1)
		if enough() {
			victims = slices.Delete(victims, i, i+1)
		} else {
			t.add(victims[i], -1)
		}
	}
	return victims
}

// overlap gives, with no amounts, the quotas that a Workload has and that are wanted.
func overlap(wl *kueue.Workload, wanted usage) usage {
	both := usage{}
	for of := range usageOf(wl.Status.Admission) {
		if wanted[of] > 0 {
			both[of] = 0
		}
	}
	return both
}

func (k *Kueue) mayPreempt(wl, other *kueue.Workload) bool {
	queue, theirs := k.queueOf(wl), k.queueOf(other)
	rules := queue.Spec.Preemption
	if rules == nil || cohortOf(queue) != cohortOf(theirs) {
		return false
	}
	rule := rules.ReclaimWithinCohort
	if queue == theirs {
		rule = rules.WithinClusterQueue
	}
	switch rule {
	case kueue.PreemptionPolicyAny:
		return true
	case kueue.PreemptionPolicyLowerPriority:
		return priorityOf(other) < priorityOf(wl)
	case kueue.PreemptionPolicyLowerOrNewerEqualPriority:
		return priorityOf(other) < priorityOf(wl) || priorityOf(other) == priorityOf(wl) && queuedAt(wl).Before(queuedAt(other))
	default:
		return false
	}
}

// firstToGo puts first those that are being evicted, then those of other queues, of low priority, and that came last.
func (k *Kueue) firstToGo(a, b *kueue.Workload, queue *kueue.ClusterQueue) int {
	rank := func(wl *kueue.Workload) int {
		switch {
		case is(wl, kueue.WorkloadEvicted):
			return 0
		case k.queueOf(wl) != queue:
			return 1
		default:
			return 2
		}
	}
	reservedA := conditionOf(a, kueue.WorkloadQuotaReserved).LastTransitionTime
	reservedB := conditionOf(b, kueue.WorkloadQuotaReserved).LastTransitionTime
	return cmp.Or(rank(a)-rank(b), cmp.Compare(priorityOf(a), priorityOf(b)), reservedB.Compare(reservedA.Time), cmp.Compare(a.UID, b.UID))
}

func (k *Kueue) preempt(wl *kueue.Workload, victims []*kueue.Workload) {
	message := fmt.Sprintf("Preempted to accommodate a workload (UID: %s, JobUID: UNKNOWN)", wl.UID)
	for _, victim := range victims {
		if is(victim, kueue.WorkloadEvicted) {
			continue
		}
		k.UpdateStatus(victim.Name, func(victim *kueue.Workload) {
			k.Evict(victim, kueue.WorkloadEvictedByPreemption, message)
			k.set(victim, kueue.WorkloadPreempted, metav1.ConditionTrue, kueue.InClusterQueueReason, message)
		})
	}
}

// hasClosedGate counts a preemption gate with no entry in the status as closed.
func hasClosedGate(wl *kueue.Workload) bool {
	return slices.ContainsFunc(wl.Spec.PreemptionGates, func(gate kueue.PreemptionGate) bool {
		return !slices.ContainsFunc(wl.Status.PreemptionGates, func(state kueue.PreemptionGateState) bool {
			return state.Name == gate.Name && state.Position == kueue.PreemptionGatePositionOpen
		})
	})
}

func (k *Kueue) block(wl *kueue.Workload) {
	const why = "The preemption that it needs is gated"
	k.refuse(wl, why)
	if !is(wl, kueue.WorkloadBlockedOnPreemptionGates) {
		k.Update(wl.Name, func(wl *kueue.Workload) {
			k.set(wl, kueue.WorkloadBlockedOnPreemptionGates, metav1.ConditionTrue, kueue.PreemptionGated, why)
		})
	}
}
