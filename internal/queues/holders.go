package queues

import (
	"iter"

	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

// A Holder is a Workload that has quota.
type Holder struct {
	UID   types.UID
	Queue *Queue
	Uses  []workload.Use
	Turn  workload.Turn
}

// Holders are all of them at one moment.
type Holders struct {
	Usage
	byCohort map[string][]Holder
	// newest is when the youngest holder of each queue and priority was queued.
	newest map[rank]workload.Turn
	// survivors is what is still taken once a preemptor has evicted all that it may. It is nil if it may evict none.
	survivors map[preemptor]*Usage
}

type rank struct {
	queue    *Queue
	priority int32
}

// A preemptor stands for all Workloads that may evict the same holders.
type preemptor struct {
	rank
	evictsEqual bool
}

// NewHolders begins with none.
func NewHolders() *Holders {
	return &Holders{NewUsage(), map[string][]Holder{}, map[rank]workload.Turn{}, map[preemptor]*Usage{}}
}

// Add must not be called once a question about preemption has been asked.
func (h *Holders) Add(holder Holder) {
	h.Take(holder.Queue, holder.Uses)
	h.byCohort[holder.Queue.Cohort] = append(h.byCohort[holder.Queue.Cohort], holder)
	at := rank{holder.Queue, holder.Turn.Priority}
	if holder.Turn.Since.After(h.newest[at].Since) {
		h.newest[at] = holder.Turn
	}
}

// FitsByPreempting reports whether a Workload would have that quota once it had evicted all that its queue lets it.
// It errs towards yes, since Kueue has more ways to spare a holder than are known here.
func (h *Holders) FitsByPreempting(queue *Queue, turn workload.Turn, uses []workload.Use) bool {
	survivors := h.survivorsOf(queue, turn)
	return survivors != nil && survivors.Fits(queue, uses)
}

// HasVictimFor reports whether there is any holder that a Workload may evict.
func (h *Holders) HasVictimFor(queue *Queue, turn workload.Turn) bool {
	return h.survivorsOf(queue, turn) != nil
}

// Evictable yields the holders that a Workload may evict.
func (h *Holders) Evictable(queue *Queue, turn workload.Turn) iter.Seq[Holder] {
	by := h.preemptor(queue, turn)
	return func(yield func(Holder) bool) {
		for _, holder := range h.byCohort[queue.Cohort] {
			if h.mayEvict(by, holder) && !yield(holder) {
				return
			}
		}
	}
}

func (h *Holders) preemptor(queue *Queue, turn workload.Turn) preemptor {
	at := rank{queue, turn.Priority}
	return preemptor{at, h.newest[at].Since.After(turn.Since)}
}

func (h *Holders) survivorsOf(queue *Queue, turn workload.Turn) *Usage {
	if !preempts(queue.WithinQueue) && !preempts(queue.WithinCohort) {
		return nil
	}
	by := h.preemptor(queue, turn)
	if survivors, known := h.survivors[by]; known {
		return survivors
	}
	survivors := NewUsage()
	h.survivors[by] = nil
	for _, holder := range h.byCohort[queue.Cohort] {
		if h.mayEvict(by, holder) {
			h.survivors[by] = &survivors
			survivors.Take(holder.Queue, h.notReclaimable(queue, holder))
		} else {
			survivors.Take(holder.Queue, holder.Uses)
		}
	}
	return h.survivors[by]
}

// notReclaimable is what a holder in another queue has within that queue's own share. Kueue evicts nobody for that.
func (h *Holders) notReclaimable(by *Queue, holder Holder) (uses []workload.Use) {
	for _, use := range holder.Uses {
		if holder.Queue != by && !h.borrows(holder.Queue, []workload.Use{use}) {
			uses = append(uses, use)
		}
	}
	return uses
}

func preempts(rule kueue.PreemptionPolicy) bool {
	return rule != "" && rule != kueue.PreemptionPolicyNever
}

func (h *Holders) mayEvict(by preemptor, holder Holder) bool {
	rule := by.queue.WithinQueue
	if holder.Queue != by.queue {
		if !h.borrows(holder.Queue, holder.Uses) {
			return false
		}
		rule = by.queue.WithinCohort
	}
	switch rule {
	case kueue.PreemptionPolicyAny:
		return true
	case kueue.PreemptionPolicyLowerPriority:
		return holder.Turn.Priority < by.priority
	case kueue.PreemptionPolicyLowerOrNewerEqualPriority:
		return holder.Turn.Priority < by.priority || holder.Turn.Priority == by.priority && by.evictsEqual
	default:
		return false
	}
}
