// Package patch turns an intent into the one write that carries it out: our check entries, the Decision, and the words
// in both. It knows nothing of the pass.
package patch

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
)

// A Patch is one change to one version of a Workload. It must fail if the Workload has changed since.
type Patch struct {
	Kind     decide.Kind
	Workload *workload.Digest
	Decision workload.Decision
	// Checks and PreemptionGates replace those lists, unless they are empty.
	Checks          []kueue.AdmissionCheckState
	PreemptionGates []kueue.PreemptionGateState
	ClearRequeueAt  bool
	ClearAdmission  bool
	// Evicts also clears what Kueue's own eviction does.
	Evicts bool
	// Affinities replace those of the pod sets. They are all that a Steer writes.
	Affinities []*corev1.Affinity
	// Answers tell of the change, once it is made.
	Answers []Answer

	// conditions are all but the Decision.
	conditions []metav1.Condition
}

// Conditions replaces that list, unless it is empty.
func (p *Patch) Conditions() []metav1.Condition {
	if p.Kind == decide.LetPreempt {
		// The Workload may be in a queue that has no check of ours.
		return nil
	}
	return append(slices.Clone(p.conditions), p.Decision.Condition())
}

// Waits reports whether the patch says why a Workload goes on waiting.
func (p *Patch) Waits() bool {
	says := []decide.Kind{decide.TakeBack, decide.Hold, decide.Retry, decide.Park, decide.Renew, decide.Tell}
	return slices.Contains(says, p.Kind) && p.Decision.Reason != workload.AwaitingQuota
}

// SetStart adds what is known of its start, if anything is.
func (p *Patch) SetStart(start workload.Start) {
	start.NotBefore, start.RoomFreeBy = start.NotBefore.UTC(), start.RoomFreeBy.UTC()
	if !start.NotBefore.IsZero() || !start.RoomFreeBy.IsZero() || start.Smaller != nil {
		p.Decision.Start = &start
	}
}

// Passed lists the gates that a Grant passes though they are not open.
func (p *Patch) Passed() []workload.Finding {
	if p.Kind != decide.Grant {
		return nil
	}
	return p.Decision.Grant.Passed
}

// An Answer is what one policy made of a Workload.
type Answer struct {
	Policy string
	State  kueue.CheckState
	// Reason is one of a few fixed words.
	Reason, Message string
	// WouldHold are the gates that would have held a Workload that Shadow mode lets through.
	WouldHold []judge.ShadowHold
	// Waived is how gates that were not Open were passed.
	Waived []judge.Effect
	// ByHand is set if a pass for this one job was among those.
	ByHand bool
	// Waited is how long the Workload had been held, if this ends the wait.
	Waited time.Duration
}

// An Order is what a patch is made from.
type Order struct {
	*decide.Case
	decide.Intent
	// Priority is the one by which pools serve the Workload.
	Priority int32
	// Spread gives the first time, from the given one on, at which a park or a renewal may end.
	Spread func(time.Time) time.Time
}

// A draft is a patch in the making.
type draft struct {
	Order
	patch *Patch
}

// For makes the patch.
func For(o Order) *Patch {
	wl := o.Workload
	d := draft{o, &Patch{Kind: o.Kind, Workload: wl, Checks: slices.Clone(wl.Checks), conditions: slices.Clone(wl.Conditions)}}
	d.beginDecision()
	switch o.Kind {
	case decide.Grant:
		d.grant()
	case decide.TakeBack, decide.Hold:
		d.hold()
	case decide.Retry:
		d.retry()
	case decide.Pause:
		d.pause()
	case decide.Reject:
		d.reject()
	case decide.Reset:
		d.reset()
	case decide.Wake:
		d.wake()
	case decide.Park, decide.Renew:
		d.park()
	case decide.Steer:
		d.steer()
	case decide.LetPreempt:
		d.movePreemptionGate(kueue.PreemptionGatePositionOpen)
	case decide.Release:
		d.release()
	case decide.Requeue:
		d.keepDecision()
		d.patch.ClearAdmission = true
		Requeue(&d.patch.conditions, wl.Generation, d.Now)
	case decide.EndEviction:
		d.keepDecision()
		d.keepOutOfQueue()
	case decide.Tell:
		d.tell()
	case decide.Nothing, decide.Kinds:
	}
	return d.patch
}

// beginDecision carries over what outlasts one write.
func (d *draft) beginDecision() {
	wl, decision := d.Workload, &d.patch.Decision
	*decision = workload.Decision{Reason: workload.AwaitingQuota, At: d.Now, ReservedAt: wl.ReservedAt, Admission: wl.LastAdmission()}
	if before := wl.Decision; before != nil {
		decision.HeldSince, decision.Shape, decision.Pause = before.HeldSince, before.Shape, before.Pause
		decision.Attempts, decision.Renewals, decision.QueuedSince = before.Attempts, before.Renewals, before.QueuedSince
	}
	if wl.Assignment != nil {
		decision.Shape = wl.Shape()
	}
	if wl.OurDelay() {
		decision.RequeueAt = wl.RequeueAt
	}
	for _, c := range d.Checks {
		decision.Checks = append(decision.Checks, workload.DecidedCheck{Name: c.Name, Policy: c.Policy.Name})
	}
}

// keepDecision is for a write that decides nothing new.
func (d *draft) keepDecision() {
	if before := d.Workload.Decision; before != nil {
		d.patch.Decision = *before
		d.patch.Decision.At = d.Now
	}
}

// second is the time as the API server stores it.
func (d *draft) second() time.Time { return d.Now.Truncate(time.Second) }

// set changes a check's entry, if it has one, and returns the message as it is written.
func (d *draft) set(c decide.Check, state kueue.CheckState, message string) string {
	message = text.ForOwner(message, text.MaxMessage)
	if c.Entry != decide.NoEntry {
		entry := &d.patch.Checks[c.Entry]
		if entry.State != state {
			entry.LastTransitionTime = metav1.NewTime(d.second())
		}
		entry.State, entry.Message, entry.RequeueAfterSeconds = state, message, nil
	}
	return message
}

// answer is set, with an event and a count to tell of it.
func (d *draft) answer(c decide.Check, state kueue.CheckState, reason, message string) *Answer {
	answer := Answer{Policy: c.Policy.Name, State: state, Reason: reason, Message: d.set(c, state, message)}
	endsTheWait := state == kueue.CheckStateReady || state == kueue.CheckStateRejected
	if before := d.Workload.Decision; endsTheWait && before != nil && !before.HeldSince.IsZero() {
		answer.Waited = max(0, d.Now.Sub(before.HeldSince))
	}
	d.patch.Answers = append(d.patch.Answers, answer)
	return &d.patch.Answers[len(d.patch.Answers)-1]
}

// ApplyTo does to a Workload what the API server does with the patch, for a simulated Kueue.
func (p *Patch) ApplyTo(wl *kueue.Workload) {
	if p.Kind == decide.Steer {
		for i, affinity := range p.Affinities {
			wl.Spec.PodSets[i].Template.Spec.Affinity = affinity
		}
		return
	}
	wl.Status.AdmissionChecks = p.Checks
	if conditions := p.Conditions(); len(conditions) > 0 {
		wl.Status.Conditions = conditions
	}
	if len(p.PreemptionGates) > 0 {
		wl.Status.PreemptionGates = p.PreemptionGates
	}
	if p.ClearAdmission {
		wl.Status.Admission = nil
	}
	if p.ClearRequeueAt {
		wl.Status.RequeueState = nil
	}
}
