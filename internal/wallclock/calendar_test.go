package wallclock_test

import (
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/wallclock"
)

func TestPeriodsGoByTheWallClock(t *testing.T) {
	for _, c := range []struct {
		per      v1alpha1.Period
		zone     v1alpha1.TimeZone
		at, want string
	}{
		{v1alpha1.Day, "Europe/Berlin", "2027-03-28T12:00:00Z", "2027-03-28T00:00:00+01:00 23h0m0s"},
		{v1alpha1.Day, "Europe/Berlin", "2027-10-30T22:00:00Z", "2027-10-31T00:00:00+02:00 25h0m0s"},
		{v1alpha1.Day, "America/Santiago", "2027-09-05T12:00:00Z", "2027-09-05T01:00:00-03:00 23h0m0s"},
		{v1alpha1.Week, "", "2027-01-03T23:59:59Z", "2026-12-28T00:00:00Z 168h0m0s"},
		{v1alpha1.Month, "Asia/Tokyo", "2027-01-31T15:00:00Z", "2027-02-01T00:00:00+09:00 672h0m0s"},
	} {
		zone, _ := wallclock.Zone(c.zone)
		at, _ := time.Parse(time.RFC3339, c.at)
		start, end := wallclock.Calendar{Per: c.per, Zone: zone}.Period(at)
		if have := start.Format(time.RFC3339) + " " + end.Sub(start).String(); have != c.want {
			t.Errorf("the %s of %s is %s, want %s", c.per, c.at, have, c.want)
		}
	}
}
