package decide

import (
	"slices"
	"strings"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// maxPlanned is how many writes of one kind a pass prepares. The next pass comes long before that many are made.
const maxPlanned = 256

// A pass decides on every Workload once, against one ledger and one reading of each gate.
type pass struct {
	engine   *Engine
	now      time.Time
	ledger   *ledger.Ledger
	policies map[*policy.Policy]*policyState
	booked   map[*tracked]bool
	// fullQueues are ClusterQueues that had no quota for a Workload whose backoff was over.
	fullQueues map[string]bool

	planned [kinds][]*Action
	// ownRetries go before the others in planned: the quota that they free is of use to someone else.
	ownRetries []*Action
	affordable int
	prefetched int

	// findings and keys are reused from one Workload to the next.
	findings []Finding
	keys     []reasonKey
}

func newPass(e *Engine, now time.Time) *pass {
	p := &pass{
		engine: e, now: now, ledger: ledger.New(), affordable: e.pace.retriesAffordable(now),
		policies: map[*policy.Policy]*policyState{}, booked: map[*tracked]bool{}, fullQueues: map[string]bool{},
	}
	for _, pol := range e.checks {
		if p.policies[pol] == nil {
			p.policies[pol] = newPolicyState(pol, p.ledger, e.snapshotOf, now)
		}
	}
	return p
}

// run books all that is beyond recall, then looks again at what was granted, and only then serves those who wait.
func (p *pass) run() []*Action {
	p.countDepartures()
	var granted, waiting []*tracked
	for _, t := range p.engine.line {
		p.engine.resolve(t)
		if len(t.policies) == 0 && t.object.Record == nil {
			continue
		}
		p.bookStarted(t)
		switch t.object.Stage {
		case workload.Reserved:
			t.eligibleSince = time.Time{}
			switch {
			case t.write.granting() || t.write.doubt && t.write.outdated || t.allOursReady() && !t.anyOther(kueue.CheckStatePending):
				p.bookGranted(t)
			case t.write.doubt || t.allOursReady():
				granted = append(granted, t)
			case len(t.ours) > 0:
				waiting = append(waiting, t)
			}
		case workload.Queued, workload.Leaving:
			// Until the repair is made, Kueue may yet use the Ready.
			if t.lost != nil && t.allOursReady() {
				p.bookGranted(t)
			}
			if !p.repair(t) && t.object.Record != nil && t.object.Active {
				waiting = append(waiting, t)
			}
		case workload.Running, workload.Finished:
		}
	}
	p.reconsider(granted)
	p.serve(waiting)
	retries := slices.Concat(p.ownRetries, p.planned[Retry])
	p.planned[Retry] = retries[:min(len(retries), p.affordable)]
	return slices.Concat(p.planned[:]...)
}

func (p *pass) bookStarted(t *tracked) {
	if !t.admittedAt.IsZero() {
		for _, pol := range t.policies {
			p.countStart(pol, t.admittedAt)
		}
	}
	switch t.object.Stage {
	case workload.Running:
		p.bookRunning(t)
	case workload.Reserved:
		p.bookRunning(p.finishedSlice(t))
	case workload.Queued, workload.Leaving, workload.Finished:
	}
}

// reconsider takes back a Ready that no longer holds. Its claims stand until that write is seen to have been made.
func (p *pass) reconsider(granted []*tracked) {
	var revoked []*tracked
	for _, t := range granted {
		findings := p.evaluate(t)
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.enforced() && f.Verdict.Reason != reasonNoAnswerYet }) {
			p.explain(t, findings, Revoke)
			revoked = append(revoked, t)
			continue
		}
		p.bookGranted(t)
		if t.write.doubt && !held(findings) {
			p.grant(t, findings)
		}
	}
	for _, t := range revoked {
		p.bookGranted(t)
	}
}

