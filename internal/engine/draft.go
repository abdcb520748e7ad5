package engine

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
)

// A draft turns an intent into the one patch that carries it out: our entries, and the Decision.
type draft struct {
	*Action
	pass      *pass
	tracked   *tracked
	situation situation
	findings  judge.Findings
	avoids    []workload.Exclusion
}

func (d *draft) action(in intent) *Action {
	wl, s := d.tracked.object, d.situation
	d.Action = &Action{Kind: in.kind, Workload: wl, Checks: slices.Clone(wl.Checks), conditions: wl.Conditions, tracked: d.tracked}
	d.decision = workload.Decision{
		Reason: workload.AwaitingQuota, At: d.pass.now, ReservedAt: wl.ReservedAt, Admission: wl.LastAdmission(),
	}
	if before := wl.Decision; before != nil {
		d.decision.HeldSince, d.decision.Attempts, d.decision.Renewals, d.decision.Shape = before.HeldSince, before.Attempts, before.Renewals, before.Shape
	}
	if wl.Assignment != nil {
		d.decision.Shape = wl.Shape()
	}
	if s.ourDelay {
		d.decision.RequeueAt = s.requeueAt
	}
	for _, c := range s.checks {
		d.decision.Checks = append(d.decision.Checks, workload.DecidedCheck{Name: c.name, Policy: c.policy.Name})
	}
	switch in.kind {
	case Grant:
		d.grant()
	case TakeBack, Hold, Reword:
		d.hold()
	case Retry:
		d.retry(in.by)
	case Reject:
		d.reject(in.by)
	case Reset:
		d.reset()
	case Wake:
		d.wake()
	case Park, Renew:
		d.park(in.by)
	case Steer:
		d.steer()
	case Release:
		d.release()
	case nothing, kinds:
	}
	return d.Action
}

// set changes a check's entry, if it has one, and returns the message as it is written.
func (d *draft) set(c *check, state kueue.CheckState, message string) string {
	message = text.ForOwner(message, text.MaxMessage)
	if c.index >= 0 {
		entry := &d.Checks[c.index]
		if entry.State != state {
			entry.LastTransitionTime = metav1.NewTime(d.pass.now.Truncate(time.Second))
		}
		entry.State, entry.Message, entry.RequeueAfterSeconds = state, message, nil
	}
	return message
}

// answer is set, with an event and a count to tell of it.
func (d *draft) answer(c *check, state kueue.CheckState, reason, message string) *Answer {
	answer := Answer{Policy: c.policy.Name, State: state, Reason: reason, Message: d.set(c, state, message)}
	if before := d.Workload.Decision; before != nil && !before.HeldSince.IsZero() && (state == kueue.CheckStateReady || state == kueue.CheckStateRejected) {
		answer.Waited = max(0, d.pass.now.Sub(before.HeldSince))
	}
	d.Answers = append(d.Answers, answer)
	return &d.Answers[len(d.Answers)-1]
}

func (d *draft) ready(c *check) {
	reason, message := readyWords(c.policy, d.findings)
	answer := d.answer(c, kueue.CheckStateReady, reason, message)
	for _, f := range d.findings {
		answer.ByHand = answer.ByHand || f.Policy == c.policy && f.Override != nil && f.Override.Job != nil
		switch {
		case f.Policy != c.policy || f.Effect == judge.Passes || f.Effect == judge.NotApplicable:
		case f.Effect == judge.Holds:
			answer.WouldHold = append(answer.WouldHold, f.Name())
		case !slices.Contains(answer.Waived, f.Effect):
			answer.Waived = append(answer.Waived, f.Effect)
		}
	}
}

func (d *draft) grant() {
	s := d.situation
	for _, c := range s.checks {
		if c.state != kueue.CheckStateReady {
			d.ready(&c)
		}
	}
	grant := &workload.Grant{Job: d.Workload.Job, Claims: d.findings.Claims()}
	if before := d.tracked.grant(); before != nil && s.stage != reserved {
		// A Ready that stands keeps what it was given.
		grant.Claims = ledger.Larger(grant.Claims, before.Claims)
	}
	for _, f := range d.findings {
		if f.Effect != judge.Passes && f.Effect != judge.NotApplicable {
			grant.Passed = append(grant.Passed, recordOf(&f))
		}
		if f.Effect == judge.ByDeadline {
			d.decision.HeldSince = s.heldSince
		}
	}
	d.decision.Reason, d.decision.Grant, d.expires = workload.Granted, grant, d.findings.Expires()
	// Kueue can reserve during a delay, after it restarts, but would not admit before its end.
	d.ClearRequeueAt, d.decision.RequeueAt = s.ourDelay, time.Time{}
}

