package testbed

import (
	"testing"
	"time"
)

func TestItIsEarlyInTheMorningZoneAtEveryHour(t *testing.T) {
	for hour := range 24 {
		now := time.Date(2026, 12, 31, hour, 59, 0, 0, time.UTC)
		zone, err := time.LoadLocation(MorningZone(now))
		if err != nil {
			t.Fatal(err)
		}
		if local := now.In(zone); local.Hour() != 2 {
			t.Errorf("at %s it is %s in %s", now, local, zone)
		}
	}
}
