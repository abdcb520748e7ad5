package decide

import (
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// firstAnswerGrace is how long a first reading is waited for in silence, to save a message that would last a moment.
const firstAnswerGrace = 2 * time.Second

var errNamespaceUnknown = errors.New("the labels of its namespace are not known yet")

// set changes one entry of an action's list.
func (p *pass) set(action *Action, index int, state kueue.CheckState, message string) *kueue.AdmissionCheckState {
	entry := &action.Checks[index]
	// A write that settles a doubt must change something, or the version that the doubtful one names would live on.
	if entry.State != state || action.tracked.write.doubt {
		entry.LastTransitionTime = metav1.NewTime(p.now.Truncate(time.Second))
	}
	entry.State, entry.Message, entry.RequeueAfterSeconds = state, text.ForOwner(message, text.MaxMessage), nil
	return entry
}

// decide is set for one of our entries, with a Decision to tell of it.
func (p *pass) decide(action *Action, e entry, state kueue.CheckState, reason, message string) *kueue.AdmissionCheckState {
	written := p.set(action, e.index, state, message)
	decision := Decision{Policy: e.policy.Name, State: state, Reason: reason, Message: written.Message}
	if t := action.tracked; (state == kueue.CheckStateReady || state == kueue.CheckStateRejected) && (t.object.Record != nil || len(t.said.keys) > 0) {
		decision.Waited = max(0, p.now.Sub(t.firstHeldAt(e)))
	}
	action.Decisions = append(action.Decisions, decision)
	return written
}

func (p *pass) ready(action *Action, e entry, findings []Finding) {
	reason, message := readyWords(e.policy, findings)
	p.decide(action, e, kueue.CheckStateReady, reason, message)
	decision := &action.Decisions[len(action.Decisions)-1]
	for _, f := range findings {
		switch {
		case f.Policy != e.policy || f.Effect == Passes || f.Effect == NotApplicable:
		case f.Effect == Holds:
			decision.WouldHold = append(decision.WouldHold, f.Name)
		case !slices.Contains(decision.Waived, f.Effect):
			decision.Waived = append(decision.Waived, f.Effect)
		}
	}
}

func (p *pass) grant(t *tracked, findings []Finding) {
	p.plan(t, Grant, func(action *Action) {
		for _, e := range t.ours {
			if e.state.State != kueue.CheckStateReady {
				p.ready(action, e, findings)
			}
		}
		// Kueue can reserve during a delay, after it restarts, but would not admit before its end.
		action.ClearRequeueAt = t.object.OurBackoff()
	})
}

func (p *pass) tooSoonToSay(t *tracked, findings []Finding) bool {
	if slices.ContainsFunc(t.ours, func(e entry) bool { return e.state.State == kueue.CheckStateReady && !e.policy.Shadow }) {
		return false
	}
	for i := range findings {
		if f := &findings[i]; f.enforced() && f.Verdict.Reason == reasonNoAnswerYet && p.now.Sub(f.gate.snapshot.Since) < firstAnswerGrace {
			return true
		}
	}
	return false
}

// explain keeps our entries Pending with every reason.
func (p *pass) explain(t *tracked, findings []Finding, kind Kind) {
	p.keys = p.reasonKeys(p.keys[:0], t, findings)
	if kind == Explain && t.toldAReason() {
		if p.alreadySaid(t, findings) {
			return
		}
		kind = Reword
	}
	p.plan(t, kind, func(action *Action) {
		for _, e := range t.ours {
			switch {
			case !e.policy.Shadow:
				p.decide(action, e, kueue.CheckStatePending, firstReason(e.policy, findings), p.pendingMessage(t, e, findings))
			case t.owedShadowReady(e):
				p.ready(action, e, findings)
			}
		}
		action.said = saidBy(p.keys, t, action.Checks)
	})
}

// owedShadowReady is never true without a reservation, when a Ready would admit the Workload unchecked at the next.
func (t *tracked) owedShadowReady(e entry) bool {
	return e.policy.Shadow && e.state.State != kueue.CheckStateReady && t.object.Stage == workload.Reserved
}

// reject ends the wait of a Workload that a Closed gate holds past a deadline that says so.
func (p *pass) reject(t *tracked, findings []Finding) bool {
	if t.object.Replaces != "" {
		// Rejecting a scale-up would stop the job that is running.
		return false
	}
	for _, e := range t.ours {
		if e.policy.DeadlineAction != v1alpha1.DeadlineReject || !p.overdue(t, e.policy) || !slices.ContainsFunc(findings, func(f Finding) bool {
			return f.Policy == e.policy && f.enforced() && f.gate != nil && f.Verdict.State == providers.Closed && f.Verdict.Reason != reasonQueued
		}) {
			continue
		}
		p.plan(t, Reject, func(action *Action) {
			next := "Rejected, as it has waited past the deadline of " + text.Duration(e.policy.Deadline)
			p.decide(action, e, kueue.CheckStateRejected, string(ByDeadline), holdingWords(e.policy, findings, next))
		})
		return true
	}
	return false
}

// repair resets our verdicts on a Workload with no reservation. A leftover Ready would admit it unchecked at the next
// one, and a leftover Retry or Rejected would keep it from ever getting one.
func (p *pass) repair(t *tracked) bool {
	leftover := func(e entry) bool {
		return e.state.State != kueue.CheckStatePending && (e.state.State != kueue.CheckStateRejected || t.object.Active)
	}
	if t.object.Stage != workload.Queued || !slices.ContainsFunc(t.ours, leftover) {
		return false
	}
	p.plan(t, Repair, func(action *Action) {
		for _, e := range t.ours {
			if leftover(e) {
				p.decide(action, e, kueue.CheckStatePending, "ReservationLost", reservationLost)
			}
		}
	})
	return true
}
