package engine

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
)

const (
	// simulatedPark spares a simulation the renewals. A parked Workload is woken whenever it would pass, so they change nothing.
	simulatedPark = 24 * time.Hour
	// A budget does not say when it opens or runs out, nor a schedule when it closes. They are asked again after these times.
	budgetRecheck = 5 * time.Minute
	pauseRecheck  = time.Minute
)

// A Simulation lets its caller make a pass only when something can have changed, where the controller makes one each second.
type Simulation struct {
	// Held is told the first finding that holds a Workload, each time that its gate changes. That is nil if none does.
	Held func(uid types.UID, by *judge.Finding)

	next time.Time
}

// Simulate must come before the first pass.
func (e *Engine) Simulate(s *Simulation) { e.simulation = s }

// NextPass is the first time at which one could differ from the last, if no Workload or reading changes. It is zero if none could.
func (s *Simulation) NextPass() time.Time { return s.next }

// passAt ignores a time that is not ahead.
func (p *pass) passAt(at time.Time) {
	s := p.engine.simulation
	if at.After(p.now) && (s.next.IsZero() || at.Before(s.next)) {
		s.next = at
	}
}

// follow notes what holds a Workload, and when that or its intent could change.
func (p *pass) follow(s *subject, intent decide.Kind, planned bool) {
	var first *judge.Finding
	for f := range s.Findings.Holding() {
		if first == nil {
			first = f
		}
		p.passAt(f.Verdict.OpensAt)
		p.passAt(f.Until)
		if f.Cause == judge.RampUp {
			p.passAt(p.round.FirstStartEnds(f.Policy))
		}
		if f.Gate != nil && f.Gate.Budget() != nil && !f.Verdict.Hopeless && f.Verdict.OpensAt.IsZero() {
			p.passAt(p.now.Truncate(budgetRecheck).Add(budgetRecheck))
		}
	}
	s.Timers(p.passAt)
	if !s.due.since.IsZero() && !s.due.passedOver {
		p.passAt(s.due.since.Add(decide.KeepTime + time.Second))
	}
	paced := !planned && intent != decide.Nothing && intent != decide.Hold && intent != decide.Tell
	if paced || s.Holder.RetryPaced {
		p.passAt(p.now.Add(time.Second))
	}
	if by := holderOf(first); by != s.heldBy {
		s.heldBy = by
		p.engine.simulation.Held(s.object.UID, first)
	}
}

type holder struct{ policy, gate string }

func holderOf(f *judge.Finding) holder {
	if f == nil {
		return holder{}
	}
	return holder{f.Policy.Name, f.Name()}
}

// followPauses looks closely only while a pause is coming.
func (p *pass) followPauses() {
	if p.pauses == nil || !p.anyRuns {
		return
	}
	p.passAt(p.now.Truncate(pauseRecheck).Add(pauseRecheck))
	for _, pauser := range p.pauses.pausers {
		if pauser.Report.Coming != nil || len(pauser.Report.Due) > 0 {
			p.passAt(p.now.Add(time.Second))
		}
	}
}