// holding notes every reason in the Decision.
func (d *draft) holding(reason workload.Reason) {
	d.decision.Reason, d.decision.HeldSince = reason, cmp.Or(d.situation.heldSince, d.pass.now.Truncate(time.Second))
	for f := range d.findings.Holding() {
		d.decision.Holds = append(d.decision.Holds, recordOf(f))
	}
}

// waitingWords gives the message of the Decision's i-th check, and notes there what happens next.
func (d *draft) waitingWords(i int, next string) string {
	d.decision.Checks[i].Next = next
	return holdingWords(d.situation.checks[i].policy, d.findings, next)
}

func (d *draft) hold() {
	s := d.situation
	d.holding(s.reasonWhileHeld())
	d.decision.ReadyTakenBack = s.readyTakenBack || d.Kind == TakeBack
	for i, c := range s.checks {
		switch ready := c.state == kueue.CheckStateReady; {
		case ready && s.dispatched:
			d.decision.Grant = d.tracked.grant()
		case d.owesShadowReady(&c):
			d.ready(&c)
		case c.policy.Shadow:
		case s.stage == parked && c.state == kueue.CheckStateRetry:
			entry := d.Checks[c.index]
			entry.Message = d.answer(&c, kueue.CheckStatePending, firstReason(c.policy, d.findings), d.waitingWords(i, d.nextWords(c.policy))).Message
			// Only the words change: the Retry is what keeps it parked.
			d.Checks[c.index] = entry
		default:
			d.answer(&c, kueue.CheckStatePending, firstReason(c.policy, d.findings), d.waitingWords(i, d.nextWords(c.policy)))
		}
	}
	d.decision.Key = d.key(d.decision.Reason, d.Checks)
}

func (d *draft) retry(by *check) {
	wl, s := d.Workload, d.situation
	d.holding(workload.BackingOff)
	d.policy, d.decision.Renewals = by.policy.Name, 0
	// The annotation is written before the Retry, which may fail. That must not count as an attempt.
	if before := wl.Decision; before == nil || !before.FromAnnotation || !before.ReservedAt.Equal(wl.ReservedAt) {
		d.decision.Attempts = max(wl.Attempts(), wl.Attempts()+1)
	}
	d.decision.Attempts = max(1, d.decision.Attempts)
	delay := delayOf(by.policy, &d.decision, d.pass.now)
	// Kueue never moves requeueAt earlier.
	d.decision.RequeueAt = workload.Later(d.decision.RequeueAt, d.pass.now.Truncate(time.Second).Add(delay))
	next := delayWords(&d.decision)
	for i, c := range s.checks {
		if c.name == by.name {
			d.answer(&c, kueue.CheckStateRetry, firstReason(c.policy, d.findings), d.waitingWords(i, next))
			d.Checks[c.index].RequeueAfterSeconds = new(int32(delay / time.Second))
		} else if !c.policy.Shadow {
			d.set(&c, kueue.CheckStatePending, d.waitingWords(i, next))
		}
	}
	d.decision.Key, d.Annotation = d.key(workload.BackingOff, d.Checks), d.decision.Annotation()
}

func (d *draft) reject(by *check) {
	d.holding(workload.Rejected)
	i := slices.IndexFunc(d.situation.checks, func(c check) bool { return c.name == by.name })
	d.answer(by, kueue.CheckStateRejected, string(judge.ByDeadline), d.waitingWords(i, rejectionWords(by.policy)))
	// If someone activates it again, it gets a new deadline.
	d.decision.HeldSince, d.decision.Attempts = time.Time{}, 0
}

func (d *draft) reset() {
	if d.situation.showsReady {
		d.decision.Grant = cmp.Or(d.tracked.grant(), &workload.Grant{Job: d.Workload.Job, Claims: d.pass.takenBy(d.tracked)})
	}
	if d.situation.ourDelay {
		d.decision.Reason = d.situation.reasonWithoutQuota()
	}
	for _, c := range d.situation.checks {
		if c.state != kueue.CheckStatePending {
			d.answer(&c, kueue.CheckStatePending, "ReservationLost", reservationLost)
		}
	}
}
