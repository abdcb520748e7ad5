package engine

import (
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

// A preemptorRank stands for the Workloads that may evict the same others.
type preemptorRank struct {
	queue    *queues.Queue
	priority int32
}

// isPreempting reports whether Kueue has shown that it evicts others for a waiter, or is about to. That is no guess.
func (w *waiter) isPreempting() bool {
	opened := w.object.MayPreemptSince()
	justOpened := !opened.IsZero() && !policy.Elapsed(opened, w.Now, decide.KeepTime)
	asks := w.Stage == decide.Queued && (w.object.AsksToPreempt || justOpened)
	return asks || len(w.pass.quota().victims[w.object.UID]) > 0
}

// claimsOfVictims are those that end if a waiter preempts: of the Workloads that Kueue has picked, or else of all that it could.
func (p *pass) claimsOfVictims(w *waiter) []ledger.Claim {
	q := p.quota()
	if picked := q.victims[w.object.UID]; len(picked) > 0 {
		return p.claimsOf(picked)
	}
	rank := preemptorRank{w.choices.Queue, w.object.Turn.Priority}
	if _, known := q.evictableClaims[rank]; !known {
		var evictable []*tracked
		for holder := range q.holders.Evictable(rank.queue, w.object.Turn) {
			evictable = append(evictable, p.engine.workloads[holder.UID])
		}
		q.evictableClaims[rank] = p.claimsOf(evictable)
	}
	return q.evictableClaims[rank]
}

func (p *pass) claimsOf(holders []*tracked) []ledger.Claim {
	var claims []ledger.Claim
	for _, t := range holders {
		if t.object.Stage == workload.Running || t.stage() == decide.Granted {
			claims = append(claims, p.takenBy(t)...)
		}
	}
	return ledger.Summed(claims)
}
