package judge

import (
	"fmt"
	"strings"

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
	// Shortfall is the most that is left uncovered of any.
	Shortfall float64
	// Exempt counts the Workloads that pause.jobs picks there, and that are never paused.
	Exempt int
	// Fault is the first failure of pause.jobs.
	Fault error
	// Message is all that in words. It is empty unless the gate is over.
	Message string
}

// worded may be asked of nil.
func (r *PauseReport) worded(p *policy.Policy) *PauseReport {
	if r == nil || len(r.Over) == 0 {
		return r
	}
	parts := []string{r.Over[0].String()}
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(len(r.Over) > 1, "%d more are over", len(r.Over)-1)
	add(r.Shortfall > 0, "too little may be paused, which leaves it over by %s", text.Number(r.Shortfall))
	add(r.Exempt > 0, "%d that pause.jobs picks are exempt, by their kind or a waiver", r.Exempt)
	add(r.Fault != nil, "%v", r.Fault)
	add(p.Shadow, "Shadow mode pauses nothing")
	add(p.FallsBack(), "a last valid version pauses nothing")
	worded := *r
	worded.Message = text.Line(strings.Join(parts, "; "), text.MaxMessage)
	return &worded
}
