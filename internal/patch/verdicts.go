package patch

import (
	"cmp"
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
)

func (d *draft) grant() {
	for _, c := range d.Checks {
		if c.State != kueue.CheckStateReady {
			d.ready(c)
		}
	}
	decision := &d.patch.Decision
	grant := &workload.Grant{Job: d.Workload.Job, Claims: d.Findings.Claims()}
	if d.Grant != nil && d.Stage != decide.Reserved {
		// A Ready that stands keeps what it was given.
		grant.Claims = ledger.Larger(grant.Claims, d.Grant.Claims)
	}
	for _, f := range d.Findings {
		if f.Effect != judge.Passes && f.Effect != judge.NotApplicable {
			grant.Passed = append(grant.Passed, recordOf(&f))
		}
		if f.Effect == judge.ByDeadline {
			decision.HeldSince = d.HeldSince
		}
	}
	decision.Reason, decision.Grant, decision.QueuedSince = workload.Granted, grant, time.Time{}
	d.noteBalances()
	d.resume()
	// Kueue can reserve during a delay, after it restarts, but would not admit before its end.
	d.patch.ClearRequeueAt, decision.RequeueAt = d.Workload.OurDelay(), time.Time{}
}

func (d *draft) ready(c decide.Check) {
	reason, message := readyWords(c.Policy, d.Findings)
	answer := d.answer(c, kueue.CheckStateReady, reason, message)
	for _, f := range d.Findings {
		if f.Policy != c.Policy {
			continue
		}
		answer.ByHand = answer.ByHand || f.Override != nil && f.Override.Job != nil
		switch {
		case f.Effect == judge.Passes || f.Effect == judge.NotApplicable:
		case f.Effect == judge.Holds:
			answer.WouldHold = append(answer.WouldHold, judge.ShadowHold{Gate: f.Name(), State: f.Verdict.State})
		case !slices.Contains(answer.Waived, f.Effect):
			answer.Waived = append(answer.Waived, f.Effect)
		}
	}
}

// noteHolds puts every reason in the Decision.
func (d *draft) noteHolds(reason workload.Reason) {
	decision := &d.patch.Decision
	decision.Reason, decision.HeldSince, decision.Priority = reason, cmp.Or(d.HeldSince, d.second()), new(d.Priority)
	inOrder := slices.Clone(d.Findings)
	slices.SortStableFunc(inOrder, func(a, b judge.Finding) int { return d.placeOf(a.Policy.Name) - d.placeOf(b.Policy.Name) })
	for f := range hopelessFirst(inOrder).Holding() {
		decision.Holds = append(decision.Holds, recordOf(f))
	}
	d.noteBalances()
}

func (d *draft) noteBalances() {
	for i := range d.Findings {
		if f := &d.Findings[i]; f.Verdict.Balance != nil {
			words := text.ForOwner(f.Verdict.Balance.String(), text.MaxMessage)
			d.patch.Decision.Balances = append(d.patch.Decision.Balances, workload.Balance{Policy: f.Policy.Name, Gate: f.Name(), Text: words})
		}
	}
}

// placeOf is that of a policy's first check. Kueue tells a job of its checks in that order.
func (d *draft) placeOf(policy string) int {
	return slices.IndexFunc(d.Checks, func(c decide.Check) bool { return c.Policy.Name == policy })
}

// explain has the i-th check give its policy's reasons and what happens next. If it has nothing to say, its Answer is
// one that nobody is told of.
func (d *draft) explain(i int, state kueue.CheckState, next string) *Answer {
	c := d.Checks[i]
	if !d.speaks(c) && state != kueue.CheckStateRejected {
		d.set(c, state, "")
		return &Answer{}
	}
	d.patch.Decision.Checks[i].Next = next
	return d.answer(c, state, firstReason(c.Policy, d.Findings), holdingWords(c.Policy, d.Findings, next))
}

// speaks reports whether a check has a reason to give. One that a wait will end would hide one that no wait will.
func (o *Order) speaks(c decide.Check) bool {
	hopeless := o.Findings.Hopeless()
	return o.Findings.HoldBy(func(f *judge.Finding) bool { return f.Policy == c.Policy && f.Verdict.Hopeless == hopeless })
}

func (d *draft) hold() {
	decision := &d.patch.Decision
	d.noteHolds(d.Workload.Wait().As)
	decision.ReadyTakenBack = d.ReadyTakenBack() || d.Kind == decide.TakeBack
	for i, c := range d.Checks {
		switch {
		case c.State == kueue.CheckStateReady && d.Dispatched():
			decision.Grant = d.Grant
		case d.owesShadowReady(c):
			d.ready(c)
		case c.Policy.Shadow:
		case d.Stage == decide.Parked && c.State == kueue.CheckStateRetry:
			// Only the words change: the Retry is what keeps it parked.
			entry := d.patch.Checks[c.Entry]
			entry.Message = d.pending(i).Message
			d.patch.Checks[c.Entry] = entry
		default:
			d.pending(i)
		}
	}
	decision.Key = d.key(decision.Reason, d.patch.Checks)
}

func (d *draft) pending(i int) *Answer {
	return d.explain(i, kueue.CheckStatePending, d.nextWords(d.Checks[i].Policy))
}

func (d *draft) reject() {
	d.noteHolds(workload.Rejected)
	i := slices.IndexFunc(d.Checks, func(c decide.Check) bool { return c.Name == d.By.Name })
	d.explain(i, kueue.CheckStateRejected, rejectionWords(d.By.Policy)).Reason = string(judge.ByDeadline)
	// If someone activates it again, it gets a new deadline.
	decision := &d.patch.Decision
	decision.HeldSince, decision.QueuedSince, decision.Attempts = time.Time{}, time.Time{}, 0
}

func (d *draft) reset() {
	if d.ShowsReady() {
		d.patch.Decision.Grant = d.Grant
	}
	if d.Workload.OurDelay() {
		d.patch.Decision.Reason = d.Workload.Wait().As
	}
	for _, c := range d.Checks {
		if c.State != kueue.CheckStatePending {
			d.answer(c, kueue.CheckStatePending, reasonReservationLost, reservationLost)
		}
	}
}

func (d *draft) steer() {
	avoids := d.Waiter.Avoids
	d.patch.Affinities = d.Workload.Affinities(avoids)
	for _, p := range d.Policies {
		if p.Steer && !p.Shadow && len(avoids) > 0 {
			answer := Answer{Policy: p.Name, State: kueue.CheckStatePending, Reason: ReasonSteered, Message: steeringWords(avoids, d.Waiter.SteeredBy)}
			d.patch.Answers = append(d.patch.Answers, answer)
		}
	}
}
