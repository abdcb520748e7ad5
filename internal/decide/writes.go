package decide

import (
	"time"

	"github.com/sethvargo/go-retry"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

// A Kind is a sort of write. Writes are made in this order.
type Kind int

// The kinds.
const (
	// Revoke takes back a Ready that another check has kept from being used.
	Revoke Kind = iota
	// Repair resets a state left over from an earlier reservation.
	Repair
	Grant
	Reject
	// Release finishes the eviction that a Retry began, so that the quota goes back now.
	Release
	// Wake ends a backoff early.
	Wake
	// Retry is paced, so it cannot starve Explain, as a flood of new reasons would starve it.
	Retry
	// Explain says why a Workload waits.
	Explain
	// Reword gives a new reason to a Workload that has one. A whole backlog can be due that at once.
	Reword
	kinds
)

// An Action is one change to one version of a Workload. It must fail if the Workload has changed since.
type Action struct {
	Kind     Kind
	Workload *workload.Digest
	// Record, if set, goes into the annotation first.
	Record string
	// Checks replaces the whole list, as does Conditions unless it is nil.
	Checks         []kueue.AdmissionCheckState
	Conditions     []metav1.Condition
	ClearRequeueAt bool
	// Decisions tell of the change, once it is made.
	Decisions []Decision

	tracked *tracked
	said    said
}

// A Decision is what one policy made of a Workload.
type Decision struct {
	Policy string
	State  kueue.CheckState
	// Reason is one of a few fixed words.
	Reason, Message string
	// WouldHold names the gates that would have held a Workload that Shadow mode lets through.
	WouldHold []string
	// Waived is how gates that were not Open were passed.
	Waived []Effect
	// Waited is how long the Workload had been held, if this ends the wait.
	Waited time.Duration
}

// An Outcome is how a write ended.
type Outcome int

// The outcomes.
const (
	Written Outcome = iota
	// Outdated: the Workload has changed or gone, and the watch will tell how.
	Outdated
	// Refused: the write was certainly not made.
	Refused
	// InDoubt: the write may have been made, or may be yet.
	InDoubt
)

// writeState is what our own writes add to the version of a Workload that we know.
type writeState struct {
	inFlight *Action
	// outdated is set while a newer version is known to exist.
	outdated bool
	// doubt is set while a Grant on this version may have been made. Only a newer version settles it.
	doubt bool
	// After a failure, nothing is written before notBefore.
	refused   bool
	notBefore time.Time
	backoff   retry.Backoff
}

func (w *writeState) superseded() { w.outdated, w.doubt = false, false }

func (w *writeState) granting() bool { return w.inFlight != nil && w.inFlight.Kind == Grant }

func (w *writeState) mayBeGranted() bool { return w.doubt || w.granting() }

func (w *writeState) busy(now time.Time) bool {
	return w.inFlight != nil || w.outdated || now.Before(w.notBefore)
}

// HasGrantsPlanned reports whether the next so many writes reach no further than the grants.
func (e *Engine) HasGrantsPlanned(count int) bool {
	return len(e.queue) >= count && e.queue[count-1].Kind == Grant
}

// Next hands out the next planned write. Its outcome must be given to Done.
func (e *Engine) Next(now time.Time) (*Action, bool) {
	for len(e.queue) > 0 {
		action := e.queue[0]
		e.queue = e.queue[1:]
		if t := action.tracked; !t.gone && t.isAt(action.Workload) && e.pace.allow(action.Kind, now) {
			t.write.inFlight = action
			return action, true
		}
	}
	return nil, false
}

// Done takes the outcome of a write and, if it was Written, the version that it made.
func (e *Engine) Done(action *Action, outcome Outcome, written *workload.Digest, now time.Time) {
	t := action.tracked
	w := &t.write
	w.inFlight = nil
	if t.gone {
		return
	}
	stillCurrent := t.isAt(action.Workload)
	switch outcome {
	case Written:
		*w, t.said = writeState{doubt: w.doubt}, action.said
		if Newer(written.ResourceVersion, t.object.ResourceVersion) {
			e.update(t, written, now)
		}
	case Outdated:
		// The room is kept for the moment that the watch needs, or a less important Workload would take it.
		w.outdated, w.doubt = stillCurrent, stillCurrent && (w.doubt || action.Kind == Grant)
	case Refused, InDoubt:
		w.doubt = w.doubt || stillCurrent && outcome == InDoubt && action.Kind == Grant
		if w.backoff == nil {
			w.backoff = retry.WithJitterPercent(20, retry.WithCappedDuration(10*time.Second, retry.NewExponential(250*time.Millisecond)))
		}
		delay, _ := w.backoff.Next()
		w.refused, w.notBefore = outcome == Refused, now.Add(delay)
	}
}
