// Package wallclock reads and shows times in a time zone.
package wallclock

import (
	"cmp"
	"fmt"
	"time"
	// The image has no zone files.
	_ "time/tzdata"

	"sluice.dev/sluice/api/v1alpha1"
)

// Zone is UTC for no name.
func Zone(name v1alpha1.TimeZone) (*time.Location, error) {
	zone, err := time.LoadLocation(cmp.Or(string(name), "UTC"))
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%q is not a time zone such as Europe/Berlin", string(name))
	}
	return zone, nil
}

// When gives the first and the last moment at which a zone's clocks show what wall does in UTC. They differ when the clocks
// go back. If the clocks skip that time, both are the moment of the jump.
func When(wall time.Time, zone *time.Location) (first, last time.Time) {
	const aside = 24 * time.Hour
	for _, near := range []time.Time{wall.Add(-aside), wall.Add(aside)} {
		_, offset := near.In(zone).Zone()
		at := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, then := at.Zone(); then == offset {
			first, last = cmp.Or(first, at), at
		}
	}
	if first.IsZero() {
		_, first = wall.Add(-aside).In(zone).ZoneBounds()
		last = first
	}
	return first, last
}

// Words gives a time in its own zone, with as much of the date as someone who reads it now needs.
func Words(at, now time.Time) string {
	switch {
	case at.Sub(now) < 6*24*time.Hour:
		return at.Format("Mon 15:04")
	case at.Year() == now.In(at.Location()).Year():
		return at.Format("Mon 2 Jan 15:04")
	default:
		return at.Format("Mon 2 Jan 2006 15:04")
	}
}
