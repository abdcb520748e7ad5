package wallclock

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// A Calendar cuts time into a budget's periods.
type Calendar struct {
	Per  v1alpha1.Period
	Zone *time.Location
}

// Period gives the start and the end of the one that a time is in.
func (c Calendar) Period(at time.Time) (start, end time.Time) {
	year, month, day := at.In(c.Zone).Date()
	first := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	next := first.AddDate(0, 0, 1)
	switch c.Per {
	case v1alpha1.Week:
		first = first.AddDate(0, 0, -(int(first.Weekday())+6)%7)
		next = first.AddDate(0, 0, 7)
	case v1alpha1.Month:
		first = first.AddDate(0, 0, 1-day)
		next = first.AddDate(0, 1, 0)
	case v1alpha1.Day:
	}
	start, _ = When(first, c.Zone)
	end, _ = When(next, c.Zone)
	return start, end
}
