package decide

import (
	"time"

	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// A Case is all that an intent is made from.
type Case struct {
	Situation
	Memory
	Now time.Time
	// Findings are on its admission or, without quota, those of its forecast.
	Findings judge.Findings
	// OnlyInLine is set if nothing holds it but the room that is kept for others.
	OnlyInLine bool
	// Holder is for a Workload with quota, and Waiter for one without.
	Holder Holder
	Waiter Waiter
	// Chosen is for a running Workload that a gate has chosen to pause.
	Chosen *Chosen
}

// Memory is what other Workloads, and our own writes, tell of one.
type Memory struct {
	// Grant is the one that was last sent or else stored, if any. Unconfirmed is set while it may or may not be stored.
	Grant       *workload.Grant
	Unconfirmed bool
	// ScaleUp takes over from a slice of an elastic job whose pods run.
	ScaleUp bool
	// Preemptor has evicted somebody.
	Preemptor bool
}

// A Holder is how a held Workload's quota bears on others.
type Holder struct {
	// WantedSince is how long a Workload that would pass has waited for that quota, if any has.
	WantedSince time.Time
	// MayMove is set if it would pass on another flavor that has quota.
	MayMove bool
	// BehindPaused is set if a paused Workload that is ahead of it may want that quota back.
	BehindPaused bool
	// RetryPaced is set if too many other Retries go first.
	RetryPaced bool
}

// A Waiter is what a Workload would meet at its next reservation, and how that bears on others.
type Waiter struct {
	Outcome forecast.Outcome
	Avoids  []workload.Exclusion
	// SteeredBy are its findings on a flavor that it avoids.
	SteeredBy judge.Findings
	// Waits is set if it is queued, and gates would hold it on any flavor. GatedSince is how long they have held or steered it.
	Waits      bool
	GatedSince time.Time
	// SizeGuessed is set if Kueue has tried neither it nor one like it.
	SizeGuessed bool
	// CouldPreempt is set if it lacks some quota, and there is anyone whom it may evict.
	CouldPreempt bool
	// InTheWay is set if it could keep quota from a Workload that would pass, or is paused.
	InTheWay bool
	// WouldOvertake is set if, woken now, it would get quota that Kueue is about to give to an older one.
	WouldOvertake bool
}

// MayBeRunning reports whether an eviction of this Workload could stop pods that run.
func (c *Case) MayBeRunning() bool { return c.ScaleUp || c.Workload.Variant || c.Dispatched() }

// MayBeRejected is false of a MultiKueue copy too, which its manager would only make again.
func (c *Case) MayBeRejected() bool { return !c.MayBeRunning() && !c.Workload.Copy }

// ReadyIsFinal reports whether Kueue is starting the Workload, so that taking our Ready back could only disturb it.
func (c *Case) ReadyIsFinal() bool {
	return !c.Unconfirmed && (c.Dispatched() || !c.Others.Pending)
}
