package v1alpha1_test

import (
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

func FuzzADurationIsNeverNegativeAndSurvivesBeingWrittenOut(f *testing.F) {
	for _, seed := range []string{"", "0", "90s", "1h30m", "1.5h", "1d", "1y2w3d4h5m6s7ms", "-1s", "292y", "293y", "292y52w", "9223372036854775808ns", "1 s", "Forever"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		parsed, err := v1alpha1.Duration(written).Or(time.Minute)
		if err != nil {
			return
		}
		if again, err := v1alpha1.Duration(parsed.String()).Or(0); parsed < 0 || err != nil || again != parsed {
			t.Errorf("%q gives %s, and that gives %s, %v", written, parsed, again, err)
		}
		if other, _ := v1alpha1.Duration(written).Or(time.Hour); (other != parsed) != (written == "") {
			t.Errorf("%q gives %s or %s, by the fallback", written, parsed, other)
		}
	})
}
