package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	day      = 24 * time.Hour
	lastWeek = -1
	// rewrittenDate is what Kustomize and Flux put after a date that has no quotes.
	rewrittenDate = "T00:00:00Z"
)

// A rule is a time on the clock on some days: a window, or a closure that recurs.
type rule struct {
	// Each of these narrows the days, unless it is empty. A date is its midnight in UTC.
	weekdays []time.Weekday
	week     int
	dates    []time.Time
	// from and to count from the day's midnight, so to may be more than a day.
	from, to time.Duration
	reason   string
}

func newWindows(specs []v1alpha1.WeeklyWindow) ([]rule, error) {
	if specs != nil && len(specs) == 0 {
		return nil, errors.New("open: has no window, so the gate would never open")
	}
	var windows []rule
	for i, spec := range specs {
		window, err := newWindow(spec)
		if err != nil {
			return nil, fmt.Errorf("open[%d].%w", i, err)
		}
		windows = append(windows, window)
	}
	return windows, nil
}

func newWindow(spec v1alpha1.WeeklyWindow) (rule, error) {
	window, err := newRule(spec.Days, string(spec.From), string(spec.To))
	if err != nil {
		return window, err
	}
	for i, written := range spec.Dates {
		date, err := time.Parse(time.DateOnly, strings.TrimSuffix(strings.TrimSpace(written), rewrittenDate))
		if err != nil {
			return window, fmt.Errorf("dates[%d]: %q is not a date such as 2027-01-01", i, written)
		}
		window.dates = append(window.dates, date)
	}
	return window, nil
}

func newRule(days []string, from, to string) (r rule, err error) {
	r.from, err = timeOfDay(cmp.Or(from, "00:00"))
	if err != nil || r.from == day {
		return r, fmt.Errorf("from: %q is not a time from 00:00 to 23:59", from)
	}
	r.to, err = timeOfDay(cmp.Or(to, "24:00"))
	switch {
	case err != nil:
		return r, fmt.Errorf("to: %q is not a time from 00:00 to 24:00", to)
	case r.to == r.from:
		return r, errors.New("to: is the same as from; for whole days, leave both out")
	case r.to < r.from:
		r.to += day
	}
	for i, name := range days {
		weekday, known := dayOf(name)
		if !known {
			return r, fmt.Errorf("days[%d]: %q is not a day such as Mon or Monday", i, name)
		}
		r.weekdays = append(r.weekdays, weekday)
	}
	return r, nil
}

func timeOfDay(clock string) (time.Duration, error) {
	clock = strings.TrimSpace(clock)
	if clock == "24:00" {
		return day, nil
	}
	at, err := time.Parse("15:04", clock)
	return time.Duration(at.Hour())*time.Hour + time.Duration(at.Minute())*time.Minute, err
}

func dayOf(name string) (time.Weekday, bool) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if strings.EqualFold(name, weekday.String()) || strings.EqualFold(name, weekday.String()[:3]) {
			return weekday, true
		}
	}
	return 0, false
}

func (r *rule) beginsOn(date time.Time) bool {
	switch {
	case r.dates != nil:
		return slices.ContainsFunc(r.dates, date.Equal)
	case r.weekdays != nil && !slices.Contains(r.weekdays, date.Weekday()):
		return false
	case r.week == lastWeek:
		return date.AddDate(0, 0, 7).Month() != date.Month()
	default:
		return r.week == 0 || r.week == (date.Day()+6)/7
	}
}

// stretchesOf gives the times at which a zone's clocks show one of the rules, in no order.
func stretchesOf(rules []rule, within stretch, zone *time.Location) (all []stretch) {
	for from := within.from.In(zone); from.Before(within.to); {
		// The clocks do not change within a part.
		part := stretch{from: from, to: within.to}
		_, change := from.ZoneBounds()
		if change.After(from) {
			part.to = earlier(part.to, change)
		} else if !change.IsZero() {
			// At the end of a leap year, Go can give a bound that is not ahead.
			part.to = earlier(part.to, from.Add(day))
		}
		all = append(all, stretchesIn(rules, part)...)
		from = part.to.In(zone)
	}
	return all
}

func stretchesIn(rules []rule, part stretch) (all []stretch) {
	_, seconds := part.from.Zone()
	offset := time.Duration(seconds) * time.Second
	dayBefore := part.from.Add(offset).UTC().Truncate(day).Add(-day)
	for date := dayBefore; date.Add(-offset).Before(part.to); date = date.Add(day) {
		midnight := date.Add(-offset)
		for i := range rules {
			r := &rules[i]
			s := stretch{later(midnight.Add(r.from), part.from), earlier(midnight.Add(r.to), part.to), r.reason}
			if s.from.Before(s.to) && r.beginsOn(date) {
				all = append(all, s)
			}
		}
	}
	return all
}
