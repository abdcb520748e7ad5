package engine

import (
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

// A quota is how much of Kueue's quota is taken, in one pass. It decides whose turn it is, and never a grant.
type quota struct {
	holders *queues.Holders
	// expected also has what the waiters served so far are due. lasting is that, less what is going to be given back.
	expected, lasting queues.Usage
	// leaving are being evicted before they have started.
	leaving []queues.Holder
	// unsettled are the cohorts in which a waiter served so far is due quota.
	unsettled map[string]bool
	// victims are those of each preemptor that still have their quota.
	victims         map[types.UID][]*tracked
	evictableClaims map[preemptorRank][]ledger.Claim
}

// quota is worked out only in a pass that has waiters.
func (p *pass) quota() *quota {
	if p.knownQuota != nil {
		return p.knownQuota
	}
	q := &quota{
		holders: queues.NewHolders(), lasting: queues.NewUsage(), unsettled: map[string]bool{},
		victims: map[types.UID][]*tracked{}, evictableClaims: map[preemptorRank][]ledger.Claim{},
	}
	for _, t := range p.engine.inOrder {
		queue := p.engine.queueHolding(t)
		if queue == nil {
			continue
		}
		holder := queues.Holder{UID: t.object.UID, Queue: queue, Uses: t.quotaInUse(), Turn: t.object.Turn}
		q.holders.Add(holder)
		if t.object.Preempted {
			q.victims[t.object.PreemptedBy] = append(q.victims[t.object.PreemptedBy], t)
		}
		if t.object.Stage == workload.Leaving {
			q.leaving = append(q.leaving, holder)
		} else if !t.mayGiveQuotaBack() {
			q.lasting.Take(queue, holder.Uses)
		}
	}
	q.expected = q.holders.Clone()
	p.knownQuota = q
	return q
}

func (q *quota) expect(queue *queues.Queue, uses []workload.Use) {
	q.expected.Take(queue, uses)
	q.lasting.Take(queue, uses)
}

// mayGiveQuotaBack is also true in the moment between a reservation and Kueue's listing of its checks.
func (t *tracked) mayGiveQuotaBack() bool {
	unlisted := t.object.Stage == workload.Reserved && len(t.object.Checks) == 0
	return unlisted || t.stage() == decide.Reserved && !t.keepsQuota
}
