package patch

import (
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

const queuedWords = "It is queued, and starts when this clears and there is quota"

// StateQueued is the state of an Answer that only tells a queued Workload why it waits.
const StateQueued kueue.CheckState = "Queued"

// tell changes nothing that Kueue goes by, and begins no deadline.
func (d *draft) tell() {
	decision := &d.patch.Decision
	if d.Waiter.Waits {
		heldSince := decision.HeldSince
		d.noteHolds(workload.QueuedBehind)
		decision.HeldSince, decision.QueuedSince = heldSince, d.Waiter.GatedSince.UTC()
	} else {
		decision.QueuedSince = time.Time{}
		d.noteSteering()
	}
	for i, c := range d.Checks {
		switch {
		case c.State != kueue.CheckStatePending:
		case d.Waiter.Waits:
			d.explain(i, kueue.CheckStatePending, queuedWords).State = StateQueued
		default:
			d.set(c, kueue.CheckStatePending, "")
		}
	}
	decision.Key = d.key(decision.Reason, nil)
}

// noteSteering names the gates that keep a Workload from some flavors.
func (d *draft) noteSteering() {
	for f := range d.Waiter.SteeredBy.Holding() {
		d.patch.Decision.Holds = append(d.patch.Decision.Holds, recordOf(f))
	}
}
