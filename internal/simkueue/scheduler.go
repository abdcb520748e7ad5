package simkueue

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// Schedule runs one cycle, in which the head of each ClusterQueue is tried. It reports whether that changed anything.
func (k *Kueue) Schedule() bool {
	k.requeueInadmissible()
	versionBefore, inadmissibleBefore := k.version, len(k.inadmissible)
	heads := k.heads()
	borrows := map[*kueue.Workload]int{}
	for _, wl := range heads {
		if len(heads) > 1 && k.Try(wl).borrows {
			borrows[wl] = 1
		}
	}
	slices.SortFunc(heads, func(a, b *kueue.Workload) int { return cmp.Or(borrows[a]-borrows[b], turnOf(a).compare(turnOf(b))) })
	k.preemptors = nil
	for _, wl := range heads {
		k.schedule(wl)
	}
	return k.version != versionBefore || len(k.inadmissible) != inadmissibleBefore
}

func (k *Kueue) requeueInadmissible() {
	for cohort, at := range k.requeueAt {
		if at.After(k.Now()) {
			continue
		}
		delete(k.requeueAt, cohort)
		for name := range k.inadmissible {
			if queue := k.queueOf(k.Get(name)); queue == nil || cohortOf(queue) == cohort {
				delete(k.inadmissible, name)
			}
		}
	}
}

// AsksForQuota reports whether nothing of its own keeps a Workload out of its queue.
func (k *Kueue) AsksForQuota(wl *kueue.Workload) bool {
	queued := wl.Status.Admission == nil && !is(wl, kueue.WorkloadFinished)
	delayed := requeueAtOf(wl).After(k.Now()) || meta.IsStatusConditionFalse(wl.Status.Conditions, kueue.WorkloadRequeued)
	return queued && isActive(wl) && !delayed
}

// heads gives the first in line of each ClusterQueue. One that waits for its victims stays first.
func (k *Kueue) heads() (heads []*kueue.Workload) {
	served := map[*kueue.ClusterQueue]bool{}
	consider := func(wl *kueue.Workload) {
		if wl == nil || k.inadmissible[wl.Name] || !k.AsksForQuota(wl) || k.queueFault(wl) != "" || served[k.queueOf(wl)] {
			return
		}
		served[k.queueOf(wl)], heads = true, append(heads, wl)
	}
	for _, name := range k.preempting {
		consider(k.Get(name))
	}
	for i := 0; i < len(k.asking) && len(heads) < len(k.setup.ClusterQueues); i++ {
		consider(k.asking[i].Workload)
	}
	return heads
}

// An asker has its turn at hand.
type asker struct {
	*kueue.Workload
	turn turn
}

type turn struct {
	priority int32
	queuedAt time.Time
	uid      types.UID
}

func turnOf(wl *kueue.Workload) turn { return turn{priorityOf(wl), queuedAt(wl), wl.UID} }

func (t turn) compare(other turn) int {
	return cmp.Or(cmp.Compare(other.priority, t.priority), t.queuedAt.Compare(other.queuedAt), cmp.Compare(t.uid, other.uid))
}

func priorityOf(wl *kueue.Workload) int32 { return *cmp.Or(wl.Spec.Priority, new(int32)) }

// queuedAt is later than its creation while an eviction by a check stands.
func queuedAt(wl *kueue.Workload) time.Time {
	evicted := conditionOf(wl, kueue.WorkloadEvicted)
	if evicted.Status == metav1.ConditionTrue && evicted.Reason == kueue.WorkloadEvictedByAdmissionCheck {
		return evicted.LastTransitionTime.Time
	}
	return wl.CreationTimestamp.Time
}

func (k *Kueue) schedule(wl *kueue.Workload) {
	queue := k.queueOf(wl)
	if k.preempting[queue.Name] == wl.Name {
		delete(k.preempting, queue.Name)
	}
	if hasCheck(wl, kueue.CheckStateRetry) || hasCheck(wl, kueue.CheckStateRejected) {
		k.refuse(wl, "The workload has failed admission checks")
		k.setAside(wl, queue)
		return
	}
	switch attempt := k.Try(wl); {
	case attempt.Admission == nil:
		k.refuse(wl, attempt.Refusal)
		k.setAside(wl, queue)
		k.setAsideItsLike(wl, queue)
	case len(attempt.Victims) == 0 && !k.fitsBesidePreemptors(queue, attempt.Admission):
		// It stays first in line.
	case len(attempt.Victims) == 0:
		k.UpdateStatus(wl.Name, func(wl *kueue.Workload) { k.Reserve(wl, attempt.Admission) })
	case hasClosedGate(wl):
		k.block(wl)
		k.setAside(wl, queue)
	default:
		k.preempt(wl, attempt.Victims)
		k.refuse(wl, attempt.Refusal+". Pending the preemption of some workloads")
		k.preempting[queue.Name] = wl.Name
		k.preemptors = append(k.preemptors, &kueue.Workload{Status: kueue.WorkloadStatus{Admission: attempt.Admission}})
	}
}

// fitsBesidePreemptors keeps a neighbour from taking what a preemptor of this cycle has freed so far.
func (k *Kueue) fitsBesidePreemptors(queue *kueue.ClusterQueue, admission *kueue.Admission) bool {
	if len(k.preemptors) == 0 {
		return true
	}
	t := k.taken.clone()
	for _, preemptor := range k.preemptors {
		t.add(preemptor, 1)
	}
	return k.fits(queue, usageOf(admission), t)
}

// refuse writes only what is new, so a second refusal for the same reason cannot be seen.
func (k *Kueue) refuse(wl *kueue.Workload, why string) {
	said := conditionOf(wl, kueue.WorkloadQuotaReserved)
	if said.Message == why && said.ObservedGeneration == wl.Generation {
		return
	}
	k.UpdateStatus(wl.Name, func(wl *kueue.Workload) {
		k.Unreserve(wl, "Pending", why)
		wl.Status.ResourceRequests = nil
		for i := range wl.Spec.PodSets {
			set := &wl.Spec.PodSets[i]
			sums := kueue.PodSetRequest{Name: set.Name, Resources: requestsOf(set, set.Count)}
			wl.Status.ResourceRequests = append(wl.Status.ResourceRequests, sums)
		}
	})
}

// setAside does nothing under StrictFIFO, where a head that was refused stays in the way.
func (k *Kueue) setAside(wl *kueue.Workload, queue *kueue.ClusterQueue) {
	if queue.Spec.QueueingStrategy != kueue.StrictFIFO {
		k.inadmissible[wl.Name] = true
	}
}

func (k *Kueue) setAsideItsLike(wl *kueue.Workload, queue *kueue.ClusterQueue) {
	if !k.OneOfEachShape {
		return
	}
	for _, other := range k.Workloads {
		near := k.AsksForQuota(other) && k.queueOf(other) == queue && priorityOf(other) == priorityOf(wl)
		if near && equality.Semantic.DeepEqual(other.Spec.PodSets, wl.Spec.PodSets) {
			k.setAside(other, queue)
		}
	}
}
