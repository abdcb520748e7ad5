package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	minutesPerDay  = 24 * 60
	minutesPerWeek = 7 * minutesPerDay
)

// A week tells, for each minute on the clock from Sunday's midnight on, whether a window is open.
type week [minutesPerWeek]bool

func newWeek(windows []v1alpha1.WeeklyWindow) (*week, error) {
	if windows == nil {
		windows = []v1alpha1.WeeklyWindow{{}}
	}
	w := &week{}
	for i, window := range windows {
		if err := w.add(window); err != nil {
			return nil, fmt.Errorf("open[%d].%w", i, err)
		}
	}
	if !slices.Contains(w[:], true) {
		return nil, fmt.Errorf("open: has no window, so the gate would never open")
	}
	return w, nil
}

func (w *week) add(window v1alpha1.WeeklyWindow) error {
	from, err := minuteOf(cmp.Or(window.From, "00:00"))
	if err != nil || from == minutesPerDay {
		return fmt.Errorf("from: %q is not a time from 00:00 to 23:59", window.From)
	}
	to, err := minuteOf(cmp.Or(window.To, "24:00"))
	switch {
	case err != nil:
		return fmt.Errorf("to: %q is not a time from 00:00 to 24:00", window.To)
	case to == from:
		return fmt.Errorf("to: is the same as from; for whole days, leave both out")
	case to < from:
		to += minutesPerDay
	}
	days := window.Days
	if days == nil {
		days = []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}
	}
	for i, name := range days {
		day, known := dayOf(name)
		if !known {
			return fmt.Errorf("days[%d]: %q is not a day such as Mon or Monday", i, name)
		}
		for minute := from; minute < to; minute++ {
			w[(int(day)*minutesPerDay+minute)%minutesPerWeek] = true
		}
	}
	return nil
}

func minuteOf(clock v1alpha1.TimeOfDay) (int, error) {
	if clock == "24:00" {
		return minutesPerDay, nil
	}
	at, err := time.Parse("15:04", string(clock))
	return at.Hour()*60 + at.Minute(), err
}

func dayOf(name string) (time.Weekday, bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(name, day.String()) || strings.EqualFold(name, day.String()[:3]) {
			return day, true
		}
	}
	return 0, false
}

// opens gives the first moment, from the given one on, at which that one's zone shows an open minute.
func (w *week) opens(from time.Time) time.Time {
	for {
		minute, wait := int(from.Weekday())*minutesPerDay+from.Hour()*60+from.Minute(), 0
		for !w[(minute+wait)%minutesPerWeek] {
			wait++
		}
		if wait == 0 {
			return from
		}
		at := from.Truncate(time.Minute).Add(time.Duration(wait) * time.Minute)
		// If the clocks change before that, they are read again then.
		if _, change := from.ZoneBounds(); !change.IsZero() && change.Before(at) {
			at = change
		}
		from = at
	}
}
