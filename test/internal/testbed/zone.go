package testbed

import (
	"fmt"
	"time"
)

// MorningZone names a time zone in which it is between 02:00 and 03:00 at the given time. No period of a budget ends
// there in the next 21 hours, so a test's jobs are charged to one period, also on the last day of a month.
func MorningZone(now time.Time) string {
	const localHour = 2
	hoursWest := now.UTC().Hour() - localHour
	if hoursWest > 12 {
		hoursWest -= 24
	}
	// These names count westwards: Etc/GMT+5 is five hours behind UTC.
	return fmt.Sprintf("Etc/GMT%+d", hoursWest)
}