func (p *pass) serve(waiting []*tracked) {
	var last []*tracked
	for i, t := range waiting {
		if i%prefetchBatch == 0 {
			p.prefetched += prefetch(waiting[i:min(len(waiting), i+prefetchBatch)])
		}
		switch {
		case t.write.refused && p.now.Before(t.write.notBefore):
			// A Workload that cannot be written to must not keep room from those that can.
		case t.object.Stage == workload.Reserved:
			p.serveReserved(t)
		case p.yields(t):
			last = append(last, t)
		default:
			p.serveUnreserved(t)
		}
	}
	for _, t := range last {
		p.serveUnreserved(t)
	}
}

func (p *pass) serveReserved(t *tracked) {
	if t.anyOurs(kueue.CheckStateRejected) {
		return
	}
	findings := p.withRampUp(t, p.evaluate(t))
	if held(findings) {
		p.keepPlace(findings)
		p.count(t, findings)
	} else {
		p.bookGranted(t)
	}
	switch {
	case t.anyOurs(kueue.CheckStateRetry):
		p.continueRetry(t, held(findings))
	case !held(findings):
		p.grant(t, findings)
	case p.tooSoonToSay(t, findings):
	case p.reject(t, findings):
	default:
		p.holdOrRetry(t, findings)
	}
}

// evaluate gives the findings of all the Workload's policies. They last until the next call.
func (p *pass) evaluate(t *tracked) []Finding {
	findings := p.findings[:0]
	view, fault := p.engine.viewOf(t)
	for _, claim := range p.held(t) {
		p.ledger.Credit(claim)
	}
	for _, pol := range t.policies {
		if fault == nil {
			findings = p.policies[pol].evaluate(findings, view, p.overdue(t, pol))
			continue
		}
		findings = append(findings, Finding{Policy: pol, Name: "admission", Effect: Holds, cause: fault.Error(),
			Verdict: providers.Verdict{Reason: reasonBadAdmission, Hopeless: true, Message: providers.Textf("%s", fault)}})
	}
	p.ledger.EndTrial()
	p.findings = findings
	return findings
}

// withRampUp asks for a slot only once the gates are open, so that no slot goes to a Workload that cannot use it.
func (p *pass) withRampUp(t *tracked, findings []Finding) []Finding {
	if held(findings) {
		return findings
	}
	for _, pol := range t.policies {
		if finding, full := p.policies[pol].rampUpFinding(); full {
			findings = append(findings, finding)
		}
	}
	return findings
}

func held(findings []Finding) bool {
	for i := range findings {
		if findings[i].enforced() {
			return true
		}
	}
	return false
}

func (p *pass) overdue(t *tracked, pol *policy.Policy) bool {
	if pol.Deadline == 0 || t.object.Stage != workload.Reserved {
		return false
	}
	for _, e := range t.ours {
		switch {
		case e.policy != pol:
		case e.state.State == kueue.CheckStateReady && t.object.Record == nil:
			// The Ready replaced the time that it was first held. Its message tells whether the deadline gave it.
			return strings.Contains(e.state.Message, passedByDeadline)
		default:
			return p.elapsed(t.firstHeldAt(e), pol.Deadline)
		}
	}
	return false
}

// elapsed reports whether at least d has surely passed since a time that was cut to the second.
func (p *pass) elapsed(since time.Time, d time.Duration) bool {
	return d == 0 || d != policy.Forever && p.now.Sub(since)-time.Second >= d
}

// plan queues the write that build prepares, unless the Workload cannot take one now.
func (p *pass) plan(t *tracked, kind Kind, build func(*Action)) {
	if !t.write.busy(p.now) && len(p.planned[kind]) < maxPlanned {
		p.planned[kind] = append(p.planned[kind], newAction(t, kind, build))
	}
}

func newAction(t *tracked, kind Kind, build func(*Action)) *Action {
	action := &Action{Kind: kind, Workload: t.object, Checks: slices.Clone(t.object.Checks), tracked: t}
	build(action)
	return action
}
