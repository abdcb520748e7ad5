package engine

import (
	"time"

	"github.com/sethvargo/go-retry"

	"sluice.dev/sluice/internal/workload"
)

// An Outcome is how a write ended.
type Outcome int

// The outcomes.
const (
	Written Outcome = iota
	// Conflict: the Workload has changed or gone, and the watch will tell how.
	Conflict
	// Refused: the write was certainly not made.
	Refused
	// Unconfirmed: the write may have been made, or may be yet.
	Unconfirmed
)

// writeState is what our own writes add to the version of a Workload that we know.
type writeState struct {
	inFlight bool
	// awaitsWatch is set while a newer version is known to exist.
	awaitsWatch bool
	// grantSent may be stored on top of this version. Only a newer version tells, or a refusal, after which
	// grantSentBefore takes its place.
	grantSent, grantSentBefore *workload.Grant
	// requeueAtSent is the end of a delay that is being written.
	requeueAtSent time.Time
	// After a failure, nothing is written before notBefore.
	refused   bool
	notBefore time.Time
	backoff   retry.Backoff
}

func (w *writeState) sawNewVersion() { w.awaitsWatch, w.grantSent, w.grantSentBefore = false, nil, nil }

func (w *writeState) busy(now time.Time) bool {
	return w.inFlight || w.awaitsWatch || now.Before(w.notBefore)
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
		t, expired := action.tracked, !action.expires.IsZero() && !now.Before(action.expires)
		if t.deleted || !t.isAt(action.Workload) || expired || !e.pace.allow(action, now) {
			continue
		}
		t.write.requeueAtSent = action.decision.RequeueAt
		if t.write.inFlight = true; action.Kind == Grant {
			t.write.grantSent, t.write.grantSentBefore = action.decision.Grant, t.write.grantSent
		}
		return action, true
	}
	return nil, false
}

// Done takes the outcome of a write and, if it was Written, the version that it made.
func (e *Engine) Done(action *Action, outcome Outcome, written *workload.Digest, now time.Time) {
	t := action.tracked
	w := &t.write
	if w.inFlight, w.requeueAtSent = false, (time.Time{}); t.deleted {
		return
	}
	switch outcome {
	case Written:
		w.refused, w.backoff = false, nil
		if Newer(written.ResourceVersion, t.object.ResourceVersion) {
			e.update(t, written, now)
		}
	case Conflict:
		// A grant keeps its room for the moment that the watch needs, or a less important Workload would take it.
		w.awaitsWatch = t.isAt(action.Workload)
	case Refused, Unconfirmed:
		if w.refused = outcome == Refused; w.refused && action.Kind == Grant {
			w.grantSent = w.grantSentBefore
		}
		if w.backoff == nil {
			w.backoff = retry.WithJitterPercent(jitterPercent, retry.WithCappedDuration(10*time.Second, retry.NewExponential(250*time.Millisecond)))
		}
		delay, _ := w.backoff.Next()
		w.notBefore = now.Add(delay)
	}
}
