// Package decide says which write a Workload is due. It knows nothing of the engine's state, and nothing overrules it.
//
// A situation is what a Workload says of itself. A case adds what the gates and the other Workloads make of it.
// An intent is the answer. A delay is a wait without quota: a park, or a backoff if the Workload has given quota back.
package decide

import (
	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/judge"
)

// A Kind is a sort of write. Writes are made in this order.
type Kind int

// The kinds.
const (
	Nothing Kind = iota
	// TakeBack turns a Ready that Kueue has not used yet into Pending.
	TakeBack
	// Reset turns a verdict left over from an earlier reservation into Pending.
	Reset
	Grant
	// Pause stops a running Workload.
	Pause
	// LetPreempt opens our preemption gate.
	LetPreempt
	Reject
	// Release evicts a Workload whose Retry has left it its quota.
	Release
	// Requeue finishes an eviction that Kueue has left half done.
	Requeue
	// Wake ends a delay.
	Wake
	// Renew makes a delay longer.
	Renew
	// Steer changes which flavors a queued Workload can be given.
	Steer
	// Park keeps a queued Workload from taking quota. It goes before Retry, or that quota would go to the next held one.
	Park
	// Retry is paced, so it cannot starve Hold, as a flood of new reasons would starve it.
	Retry
	// Hold says why a Workload waits.
	Hold
	// EndEviction takes back the Evicted condition. While that stands, Kueue does not follow edits to the job.
	EndEviction
	// Tell says why a queued Workload waits or is steered, and changes nothing else.
	Tell
	// Kinds is their number.
	Kinds
)

// An Intent is the write that a Workload is due.
type Intent struct {
	Kind Kind
	// By is the check that says Retry or Rejected, also to park or pause.
	By *Check
}

// IntentOf is the table "What is written to a Workload" in CONTRIBUTING.md, row for row.
func IntentOf(c *Case) Intent {
	switch c.Stage {
	case Stranded:
		return Intent{Kind: Requeue}
	case Leftover:
		// A Ready would admit it unchecked at the next reservation, and a Retry or Rejected would keep it from getting one.
		return Intent{Kind: Reset}
	case Queued:
		return c.whenQueued()
	case Reserved:
		return c.whenReserved()
	case Granted, PartlyGranted:
		if by := c.startStoppedBy(); by != nil {
			return Intent{Retry, by}
		}
		return Intent{Kind: c.whenGranted()}
	case Retrying:
		return Intent{Kind: c.whenRetrying()}
	case Parked:
		return c.whenParked()
	default:
		return c.whenUnasked()
	}
}

func (c *Case) whenQueued() Intent {
	by := c.parkedBy()
	parks := by != nil && c.worthParking()
	switch {
	case parks && !c.withScheduler():
		return Intent{Park, by}
	case c.steeredWrongly():
		return Intent{Kind: Steer}
	case c.Workload.AsksToPreempt && !parks && !c.awaitsFirstAnswer():
		return Intent{Kind: LetPreempt}
	case !parks && c.dueToBeTold():
		return Intent{Kind: Tell}
	default:
		return Intent{}
	}
}

func (c *Case) whenReserved() Intent {
	if !c.Findings.Hold() {
		return Intent{Kind: Grant}
	}
	if c.awaitsFirstAnswer() {
		return Intent{}
	}
	if by := c.rejectedBy(); by != nil {
		return Intent{Reject, by}
	}
	if by := c.RetriedBy(); by != nil && !c.Holder.RetryPaced {
		return Intent{Retry, by}
	}
	return Intent{Kind: Hold}
}

func (c *Case) awaitsFirstAnswer() bool {
	return c.Findings.HoldBy(func(f *judge.Finding) bool { return f.Unanswered() && c.Now.Before(f.Until) })
}

func (c *Case) whenGranted() Kind {
	held, partly := c.Findings.Hold(), c.Stage == PartlyGranted
	switch {
	case !partly && c.ReadyIsFinal():
		return Nothing
	case partly && held && c.Dispatched():
		return Hold
	case partly && held || c.Findings.HoldBy(func(f *judge.Finding) bool { return !f.Unanswered() }):
		return TakeBack
	case !held && (partly || c.Unconfirmed || !c.GrantRecorded()):
		return Grant
	default:
		return Nothing
	}
}

func (c *Case) whenRetrying() Kind {
	switch {
	case c.Workload.OurDelay() && !c.Others.Retry && (!c.Findings.Hold() || c.Others.Rejected):
		// Kueue acts on nothing, not even a rejection, until the delay is over.
		return Wake
	case !c.Workload.RequeueAt.IsZero() && !c.Others.Rejected && c.releasesQuota():
		return Release
	default:
		return Nothing
	}
}

func (c *Case) whenParked() Intent {
	switch by := c.parkedBy(); {
	case c.Workload.Assignment != nil:
		return Intent{}
	case c.steeredWrongly():
		return Intent{Kind: Steer}
	case c.Waiter.Outcome == forecast.Passes && c.Waiter.WouldOvertake:
		return Intent{}
	case c.Waiter.Outcome == forecast.Passes || c.dueForRejection():
		return Intent{Kind: Wake}
	case c.dueAnotherTry():
		return Intent{Kind: Wake}
	case by != nil && c.dueForRenewal():
		return Intent{Renew, by}
	case c.Workload.EvictionStands:
		return Intent{Kind: EndEviction}
	case c.Now.Before(c.Workload.RequeueAt) && c.Findings.Hold() && !c.Findings.HoldBy((*judge.Finding).Unanswered):
		return Intent{Kind: Hold}
	default:
		return Intent{}
	}
}
