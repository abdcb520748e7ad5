package schedule

import (
	"slices"
	"sync/atomic"
	"time"
)

// lookAhead is how far rules are worked out. Every rule recurs within a year, and a date may be in the next.
const lookAhead = 2 * 366 * day

// never is the end of what does not end.
var never = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

// A stretch of time has a reason if it is a closure.
type stretch struct {
	from, to time.Time
	reason   string
}

func (s *stretch) has(at time.Time) bool { return !at.Before(s.from) && at.Before(s.to) }

// A calendar says when a schedule is open.
type calendar struct {
	zone *time.Location
	// windows is nil if it is always open.
	windows, recurring []rule
	single             []stretch
	last               atomic.Pointer[timeline]
}

// A timeline is a calendar worked out from one moment on. Its lists are in order.
type timeline struct {
	madeAt   time.Time
	closures []stretch
	openings []opening
}

// An opening is a stretch of a window that no closure touches.
type opening struct {
	stretch
	// next is the first closure after it, if there is one.
	next *stretch
}

// timelineAt makes a new one while the last still reaches a year ahead.
func (c *calendar) timelineAt(now time.Time) *timeline {
	last := c.last.Load()
	if last == nil || now.Before(last.madeAt) || now.Sub(last.madeAt) > lookAhead/2 {
		last = c.timelineFrom(now)
		c.last.Store(last)
	}
	return last
}

func (c *calendar) timelineFrom(now time.Time) *timeline {
	ahead := stretch{from: now}
	// A long closure is skipped, so that the opening after it is known.
	for _, closure := range inOrder(c.single) {
		if closure.has(ahead.from) {
			ahead.from = closure.to
		}
	}
	ahead.to = ahead.from.Add(lookAhead)
	t := &timeline{madeAt: now, closures: inOrder(slices.Concat(c.single, stretchesOf(c.recurring, ahead, c.zone)))}
	windows := []stretch{ahead}
	if c.windows != nil {
		windows = joined(inOrder(stretchesOf(c.windows, ahead, c.zone)))
	}
	alwaysOpen := len(windows) == 1 && windows[0].from.Equal(ahead.from) && windows[0].to.Equal(ahead.to)
	if alwaysOpen && c.recurring == nil {
		windows[0].to = never
	}
	t.openings = openingsOf(windows, t.closures)
	if c.recurring != nil {
		// What follows the last closure that was worked out would seem to have none after it.
		t.openings = slices.DeleteFunc(t.openings, func(o opening) bool { return o.next == nil || o.next.from.After(ahead.to) })
	}
	return t
}

func inOrder(stretches []stretch) []stretch {
	return slices.SortedStableFunc(slices.Values(stretches), func(a, b stretch) int { return a.from.Compare(b.from) })
}

// joined makes one of those that touch.
func joined(ordered []stretch) (all []stretch) {
	for _, s := range ordered {
		last := len(all) - 1
		if last < 0 || s.from.After(all[last].to) {
			all = append(all, s)
			continue
		}
		all[last].to = later(all[last].to, s.to)
	}
	return all
}

// openingsOf cuts the closures out of the windows.
func openingsOf(windows, closures []stretch) (all []opening) {
	var closedUntil time.Time
	for _, window := range windows {
		for from := later(window.from, closedUntil); from.Before(window.to); {
			if len(closures) == 0 {
				all = append(all, opening{stretch: stretch{from: from, to: window.to}})
				break
			}
			next := &closures[0]
			if from.Before(next.from) {
				all = append(all, opening{stretch{from: from, to: earlier(window.to, next.from)}, next})
				from = next.from
				continue
			}
			closedUntil = later(closedUntil, next.to)
			from, closures = later(from, closedUntil), closures[1:]
		}
	}
	return all
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
