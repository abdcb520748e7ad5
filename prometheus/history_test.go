package prometheus_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

// serverTime is far from the fixture's, as a server's clock may be.
const serverTime = 1_000_000

// start has a new gate take its first reading. The past has one value for each ten minutes, or _ for none, and ends now.
func (f *fixture) start(past, present string) (rangeQueries int) {
	values := strings.Fields(past)
	f.handler = func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/query_range") {
			_, _ = fmt.Fprint(w, success("vector", fmt.Sprintf(`[{"metric": {}, "value": [%d, %q]}]`, serverTime, present)))
			return
		}
		rangeQueries++
		number := func(name string) int { n, _ := strconv.Atoi(r.FormValue(name)); return n }
		var points []string
		for at := number("start"); at <= number("end"); at += number("step") {
			if i := len(values) - 1 - (serverTime-at)/600; i >= 0 && values[i] != "_" {
				points = append(points, fmt.Sprintf("[%d, %q]", at, values[i]))
			}
		}
		_, _ = fmt.Fprint(w, success("matrix", `[{"metric": {}, "values": [`+strings.Join(points, ",")+`]}]`))
	}
	snapshot := readings.Once(f.Context(), readings.Request{
		TTL: time.Minute, Timeout: time.Minute, Read: f.gate.Read, Historian: f.gate.(readings.Historian),
		Prepare: func(reading providers.Reading, readAt time.Time, previous providers.Reading) (providers.Reading, *providers.ReadError) {
			return f.gate.(providers.Preparer).Prepare(reading, readAt, previous), nil
		},
	})
	f.reading, f.now = snapshot.Reading, snapshot.ReadAt
	return rangeQueries
}

func TestAGateStartsFromHistory(t *testing.T) {
	const open, closed, unknown = providers.Open, providers.Closed, providers.Unknown
	const damped, changing = "threshold: {below: 85, hysteresis: 7}", "mustChangeWithin: 2h, "
	const seats = "headroom: {demand: 1, settle: 1m}"
	for name, c := range map[string]struct {
		spec, past, present string
		state               providers.State
		words               string
	}{
		"it rose into the band":             {damped, "60 80", "80", open, "which is below 85"},
		"it has always been in the band":    {damped, "80 80", "80", open, ""},
		"it fell into the band":             {damped, "60 90 80", "80", closed, "needs below 78"},
		"it was beyond, and came back":      {damped, "90 70 80", "80", open, ""},
		"a gap does not reopen it":          {damped, "90 _ NaN 80", "80", closed, ""},
		"a gap does not close it":           {damped, "60 _ NaN 80", "80", open, ""},
		"an implausible value did not shut": {"plausible: {below: 150}, " + damped, "60 999 80", "80", open, ""},
		"the present counts most":           {damped, "60", "90", closed, ""},
		"with no history":                   {damped, "_", "80", closed, ""},
		"a frozen source":                   {changing + damped, strings.Repeat("60 ", 13), "60", unknown, "stuck"},
		"frozen room":                       {changing + seats, strings.Repeat("5 ", 13), "5", unknown, "stuck"},
		"a source that moved in time":       {changing + seats, "4 4 4 " + strings.Repeat("5 ", 11), "5", open, ""},
		"a source that moves now":           {changing + seats, strings.Repeat("5 ", 13), "4", open, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.spec)
			if queries := f.start(c.past, c.present); queries != 1 {
				t.Errorf("%d range queries", queries)
			}
			f.want(gatetest.Workload("a", 1), c.state, c.words)
			if since := f.judge(gatetest.Workload("a", 1)).UnknownSince; !since.IsZero() {
				t.Errorf("onUnknown counts from %s, though there has been only one reading", since)
			}
		})
	}
}

func TestAGateThatGoesByThePresentAloneAsksForNoHistory(t *testing.T) {
	for _, spec := range []string{"threshold: {below: 85}", "headroom: {demand: 1, settle: 1m}"} {
		if queries := newFixture(t, spec).start("60", "60"); queries > 0 {
			t.Errorf("%s: %d range queries", spec, queries)
		}
	}
}

func TestAfterAnOutageOnlyNewDataIsBelieved(t *testing.T) {
	const cool, room = "threshold: {below: 85}", "headroom: {demand: 1, settle: 1m}"
	const outdated = "since the backend's outage"
	for name, c := range map[string]struct {
		spec, usual, recent string
		outageAgo           time.Duration
		state               providers.State
		words               string
	}{
		"a series that is back":       {cool, vector("60"), vector("60"), time.Minute, providers.Open, "60 at"},
		"a series that is not":        {cool, vector("60"), vector(), time.Minute, providers.Unknown, outdated},
		"no default stands in for it": {"default: 0, " + cool, vector("90"), vector(), time.Minute, providers.Unknown, outdated},
		"but for one that never was":  {"default: 0, " + cool, vector(), vector(), time.Minute, providers.Open, "default"},
		"a sum that lacks a part":     {room, vector("0"), vector("5000"), time.Minute, providers.Unknown, outdated},
		"another's series is not back": {
			"match: {ns: workload.namespace}, " + cool, vector("ns=a 60", "ns=b 60"), vector("ns=a 60"), time.Minute, providers.Open, "60 for",
		},
		"after five minutes": {cool, vector("60"), "not asked", 5 * time.Minute, providers.Open, "60 at"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.spec)
			outage := time.Now().Add(-c.outageAgo)
			f.handler = func(w http.ResponseWriter, r *http.Request) {
				lookback, err := time.ParseDuration(r.FormValue("lookback_delta") + "s")
				if err != nil {
					_, _ = fmt.Fprint(w, c.usual)
					return
				}
				if lookback < c.outageAgo || lookback > time.Since(outage) {
					t.Errorf("it looks back %s", lookback)
				}
				_, _ = fmt.Fprint(w, c.recent)
			}
			reading, err := f.gate.(readings.Historian).ReadAfter(t.Context(), outage)
			if err != nil {
				t.Fatal(err)
			}
			f.reading = f.gate.(providers.Preparer).Prepare(reading, f.now, nil)
			f.want(gatetest.Workload("a", 1), c.state, c.words)
		})
	}
}
