package usage

import (
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
)

func TestADateIsTheStartOfThatDayInTheBudgetsZone(t *testing.T) {
	december := gatetest.Parse[v1alpha1.GateUsageSpec](t, `{timeZone: Europe/Berlin, from: "2026-11-30T23:00:00Z", to: "2026-12-31T23:00:00Z",
  tenants: [{name: a, resources: {gpu: {spent: 1}}}]}`)
	for dates, want := range map[string]int{
		"2026-12-01 2027-01-01": 1, "2026-12-15 2026-12-16": 1, "2026-11-01 2026-12-01": 0, "2027-01-01 2027-02-01": 0, "2026-12-31 ": 1, " ": 1,
	} {
		since, until, _ := strings.Cut(dates, " ")
		var options Options
		options.Since, _ = time.Parse(time.DateOnly, since)
		options.Until, _ = time.Parse(time.DateOnly, until)
		var report Report
		if err := report.add(&december, options); err != nil || len(report.Rows) != want {
			t.Errorf("%q gives %v, %v", dates, report.Rows, err)
		}
	}
}

func TestATenantsNameStaysTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{
		"red": ",red,", "=1+1": ",'=1+1,", "+1": ",'+1,", "-1": ",'-1,", "@x": ",'@x,", "\t=1": ",' =1,", "a,\"b\"\n": `,"a,""b"" ",`, "a-b": ",a-b,",
	} {
		var out strings.Builder
		err := (&Report{Rows: []Row{{Tenant: name}}}).WriteCSV(&out)
		if err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%q gives %q, %v", name, out.String(), err)
		}
	}
}
