package pause

import "time"

// A Room is one part of a pool.
type Room struct{ Pool, Part string }

// A Reading is what one gate says at one time.
type Reading struct {
	// At is when it was begun. The next must begin before FreshUntil, unless that is zero.
	At, FreshUntil time.Time
	// Over has the rooms that are, and by how much.
	Over map[Room]float64
}

// Spells are those of one gate. The zero value has none.
type Spells struct {
	last   Reading
	byRoom map[Room]spell
}

type spell struct {
	since time.Time
	// levels go back just far enough to span the time that a spell must last.
	levels []level
}

type level struct {
	from   time.Time
	amount float64
}

// With gives the spells after the next reading, or the same one again. A spell must last for `after`.
func (s Spells) With(reading Reading, after time.Duration) Spells {
	next := Spells{last: reading, byRoom: make(map[Room]spell, len(reading.Over))}
	gap := !s.last.FreshUntil.IsZero() && reading.At.After(s.last.FreshUntil)
	for room, amount := range reading.Over {
		known, goesOn := s.byRoom[room]
		if gap || !goesOn {
			known = spell{since: reading.At}
		}
		if len(known.levels) == 0 || known.levels[len(known.levels)-1].amount != amount {
			known.levels = append(known.levels, level{reading.At, amount})
		}
		for len(known.levels) > 1 && reading.At.Sub(known.levels[1].from) >= after {
			known.levels = known.levels[1:]
		}
		next.byRoom[room] = known
	}
	return next
}

// Lasted reports whether readings that span `after` are over in a room, and since when all are. The amount is the least
// in that span, so that one spike pauses no job.
func (s Spells) Lasted(room Room, after time.Duration) (since time.Time, amount float64, lasted bool) {
	known, over := s.byRoom[room]
	if !over || s.last.At.Sub(known.since) < after {
		return since, 0, false
	}
	amount = known.levels[0].amount
	for _, l := range known.levels {
		amount = min(amount, l.amount)
	}
	return known.since, amount, true
}
