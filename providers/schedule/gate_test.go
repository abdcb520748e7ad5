package schedule_test

import (
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/contract"
	"sluice.dev/sluice/providers/schedule"
)

const (
	nights      = `timeZone: Europe/Berlin, open: [{days: [Mon, tue, Wednesday, THU, friday], from: 22:00, to: "06:00"}, {days: [Sat, Sun]}]`
	maintenance = `timeZone: Europe/Berlin, closed: [{from: "2027-01-09T08:00", to: "2027-01-09T14:00", reason: maintenance}]`
	patching    = `closed: [{days: [Tue], week: 2, from: "08:00", to: "14:00", reason: patching}]`
	byMorning   = nights + ", mustFinish: {withinOpen: true}"
	rewritten   = `timeZone: America/Los_Angeles, closed: [{from: "2027-01-09T00:00:00Z", to: "2027-01-10T00:00:00Z"}]`
	mustFinish  = maintenance + ", mustFinish: {assume: 4h}"
)

func running(run time.Duration) *providers.Workload {
	w := gatetest.Workload("a", 1)
	w.MaxRun = run
	return w
}

func instant(t *testing.T, text string) time.Time {
	at, err := time.Parse("2006-01-02T15:04Z07", text)
	if err != nil && text != "" {
		t.Fatal(err)
	}
	return at
}

func TestContract(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour).Format(time.RFC3339)
	contract.Test(t, contract.Subject{
		New: func() providers.Gate {
			return gatetest.Build(t, schedule.Type(), nil, `{schedule: {closed: [{from: "`+tomorrow+`", to: "2200-01-01"}], mustFinish: {assume: 1h}}}`)
		},
		Passes: func() *providers.Workload { return running(0) },
		Held:   func() *providers.Workload { return running(48 * time.Hour) },
	})
}

