package engine

import (
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/patch"
	"sluice.dev/sluice/internal/workload"
)

const (
	// After a write has failed, the next waits for a time that doubles between these.
	shortestWait, longestWait = 250 * time.Millisecond, 10 * time.Second
	// uneditedFor is how long a Workload's steering is left as it is, once the API server has refused to change it.
	uneditedFor = time.Minute
)

// An Action is a patch that is planned.
type Action struct {
	*patch.Patch
	tracked *tracked
	subject *subject
	// expires, if set, is when the readings behind it run out.
	expires time.Time
	// limit is what it counts against, and policy the one that asks for a Retry.
	limit         limit
	policy        string
	gambledBefore int
}

func newAction(s *subject, order patch.Order, limit limit) *Action {
	action := &Action{Patch: patch.For(order), tracked: s.tracked, subject: s, limit: limit}
	if order.Kind == decide.Grant {
		action.expires = order.Findings.Expires()
	}
	if order.Kind == decide.Pause {
		action.expires = order.Findings[0].Until
	}
	if order.By != nil {
		action.policy = order.By.Policy.Name
	}
	return action
}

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
	refused     bool
	// grantSent may be stored on top of this version. Only a newer version tells, or a refusal, after which
	// grantSentBefore takes its place.
	grantSent, grantSentBefore *workload.Grant
	// pauseSent may be stored on top of this version too.
	pauseSent *workload.Pause
	// requeueAtSent is the end of a delay that is being written.
	requeueAtSent time.Time
	// After a failure, nothing is written before notBefore.
	notBefore time.Time
	wait      time.Duration
}

func (w *writeState) sawNewVersion() {
	w.awaitsWatch, w.grantSent, w.grantSentBefore, w.pauseSent = false, nil, nil, nil
}

func (w *writeState) busy(now time.Time) bool {
	return w.inFlight || w.awaitsWatch || now.Before(w.notBefore)
}

// HasGrantsPlanned reports whether the next so many writes reach no further than the grants.
func (e *Engine) HasGrantsPlanned(count int) bool {
	return len(e.planned) >= count && e.planned[count-1].Kind == decide.Grant
}

// Next hands out the next planned write. Its outcome must be given to Done.
func (e *Engine) Next(now time.Time) (*Action, bool) {
	for len(e.planned) > 0 {
		action := e.planned[0]
		e.planned = e.planned[1:]
		t, expired := action.tracked, !action.expires.IsZero() && !now.Before(action.expires)
		if t.deleted || !t.isAt(action.Workload) || expired {
			continue
		}
		allowed := e.pace.take(action, now)
		if !allowed {
			continue
		}
		if action.Waits() && e.simulation == nil {
			action.SetStart(e.pass.startOf(action.subject))
		}
		t.write.inFlight, t.write.requeueAtSent = true, action.Decision.RequeueAt
		if action.Kind == decide.Grant {
			t.write.grantSent, t.write.grantSentBefore = action.Decision.Grant, t.write.grantSent
		}
		if action.Kind == decide.Pause {
			t.write.pauseSent = action.Decision.Pause
		}
		return action, true
	}
	return nil, false
}

// Done takes the outcome of a write and, if it was Written, the version that it made.
func (e *Engine) Done(action *Action, outcome Outcome, written *workload.Digest, now time.Time) {
	t := action.tracked
	w := &t.write
	w.inFlight, w.requeueAtSent = false, time.Time{}
	if t.deleted {
		return
	}
	switch outcome {
	case Written:
		w.refused, w.wait = false, 0
		t.gambledBefore = max(t.gambledBefore, action.gambledBefore)
		if Newer(written.ResourceVersion, t.object.ResourceVersion) {
			e.update(t, written, now)
		}
	case Conflict:
		// A grant keeps its room for the moment that the watch needs, or a less important Workload would take it.
		w.awaitsWatch = t.isAt(action.Workload)
	case Refused, Unconfirmed:
		w.refused, w.wait = outcome == Refused, min(longestWait, max(shortestWait, 2*w.wait))
		w.notBefore = now.Add(w.wait)
	}
	if outcome == Refused && action.Kind == decide.Grant {
		w.grantSent = w.grantSentBefore
	}
	if outcome == Refused && action.Kind == decide.Pause {
		w.pauseSent = nil
	}
	if outcome == Refused && action.Kind == decide.Steer {
		t.uneditedUntil = now.Add(uneditedFor)
	}
}
