package patch

import (
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/workload"
)

// StateParked is the state of an Answer that parks a Workload. Its check says Retry, but nothing is evicted.
const StateParked kueue.CheckState = "Parked"

const jitterPercent = 20

// step gives the length of the backoff's n-th step, in whole seconds, as Kueue counts them.
func (d *draft) step(n int) time.Duration {
	p := d.By.Policy
	step := max(time.Second, p.Initial)
	for doubled := 1; doubled < n && step < p.Max; doubled++ {
		step *= 2
	}
	// The jitter differs between Workloads and steps, and is the same in every run.
	jitter := time.Duration(xxhash.Sum64String(fmt.Sprint(d.Workload.UID, n))%(2*jitterPercent+1)) - jitterPercent
	// Capped before the jitter so that long waits stay spread out, and after it so that max holds.
	step = min(p.Max, min(p.Max, step)/100*(100+jitter))
	return max(time.Second, step.Round(time.Second))
}

func (d *draft) retry() {
	decision := &d.patch.Decision
	d.noteHolds(workload.BackingOff)
	// The count is read from an annotation, which may hold any number.
	decision.Attempts, decision.Renewals = max(1, decision.Attempts, decision.Attempts+1), 0
	delay := d.step(decision.Attempts)
	// A deadline acts only on a reserved Workload, and a delay that keeps the quota cannot always be ended.
	if left := decision.HeldSince.Add(d.By.Policy.Deadline).Sub(d.Now); d.By.Policy.Deadline > 0 && left > 0 && left < delay {
		delay = (left + time.Second).Round(time.Second)
	}
	// Kueue never moves requeueAt earlier.
	decision.RequeueAt = workload.Later(decision.RequeueAt, d.second().Add(delay))
	if d.By.Policy.ReleaseQuota {
		d.evict(quotaGivenBack)
	}
	entry := d.delay(kueue.CheckStateRetry)
	if d.patch.Evicts {
		countRetry(entry)
	}
}

// park begins or renews a delay. Kueue works out requeueAt from the Retry, and so ends the delay even if Sluice is gone.
func (d *draft) park() {
	decision := &d.patch.Decision
	// One that was woken only for Kueue to try it goes on with its steps.
	if d.Kind == decide.Renew || d.Waiter.SizeGuessed && !decision.HeldSince.IsZero() {
		decision.Renewals++
	}
	d.noteHolds(d.Workload.Wait().As)
	from := workload.Later(d.second(), decision.RequeueAt)
	decision.RequeueAt = d.Spread(from.Add(d.step(max(1, decision.Attempts) + decision.Renewals)))
	d.delay(StateParked)
	if d.Kind == decide.Renew {
		d.patch.Answers = nil
	}
	d.keepOutOfQueue()
}

// delay has one check say Retry until the Decision's requeueAt, and the others why. It returns that check's entry.
func (d *draft) delay(answerAs kueue.CheckState) *kueue.AdmissionCheckState {
	decision := &d.patch.Decision
	// The pass goes on using its own list.
	edited := *d.Case
	d.Case, edited.Checks = &edited, slices.Clone(d.Checks)
	by := &d.Checks[slices.IndexFunc(d.Checks, func(c decide.Check) bool { return c.Name == d.By.Name })]
	if by.Entry == decide.NoEntry {
		by.Entry = len(d.patch.Checks)
		d.patch.Checks = append(d.patch.Checks, kueue.AdmissionCheckState{Name: by.Name})
	}
	next := d.delayWords()
	for i, c := range d.Checks {
		switch {
		case c.Name == by.Name:
			d.explain(i, kueue.CheckStateRetry, next).State = answerAs
		case !c.Policy.Shadow || c.State == kueue.CheckStateRetry:
			d.explain(i, kueue.CheckStatePending, next).State = answerAs
		}
	}
	entry := &d.patch.Checks[by.Entry]
	entry.LastTransitionTime = metav1.NewTime(d.second())
	entry.RequeueAfterSeconds = new(int32(decision.RequeueAt.Sub(d.second()) / time.Second))
	decision.Key = d.key(decision.Reason, d.patch.Checks)
	return entry
}

func (d *draft) wake() {
	d.patch.ClearRequeueAt, d.patch.Decision.RequeueAt = true, time.Time{}
	d.noteSteering()
	d.patch.Decision.Key = d.key(workload.AwaitingQuota, nil)
	words := backoffOver
	if d.Workload.Attempts() == 0 {
		words = parkOver
	}
	// Kueue joins the messages of all checks in one event.
	unsaid := words
	for _, c := range d.Checks {
		if c.State != kueue.CheckStateReady {
			d.set(c, kueue.CheckStatePending, unsaid)
			unsaid = ""
		}
	}
	for _, p := range d.Policies {
		d.patch.Answers = append(d.patch.Answers, Answer{Policy: p.Name, State: kueue.CheckStatePending, Reason: reasonWoken, Message: words})
	}
	if d.Stage == decide.Parked {
		PutBackInQueue(&d.patch.conditions, &d.Workload.Facts, d.Workload.Generation, d.Now)
	}
}