// 2027-01-08 is a Friday. In Berlin the clocks go from 02:00 to 03:00 on 28 March, and from 03:00 to 02:00 on 31 October.
func TestWhenItOpens(t *testing.T) {
	daily := func(from, to string) string {
		return `timeZone: Europe/Berlin, open: [{from: "` + from + `", to: "` + to + `"}]`
	}
	for name, c := range map[string]struct {
		spec, at string
		run      time.Duration
		// opens is empty if it is open.
		opens, words string
	}{
		"by day":                             {nights, "2027-01-08T12:00+01", 0, "2027-01-08T22:00+01", "opens Fri 22:00 Europe/Berlin"},
		"the first minute":                   {nights, "2027-01-08T22:00+01", 0, "", "open"},
		"past midnight":                      {nights, "2027-01-08T05:59+01", 0, "", ""},
		"the end is not in the window":       {nights, "2027-01-08T06:00+01", 0, "2027-01-08T22:00+01", ""},
		"a night belongs to its evening":     {nights, "2027-01-11T01:00+01", 0, "2027-01-11T22:00+01", "Mon 22:00"},
		"a whole day":                        {nights, "2027-01-10T23:59+01", 0, "", ""},
		"the zone is UTC by default":         {`open: [{from: "22:00"}]`, "2027-01-08T22:30+01", 0, "2027-01-08T22:00Z", "22:00 UTC"},
		"a short day":                        {daily("22:00", "23:00"), "2027-03-27T23:00+01", 0, "2027-03-28T22:00+02", "Sun 22:00"},
		"a long day":                         {daily("22:00", "23:00"), "2027-10-30T23:00+02", 0, "2027-10-31T22:00+01", "Sun 22:00"},
		"a start that is skipped":            {daily("02:30", "04:00"), "2027-03-28T01:00+01", 0, "2027-03-28T03:00+02", "Sun 03:00"},
		"a window that is skipped":           {daily("02:10", "02:50"), "2027-03-28T01:00+01", 0, "2027-03-29T02:10+02", ""},
		"a window that comes twice":          {daily("02:10", "02:50"), "2027-10-31T02:55+02", 0, "2027-10-31T02:10+01", ""},
		"closed beats open":                  {maintenance, "2027-01-09T08:00+01", 0, "2027-01-09T14:00+01", "closed for maintenance; opens Sat 14:00"},
		"a closure ends outside the windows": {maintenance + `, open: [{from: "07:00", to: "09:00"}]`, "2027-01-09T08:30+01", 0, "2027-01-10T07:00+01", ""},
		"a job may run into a closure":       {maintenance, "2027-01-09T07:59+01", time.Hour, "", "maintenance begins Sat 08:00"},
		"unless it must finish":              {mustFinish, "2027-01-09T05:10+01", 0, "2027-01-09T14:00+01", "would run until 09:10, and maintenance begins at 08:00"},
		"its own run time counts first":      {mustFinish, "2027-01-09T05:10+01", 170 * time.Minute, "", ""},
		"a closure that is past":             {mustFinish, "2027-01-09T14:00+01", 0, "", ""},
		"the second Tuesday":                 {patching, "2027-01-12T08:00Z", 0, "2027-01-12T14:00Z", "closed for patching"},
		"the first Tuesday":                  {patching, "2027-01-05T08:00Z", 0, "", "patching begins Tue 12 Jan 08:00"},
		"the last Sunday":                    {`closed: [{days: [Sun], week: -1}]`, "2027-01-31T08:00Z", 0, "2027-02-01T00:00Z", ""},
		"times of day are every day's":       {`closed: [{from: "12:00", to: "13:00"}]`, "2027-01-31T12:30Z", 0, "2027-01-31T13:00Z", ""},
		"a holiday":                          {`open: [{days: [Sat]}, {dates: ["2027-01-01"]}]`, "2026-12-31T12:00Z", 0, "2027-01-01T00:00Z", ""},
		"a holiday that was rewritten":       {`timeZone: Asia/Tokyo, open: [{dates: ["2027-01-01T00:00:00Z"]}]`, "2027-01-01T01:00+09", 0, "", ""},
		"a night job ends by morning":        {byMorning, "2027-01-05T23:00+01", 7 * time.Hour, "", ""},
		"or waits for the next night":        {byMorning, "2027-01-05T23:00+01", 8 * time.Hour, "2027-01-06T22:00+01", "and the window ends at Wed 06:00"},
		"windows that touch are one":         {byMorning, "2027-01-05T12:00+01", 50 * time.Hour, "2027-01-08T22:00+01", ""},
		"an assumed run time is named":       {mustFinish, "2027-01-09T05:10+01", 0, "2027-01-09T14:00+01", "so 4h is assumed: give it the label"},
		"a closure ends at 24:00":            {`closed: [{from: "2027-01-09T08:00", to: "2027-01-09T24:00"}]`, "2027-01-09T23:00Z", 0, "2027-01-10T00:00Z", ""},
		"rewritten dates close in UTC":       {rewritten, "2027-01-09T01:00Z", 0, "2027-01-10T00:00-08", ""},
		"and in the zone":                    {rewritten, "2027-01-09T18:00-08", 0, "2027-01-10T00:00-08", ""},
		"an offset is taken at its word":     {strings.ReplaceAll(rewritten, `0Z"`, `0+00:00"`), "2027-01-09T18:00-08", 0, "", ""},
		"the end of a very long closure":     {`open: [{days: [Mon]}], closed: [{from: "2027-01-01", to: "2100-01-01"}]`, "2027-01-09T14:00Z", 0, "2100-01-04T00:00Z", ""},
		"a far opening has its date":         {`closed: [{from: "2027-01-01", to: "2027-02-01"}]`, "2027-01-09T14:00Z", 0, "2027-02-01T00:00Z", "Mon 1 Feb 00:00"},
	} {
		t.Run(name, func(t *testing.T) {
			gate := gatetest.Build(t, schedule.Type(), nil, "{schedule: {"+c.spec+"}}")
			verdict := gate.Judge(gatetest.Read(t, gate, instant(t, c.at), nil), running(c.run), nil)
			if (verdict.State == providers.Open) != (c.opens == "") || !verdict.OpensAt.Equal(instant(t, c.opens)) || !strings.Contains(verdict.Message.String(), c.words) {
				t.Errorf("%s until %s: %s", verdict.State, verdict.OpensAt, verdict.Message)
			}
		})
	}
}

