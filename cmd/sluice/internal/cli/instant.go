package cli

import (
	"fmt"
	"time"
)

// instant wants the zone, since the user's and a schedule's may differ.
func instant(flag, value string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if at, err := time.Parse(layout, value); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s: %q is not a time with its zone, such as 2027-01-05T09:00Z or 2027-01-05T10:00+01:00", flag, value)
}
