package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/wallclock"
)

// closures are the entries of `closed`.
type closures struct {
	recurring []rule
	// Where a time can be read in two ways, widest closes for both readings, and surest only where they agree.
	widest, surest []stretch
	doubts         []string
}

func newClosures(specs []v1alpha1.Closure, zone *time.Location) (*closures, error) {
	c := &closures{}
	for i, spec := range specs {
		field := fmt.Sprintf("closed[%d]", i)
		spec.Reason = cmp.Or(strings.TrimSpace(spec.Reason), "a planned stop")
		var err error
		if recurs(spec) {
			err = c.addRecurring(spec)
		} else {
			err = c.addSingle(field, spec, zone)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.%w", field, err)
		}
	}
	return c, nil
}

// recurs is also true of times of day with no days, which are every day's, as in a window.
func recurs(spec v1alpha1.Closure) bool {
	_, err := timeOfDay(spec.From)
	return spec.Days != nil || err == nil
}

func (c *closures) addRecurring(spec v1alpha1.Closure) error {
	r, err := newRule(spec.Days, spec.From, spec.To)
	r.week, r.reason = int(spec.Week), spec.Reason
	c.recurring = append(c.recurring, r)
	return err
}

func (c *closures) addSingle(field string, spec v1alpha1.Closure, zone *time.Location) error {
	from, err := readTime(spec.From, zone)
	if err != nil {
		return fmt.Errorf("from: %w", err)
	}
	to, err := readTime(spec.To, zone)
	if err != nil {
		return fmt.Errorf("to: %w", err)
	}
	if from == to {
		return errors.New("to: is the same as from; a date alone is the start of that day, so a whole day ends on the next date")
	}
	if !to.last.After(from.first) {
		return errors.New("to: must be after from")
	}
	widest := stretch{from.first, to.last, spec.Reason}
	c.widest = append(c.widest, widest)
	if !from.rewritten && !to.rewritten {
		c.surest = append(c.surest, widest)
		return nil
	}
	if from.last.Before(to.first) {
		c.surest = append(c.surest, stretch{from.last, to.first, spec.Reason})
	}
	const doubt = "%s: its times may be meant in UTC or in %s, as Kustomize and Flux add the Z to a date that has no quotes. " +
		"It is closed for both, from %s to %s. Put the times in quotes, with no Z or with +00:00"
	c.doubts = append(c.doubts, fmt.Sprintf(doubt, field, zone, widest.from.In(zone).Format(wallMinute), widest.to.In(zone).Format(wallMinute)))
	return nil
}

const wallMinute = "2006-01-02T15:04"

// A writtenTime is the first and the last moment that a text can mean. They differ when the clocks go back, or if it may
// have been rewritten.
type writtenTime struct {
	first, last time.Time
	rewritten   bool
}

func readTime(written string, zone *time.Location) (writtenTime, error) {
	text := strings.Replace(strings.TrimSpace(written), " ", "T", 1)
	nextDay := time.Duration(0)
	if date, endsTheDay := strings.CutSuffix(text, "T24:00"); endsTheDay {
		text, nextDay = date, day
	}
	for _, layout := range []string{wallMinute, "2006-01-02T15:04:05", time.DateOnly} {
		wall, err := time.Parse(layout, text)
		if err == nil {
			first, last := wallclock.When(wall.Add(nextDay), zone)
			return writtenTime{first: first, last: last}, nil
		}
	}
	at, err := time.Parse("2006-01-02T15:04:05Z", text)
	if err == nil {
		first, last := wallclock.When(at, zone)
		return writtenTime{earlier(first, at), later(last, at), !first.Equal(at)}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		at, err := time.Parse(layout, text)
		if err == nil {
			return writtenTime{first: at.In(zone), last: at.In(zone)}, nil
		}
	}
	return writtenTime{}, fmt.Errorf("%q is not a time such as 2027-01-09T08:00", written)
}
