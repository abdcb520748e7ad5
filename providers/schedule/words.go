package schedule

import (
	"fmt"
	"time"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/wallclock"
)

func (m *moment) opensWords(at time.Time) string {
	return fmt.Sprintf("opens %s %s", wallclock.Words(at, m.now), m.now.Location())
}

// soon leaves the day out if it is today.
func (m *moment) soon(at time.Time) string {
	at = at.In(m.now.Location())
	if at.Format(time.DateOnly) == m.now.Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return wallclock.Words(at, m.now)
}

type open moment

func (o *open) String() string {
	if next := o.chances[0].next; next != nil {
		return fmt.Sprintf("it is open, and %s begins %s %s", next.reason, wallclock.Words(next.from.In(o.now.Location()), o.now), o.now.Location())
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
	present := o.chances[0]
	limit := "the window ends"
	if present.next != nil && present.next.from.Equal(present.ends) {
		limit = present.next.reason + " begins"
	}
	return fmt.Sprintf("would run until %s, and %s at %s; %s", o.soon(o.now.Add(o.run)), limit, o.soon(present.ends), o.opensWords(o.opens))
}

type tooLong struct {
	*moment
	run time.Duration
}

func (t *tooLong) String() string {
	const words = "may run for %s, and must end within %s at the most, so it cannot start unless its run time is cut"
	return fmt.Sprintf(words, text.Duration(t.run), text.Duration(t.longest().Truncate(time.Minute)))
}
