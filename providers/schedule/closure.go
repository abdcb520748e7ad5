package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/wallclock"
)

type closure struct {
	from, to time.Time
	reason   string
}

// newClosures gives them in the order in which they begin. A time that the clocks show twice is taken so as to close for longer.
func newClosures(specs []v1alpha1.Closure, zone *time.Location) (closures []closure, err error) {
	for i, spec := range specs {
		c := closure{reason: cmp.Or(strings.TrimSpace(spec.Reason), "a closure")}
		if c.from, _, err = momentsOf(spec.From, zone); err != nil {
			return nil, fmt.Errorf("closed[%d].from: %w", i, err)
		}
		if _, c.to, err = momentsOf(spec.To, zone); err != nil {
			return nil, fmt.Errorf("closed[%d].to: %w", i, err)
		}
		if !c.to.After(c.from) {
			return nil, fmt.Errorf("closed[%d].to: must be after from", i)
		}
		closures = append(closures, c)
	}
	slices.SortStableFunc(closures, func(a, b closure) int { return a.from.Compare(b.from) })
	return closures, nil
}

func momentsOf(written string, zone *time.Location) (first, last time.Time, err error) {
	written = strings.Replace(strings.TrimSpace(written), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if at, err := time.Parse(layout, written); err == nil {
			return at.In(zone), at.In(zone), nil
		}
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", time.DateOnly} {
		if wall, err := time.Parse(layout, written); err == nil {
			first, last = wallclock.When(wall, zone)
			return first, last, nil
		}
	}
	return first, last, fmt.Errorf("%q is not a time such as 2027-01-09T08:00", written)
}
