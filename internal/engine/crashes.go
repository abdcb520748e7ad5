package engine

import (
	"fmt"
	"runtime/debug"
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// crashedFor is how long a Workload is held after a crash, before it is judged again.
const crashedFor = time.Minute

// A Crash is a panic while Sluice decided on one Workload.
type Crash struct {
	Workload     *workload.Digest
	Cause, Stack string
}

// Crashes are those of the last pass.
func (e *Engine) Crashes() []Crash { return e.crashes }

// guarded takes one step for one Workload. If that panics, the Workload is held, and the pass goes on.
func (p *pass) guarded(t *tracked, step func()) {
	defer func() {
		cause := recover()
		if cause != nil && !p.now.Before(t.crashedUntil) {
			t.crashedUntil = p.now.Add(crashedFor)
			p.engine.crashes = append(p.engine.crashes, Crash{t.object, fmt.Sprint(cause), string(debug.Stack())})
			p.bookRecorded(t)
		}
	}()
	if p.now.Before(t.crashedUntil) {
		p.holdCrashed(t)
	} else {
		step()
	}
}

// holdCrashed asks no gate.
func (p *pass) holdCrashed(t *tracked) {
	p.bookRecorded(t)
	s := p.subjectOf(t)
	s.Findings = judge.CrashedUnder(s.Policies)
	s.Waiter = decide.Waiter{Outcome: forecast.InDoubt, Avoids: t.object.Avoids}
	// Where no policy is enforced nothing holds it, and it is granted.
	p.planFor(s)
}

// bookRecorded keeps the room that a Workload was granted, as no gate can be asked what it takes today.
func (p *pass) bookRecorded(t *tracked) {
	if grant := t.grant(); grant != nil && (t.object.Stage == workload.Running || t.stage() == decide.Granted || p.mayStart(t)) {
		for _, claim := range grant.Claims {
			p.round.Book(claim.Claim, time.Time{})
		}
	}
}
