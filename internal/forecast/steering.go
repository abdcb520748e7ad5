package forecast

import (
	"slices"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// Steering is what may be done about a Workload's flavors.
type Steering int8

// The ways of steering.
const (
	// AsNeeded follows the policies.
	AsNeeded Steering = iota
	// Undone is for a Workload that Kueue cannot schedule, which our steering may be the cause of.
	Undone
	// Frozen is for a Workload that cannot be edited.
	Frozen
)

// avoids keeps a Workload from the options on which a policy that steers holds it, if it would pass on another.
// It goes by the largest size that each flavor could give or, if none passes at that, by the least.
func (q *Question) avoids() []workload.Exclusion {
	if q.Steering == Frozen || q.Choices.Queue == nil {
		return q.Workload.Avoids
	}
	if q.Steering == Undone || !q.Choices.steers {
		return nil
	}
	isLeast := func(o *Option) bool { return o.size == least }
	for _, counts := range []func(*Option) bool{q.Choices.isLargest, isLeast} {
		var avoid, keep []*workload.Assignment
		for _, option := range q.Choices.Options {
			if !counts(option) {
				continue
			}
			switch findings := q.judge(option); {
			case !findings.GatesHold():
				keep = append(keep, option.Assignment)
			case findings.HoldBy((*judge.Finding).Steers):
				if avoid == nil {
					q.steeredBy = findings
				}
				avoid = append(avoid, option.Assignment)
			case findings.HoldBy((*judge.Finding).Unanswered):
				return q.Workload.Avoids
			}
		}
		if len(keep) > 0 {
			return q.Choices.flavors.Exclusions(avoid, keep)
		}
	}
	return nil
}

// isLargest reports whether the queue could never give the Workload all its pods on those flavors, or the option has them all.
func (c *Choices) isLargest(option *Option) bool {
	larger := func(o *Option) bool { return o.size == whole && o.Assignment.SameFlavors(option.Assignment) }
	return option.size == whole || option.size == least && !slices.ContainsFunc(c.Options, larger)
}
