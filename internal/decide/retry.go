package decide

import (
	"slices"
	"time"

	"github.com/sethvargo/go-retry"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

const (
	jitterPercent = 20
	// maxDoublings takes the shortest delay past the longest.
	maxDoublings = 32
)

// holdLimit is how long this entry's findings let the Workload keep its quota, and whether one is of its own making.
func (p *pass) holdLimit(t *tracked, e entry, findings []Finding) (limit time.Duration, own bool) {
	// Evicting a scale-up would stop the running job, and a preemptor would evict others again at every attempt.
	if t.object.Replaces != "" || p.engine.preemptors[t.object.UID] {
		return policy.Forever, false
	}
	limit = policy.Forever
	for i := range findings {
		switch f := &findings[i]; {
		case !f.enforced():
		case f.Verdict.Reason == reasonBadPolicy || f.Verdict.Reason == reasonBadAdmission:
			return policy.Forever, false
		case f.Policy != e.policy || f.Verdict.Reason == reasonRampUp || f.Verdict.Reason == reasonNoAnswerYet:
		case f.gate == nil:
			limit = min(limit, e.policy.Hold)
		default:
			limit, own = min(limit, e.policy.HoldOf(f.gate.Gate)), own || f.Verdict.Own
		}
	}
	return limit, own
}

func (p *pass) holdOrRetry(t *tracked, findings []Finding) {
	for _, e := range t.ours {
		limit, own := p.holdLimit(t, e, findings)
		if e.state.State != kueue.CheckStatePending || !p.elapsed(t.heldAt(e), limit) || t.write.busy(p.now) ||
			t.anyOther(kueue.CheckStateRetry, kueue.CheckStateRejected) {
			continue
		}
		build := func(action *Action) { p.beginRetry(action, e, findings) }
		if own && len(p.ownRetries) < p.affordable {
			p.ownRetries = append(p.ownRetries, newAction(t, Retry, build))
			return
		}
		// This Retry may yet lose its turn to those, so a reason is given first.
		if t.toldAReason() && len(p.planned[Retry]) < p.affordable {
			p.plan(t, Retry, build)
			return
		}
		break
	}
	p.explain(t, findings, Explain)
}

func (p *pass) beginRetry(action *Action, due entry, findings []Finding) {
	t := action.tracked
	record := workload.Record{HeldSince: t.firstHeldAt(due), Attempts: 1, ReservedAt: t.object.ReservedAt, Admission: *t.object.Assignment}
	// The record is written before the Retry, which may fail. That must not count as an attempt.
	if before := t.object.Record; before != nil && before.ReservedAt.Equal(record.ReservedAt) {
		record.Attempts = before.Attempts
	} else if before != nil {
		record.Attempts = max(before.Attempts, before.Attempts+1)
	}
	delay := p.delay(due.policy, record)
	record.RequeueAt = p.now.Truncate(time.Second).Add(delay)
	if t.object.OurBackoff() {
		// Kueue never moves requeueAt earlier.
		record.RequeueAt = workload.Later(record.RequeueAt, t.object.RequeueAt)
	}
	next := backoffWords(&record)
	for _, e := range t.ours {
		record.Checks = append(record.Checks, e.state.Name)
		if e.index != due.index && !e.policy.Shadow {
			p.set(action, e.index, kueue.CheckStatePending, holdingWords(e.policy, findings, next))
		}
	}
	written := p.decide(action, due, kueue.CheckStateRetry, firstReason(due.policy, findings), holdingWords(due.policy, findings, next))
	written.RequeueAfterSeconds = new(int32(delay / time.Second))
	action.Record = record.Encode()
}

// delay is in whole seconds, as Kueue counts them.
func (p *pass) delay(pol *policy.Policy, record workload.Record) time.Duration {
	// Capped before the jitter so that long waits stay spread out, and after it so that max holds.
	backoff := retry.WithCappedDuration(pol.Max, retry.WithJitterPercent(jitterPercent, retry.WithCappedDuration(pol.Max, retry.NewExponential(pol.Initial))))
	var delay time.Duration
	for range min(record.Attempts, maxDoublings) {
		delay, _ = backoff.Next()
	}
	// A deadline acts only on a reserved Workload, so it must be back by then.
	if left := pol.Deadline - p.now.Sub(record.HeldSince); pol.Deadline > 0 && left > 0 {
		delay = min(delay, left+time.Second)
	}
	return max(time.Second, delay.Round(time.Second))
}

// continueRetry follows our Retry on a Workload that still has its quota.
func (p *pass) continueRetry(t *tracked, stillHeld bool) {
	ours := t.object.OurBackoff() && !t.anyOther(kueue.CheckStateRetry)
	switch {
	case ours && (!stillHeld || t.anyOther(kueue.CheckStateRejected)):
		// Kueue acts on nothing, not even a rejection, until the delay is over.
		p.wake(t)
	case t.object.RequeueAt.IsZero() || t.anyOther(kueue.CheckStateRejected):
	case slices.ContainsFunc(t.ours, func(e entry) bool { return e.state.State == kueue.CheckStateRetry && e.policy.ReleaseQuota }):
		p.plan(t, Release, p.finishEviction)
	}
}

// finishEviction writes what Kueue's own eviction would. Kueue puts that off until the delay is over, and so keeps
// the quota from everyone else meanwhile.
func (p *pass) finishEviction(action *Action) {
	t := action.tracked
	if t.object.OurBackoff() && t.anyOther(kueue.CheckStateRetry) {
		// The other check's Retry is about to vanish, and its delay is not ours to end.
		record := *t.object.Record
		record.RequeueAt = time.Time{}
		action.Record = record.Encode()
	}
	for i, before := range t.object.Checks {
		switch before.State {
		case kueue.CheckStateRetry:
			attempts := int32(1)
			if before.RetryCount != nil {
				attempts += *before.RetryCount
			}
			action.Checks[i].RetryCount = &attempts
		case kueue.CheckStateReady:
			action.Checks[i].RetryCount, action.Checks[i].Message = nil, resetByEviction+". Previously: Ready"
		default:
			continue
		}
		action.Checks[i].State, action.Checks[i].LastTransitionTime = kueue.CheckStatePending, metav1.NewTime(p.now)
	}
	action.Conditions = slices.Clone(t.object.Conditions)
	meta.SetStatusCondition(&action.Conditions, metav1.Condition{
		Type: kueue.WorkloadEvicted, Status: metav1.ConditionTrue, Reason: kueue.WorkloadEvictedByAdmissionCheck,
		Message: "Sluice gave the quota back while the Workload backs off", LastTransitionTime: metav1.NewTime(p.now),
		ObservedGeneration: t.object.Generation,
	})
}
