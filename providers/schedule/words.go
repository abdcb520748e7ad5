package schedule

import (
	"fmt"
	"time"

	"sluice.dev/sluice/internal/wallclock"
)

func (m *moment) opensWords(at time.Time) string {
	return fmt.Sprintf("opens %s %s", wallclock.Words(at, m.now), m.now.Location())
}

// soon leaves the day out if it is today.
func (m *moment) soon(at time.Time) string {
	if at.Format(time.DateOnly) == m.now.Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return wallclock.Words(at, m.now)
}

type open moment

func (o *open) String() string {
	if next := o.chances[0].before; next != nil {
		return fmt.Sprintf("it is open, and %s begins %s %s", next.reason, wallclock.Words(next.from, o.now), o.now.Location())
	}
	return "it is open"
}

type closed struct {
	*moment
	opens time.Time
}

func (c *closed) String() string {
	if c.within != nil {
		return "closed for " + c.within.reason + "; " + c.opensWords(c.opens)
	}
	return c.opensWords(c.opens)
}

type overrun struct {
	*moment
	run   time.Duration
	opens time.Time
}

func (o *overrun) String() string {
	next := o.chances[0].before
	return fmt.Sprintf("would run until %s, and %s begins at %s; %s", o.soon(o.now.Add(o.run)), next.reason, o.soon(next.from), o.opensWords(o.opens))
}
