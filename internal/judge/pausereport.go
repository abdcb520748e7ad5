package judge

import (
	"fmt"
	"strings"
	"time"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/text"
)

// A PauseReport is what a gate's pause has done, and is about to do.
type PauseReport struct {
	// Paused counts the Workloads that have not been let through again.
	Paused int
	// Due are the running ones that it has chosen, as namespace/name, in order.
	Due []string
	// Over tells of each excess that has lasted for `after`.
	Over []fmt.Stringer
	// Coming tells of one that has not.
	Coming fmt.Stringer
	// CoolsUntil is the end of the last cool-down that is not over.
	CoolsUntil time.Time
	// Shortfall is the most that is left uncovered of any.
	Shortfall float64
	// Exempt counts the Workloads that pause.jobs picks there, and that are never paused.
	Exempt int
	// Fault is the first failure of pause.jobs.
	Fault error
	// Message is all that in words. It is empty unless the gate is over or cools down.
	Message string
}

// worded may be asked of nil.
func (r *PauseReport) worded(p *policy.Policy, gate *policy.Gate) *PauseReport {
	if r == nil {
		return r
	}
	var parts []string
	if len(r.Over) > 0 {
		parts = append(parts, r.Over[0].String())
	} else if r.Coming != nil {
		parts = append(parts, fmt.Sprintf("%s; it pauses once that has lasted for %s", r.Coming, text.Duration(gate.Pause.After)))
	}
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(len(r.Over) > 1, "%d more are over", len(r.Over)-1)
	add(r.Shortfall > 0, "too little may be paused, which leaves it over by %s", text.Number(r.Shortfall))
	add(len(r.Due) > 0 && gate.Pause.Workloads > 0, "it pauses at most %d in any %s", gate.Pause.Workloads, text.Duration(gate.Pause.Per))
	add(r.Exempt > 0, "%d that pause.jobs picks cannot resume, or were let past this gate", r.Exempt)
	add(r.Fault != nil, "%v", r.Fault)
	add(len(parts) > 0 && p.Shadow, "Shadow mode pauses nothing")
	add(len(parts) > 0 && p.FallsBack(), "a last valid version pauses nothing")
	add(!r.CoolsUntil.IsZero(), "after its last pause, no job starts before %s", text.Clock(r.CoolsUntil))
	worded := *r
	worded.Message = text.Line(strings.Join(parts, "; "), text.MaxMessage)
	return &worded
}