func TestWithNoAssumeAJobNeedsARunTime(t *testing.T) {
	gate := gatetest.Build(t, schedule.Type(), nil, "{schedule: {"+maintenance+", mustFinish: {}}}")
	for name, c := range map[string]struct {
		at            string
		run           time.Duration
		reason, words string
	}{
		"one with none is told the label":  {"2027-01-01T00:00Z", 0, "NoRunTime", "kueue.x-k8s.io/max-exec-time-seconds"},
		"also when no closure is to come":  {"2027-02-01T00:00Z", 0, "NoRunTime", "no run time"},
		"one that ends in time starts":     {"2027-01-09T05:00+01", 3 * time.Hour, "InWindow", "open"},
		"one that would run into it waits": {"2027-01-09T05:00+01", 4 * time.Hour, "WouldOverrun", "would run until 09:00"},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := gate.Judge(gatetest.Read(t, gate, instant(t, c.at), nil), running(c.run), nil)
			if verdict.Reason != c.reason || verdict.Hopeless != (c.run == 0) || !strings.Contains(verdict.Message.String(), c.words) {
				t.Errorf("%+v", verdict)
			}
		})
	}
}

func TestAMistakeIsRefusedWithItsField(t *testing.T) {
	for spec, field := range map[string]string{
		`timeZone: Berlin, open: [{}]`:                     "timeZone:",
		`timeZone: Local, open: [{}]`:                      "timeZone:",
		`open: [{}, {days: [Mon, Fry]}]`:                   "open[1].days[1]:",
		`open: [{from: "25:00"}]`:                          "open[0].from:",
		`open: [{from: "08:00", to: "08:00"}]`:             "open[0].to:",
		`open: [{dates: ["1.1.2027"]}]`:                    "open[0].dates[0]:",
		`closed: [{days: [Tue], from: "2027-01-09"}]`:      "closed[0].from:",
		`closed: [{from: "2027-12-25", to: "2027-12-25"}]`: "closed[0].to: is the same as from; a date alone is the start of that day",
		`open: []`: "open:",
		`closed: [{from: "2027-01-09", to: "2027-01-08"}]`: "closed[0].to:",
		`closed: [{from: "2027-02-30", to: "2027-03-08"}]`: "closed[0].from:",
	} {
		_, err := schedule.Type().New(providers.Config{Spec: gatetest.Parse[v1alpha1.Gate](t, "{schedule: {"+spec+"}}")})
		if err == nil || !strings.HasPrefix(err.Error(), field) {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestAJobLongerThanEveryOpeningIsToldThatItCannotStart(t *testing.T) {
	for spec, words := range map[string]string{
		byMorning:                     "must end within 2d3h",
		patching + ", mustFinish: {}": "must end within 34d18h",
	} {
		gate := gatetest.Build(t, schedule.Type(), nil, "{schedule: {"+spec+"}}")
		verdict := gate.Judge(gatetest.Read(t, gate, instant(t, "2027-01-05T12:00Z"), nil), running(1000*time.Hour), nil)
		if !verdict.Hopeless || !verdict.OpensAt.IsZero() || !strings.Contains(verdict.Message.String(), words) {
			t.Errorf("%s: %s", spec, verdict.Message)
		}
	}
}

func TestARewrittenDateIsNamedAndPausesOnlyWhereBothReadingsAgree(t *testing.T) {
	gate := gatetest.Build(t, schedule.Type(), nil, "{schedule: {"+rewritten+"}}")
	if doubts := gate.(providers.Doubter).Doubts(); len(doubts) != 1 || !strings.Contains(doubts[0], "Kustomize") {
		t.Errorf("the doubts are %q", doubts)
	}
	for at, want := range map[string]int{"2027-01-09T01:00Z": 0, "2027-01-09T12:00Z": 1, "2027-01-10T01:00Z": 0} {
		if over := gate.(providers.Pauser).Excesses(gatetest.Read(t, gate, instant(t, at), nil)); len(over) != want {
			t.Errorf("at %s: %v", at, over)
		}
	}
}
