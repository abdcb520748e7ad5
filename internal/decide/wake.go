package decide

import (
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

const (
	// reserveTime is how long room is kept for a Workload back from backoff. With quota free, Kueue needs a second.
	reserveTime = 5 * time.Second
	// handOverTime is added to the hold under StrictFIFO, where those behind it may first have to give their quota back.
	handOverTime = time.Minute
)

// serveUnreserved keeps the place of a Workload that we sent to Retry, and wakes it if it would pass.
// Its record decides nothing more: it is judged afresh once it has quota.
func (p *pass) serveUnreserved(t *tracked) {
	backingOff := p.now.Before(t.object.RequeueAt)
	if backingOff {
		t.eligibleSince = time.Time{}
	} else if t.eligibleSince.IsZero() {
		t.eligibleSince = p.now
	}
	lapsed := !backingOff && p.now.Sub(t.eligibleSince) > reserveTime
	if lapsed {
		p.fullQueues[t.object.Record.Admission.ClusterQueue] = true
		if !slices.ContainsFunc(t.policies, func(pol *policy.Policy) bool {
			return pol.Strict && p.now.Sub(t.eligibleSince)-handOverTime <= pol.LongestHold()
		}) {
			return
		}
	}
	findings := p.withRampUp(t, p.evaluate(t))
	switch {
	case held(findings):
		p.keepPlace(findings)
		if backingOff {
			p.count(t, findings)
			p.explainBackoff(t, findings)
		}
	case lapsed:
		// It takes no rampUp slot: those who wait for one never give their quota back.
		p.bookClaims(t)
	case !backingOff:
		p.bookGranted(t)
	case t.object.OurBackoff():
		p.bookGranted(t)
		if t.object.Stage == workload.Queued {
			p.wake(t)
		}
	}
}

// explainBackoff keeps the reasons current through a long delay.
func (p *pass) explainBackoff(t *tracked, findings []Finding) {
	if t.object.Stage == workload.Queued && len(t.ours) > 0 && t.object.OurBackoff() &&
		!slices.ContainsFunc(findings, func(f Finding) bool { return f.Verdict.Reason == reasonNoAnswerYet }) {
		p.explain(t, findings, Explain)
	}
}

// yields reports whether a Workload without quota lets those with quota go first, as its queue has none to give it.
func (p *pass) yields(t *tracked) bool {
	return p.fullQueues[t.object.Record.Admission.ClusterQueue] && !slices.ContainsFunc(t.policies, func(pol *policy.Policy) bool { return pol.Strict })
}

func (p *pass) wake(t *tracked) {
	p.plan(t, Wake, func(action *Action) {
		action.ClearRequeueAt = true
		for _, e := range t.ours {
			if e.state.State != kueue.CheckStateReady {
				p.set(action, e.index, kueue.CheckStatePending, backoffOver)
			}
		}
		for _, pol := range t.policies {
			action.Decisions = append(action.Decisions, Decision{Policy: pol.Name, State: kueue.CheckStatePending, Reason: "Woken", Message: backoffOver})
		}
	})
}
