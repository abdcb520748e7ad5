package pause

import "time"

// A CoolDown began with a pause.
type CoolDown struct {
	From   time.Time
	Length time.Duration
}

// Ends is when the room grants again.
func (c CoolDown) Ends() time.Time { return c.From.Add(c.Length) }

// Next gives the length for a pause now, in a spell that began at the given time. c is the room's last, if it has had any.
// The length doubles with each spell that follows a cool-down within `longest`.
func (c CoolDown) Next(overSince, now time.Time, first, longest time.Duration) time.Duration {
	switch {
	case now.Sub(c.Ends()) >= longest:
		return first
	case now.Before(c.Ends()) || !overSince.After(c.From):
		// Nothing has started since the last pause, so this one only adds to it.
		return max(first, c.Length)
	default:
		return max(first, min(2*c.Length, longest))
	}
}
