package schedule

import (
	"slices"
	"time"

	"sluice.dev/sluice/providers"
)

// A moment is the schedule as seen from one time.
type moment struct {
	now time.Time
	// within is the closure that it is in, if any.
	within *stretch
	// chances has the first to come, and then each that is longer than all before it.
	chances []chance
}

type chance struct {
	opens, ends time.Time
	// next is the first closure after it, if there is one.
	next *stretch
}

func (c *chance) length() time.Duration { return c.ends.Sub(c.opens) }

func momentOf(c *calendar, now time.Time, withinOpen bool) *moment {
	m := &moment{now: now.In(c.zone)}
	timeline := c.timelineAt(now)
	for i := range timeline.closures {
		if timeline.closures[i].has(now) {
			m.within = &timeline.closures[i]
		}
	}
	for _, o := range timeline.openings {
		next := chance{opens: later(o.from, now).In(c.zone), ends: never, next: o.next}
		if withinOpen {
			next.ends = o.to
		} else if o.next != nil {
			next.ends = o.next.from
		}
		if o.to.After(now) && (m.chances == nil || next.length() > m.longest()) {
			m.chances = append(m.chances, next)
		}
	}
	return m
}

func (m *moment) longest() time.Duration { return m.chances[len(m.chances)-1].length() }

// verdict is on a job that must have so long to run.
func (m *moment) verdict(run time.Duration) providers.Verdict {
	if len(m.chances) == 0 {
		return providers.Verdict{State: providers.Closed, Reason: "NeverOpens", Message: providers.Textf("it does not open in the next year")}
	}
	fitting := slices.IndexFunc(m.chances, func(c chance) bool { return c.length() >= run })
	if fitting < 0 {
		return providers.Verdict{State: providers.Closed, Reason: "LongerThanAnyOpening", Own: true, Hopeless: true, Message: &tooLong{m, run}}
	}
	opens := m.chances[fitting].opens
	switch {
	case opens.Equal(m.now):
		return providers.Verdict{State: providers.Open, Reason: "InWindow", Message: (*open)(m)}
	case m.chances[0].opens.Equal(m.now):
		return providers.Verdict{State: providers.Closed, Reason: "WouldOverrun", Own: true, OpensAt: opens, Message: &overrun{m, run, opens}}
	case m.within != nil:
		return providers.Verdict{State: providers.Closed, Reason: "InClosure", OpensAt: opens, Message: &closed{m, opens}}
	default:
		return providers.Verdict{State: providers.Closed, Reason: "OutsideWindow", OpensAt: opens, Message: &closed{m, opens}}
	}
}
