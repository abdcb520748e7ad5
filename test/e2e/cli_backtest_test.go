package e2e

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"sluice.dev/sluice/test/internal/testbed"
)

// pastDay is the day that the history is of.
var pastDay = time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC)

// knownHistory has a sample each minute. Each entry of a series gives its value from that hour on; NaN is no sample.
func knownHistory() string {
	var out strings.Builder
	for _, series := range []struct {
		name   string
		byHour map[int]float64
	}{
		{`temp{flavor="h100"}`, map[int]float64{0: 70, 2: 90, 3: 80, 5: 70, 8: 80, 10: 90, 11: 70}},
		{`temp{flavor="a100"}`, map[int]float64{0: math.NaN(), 6: 60, 20: 95, 22: 60}},
		{`spiky`, map[int]float64{0: 60, 1: 80}},
		{`spend{team="a"}`, map[int]float64{0: 100, 6: math.NaN(), 12: 900, 18: 100}},
	} {
		var value float64
		for minute := range 24 * 60 {
			if next, changes := series.byHour[minute/60]; changes {
				value = next
			}
			if series.name == "spiky" && minute == 140 {
				fmt.Fprintln(&out, series.name, 200000, pastDay.Unix()+int64(minute)*60)
			} else if !math.IsNaN(value) {
				fmt.Fprintln(&out, series.name, value, pastDay.Unix()+int64(minute)*60)
			}
		}
	}
	// These appear after the first request, and then make a reply of 10,000 steps larger than Sluice reads.
	for node := range 60 {
		for minute := 60; minute < 24*60; minute += 4 {
			fmt.Fprintf(&out, "load{node=\"%d\"} 0.1234567890123456 %d\n", node, pastDay.Unix()+int64(minute)*60)
		}
	}
	return out.String() + "# EOF\n"
}

// prometheusWithHistory returns its URL.
func (s *scenario) prometheusWithHistory() string {
	s.Helper()
	dir, address := s.TempDir(), testbed.FreeAddress()
	samples, config, data := filepath.Join(dir, "samples.txt"), filepath.Join(dir, "config.yaml"), filepath.Join(dir, "data")
	s.must(os.WriteFile(samples, []byte(knownHistory()), 0o600))
	s.must(os.WriteFile(config, nil, 0o600))
	promtool := filepath.Join(bed.Root, ".cache", "bin", "promtool")
	if output, err := exec.CommandContext(s.Context(), promtool, "tsdb", "create-blocks-from", "--max-block-duration=100h", "openmetrics", samples, data).CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, output)
	}
	server, err := bed.Run(s.Context(), "prometheus", testbed.Answers("http://"+address+"/-/ready", ""),
		"--config.file="+config, "--storage.tsdb.path="+data, "--storage.tsdb.retention.time=100y", "--query.lookback-delta=5m", "--web.listen-address="+address)
	s.must(err)
	s.Cleanup(server.Kill)
	return "http://" + address
}

type replaySummary struct {
	Match           string
	Closed, Unknown float64
	Flaps           int
	LongestClosure  struct{ Since, Until time.Time }
}

// replayedAs takes hours. The longest closure is from one hour of the day to another.
func replayedAs(match string, closed, unknown float64, flaps, from, until int) replaySummary {
	summary := replaySummary{Match: match, Closed: closed / 24, Unknown: unknown / 24, Flaps: flaps}
	if closed > 0 {
		summary.LongestClosure.Since, summary.LongestClosure.Until = pastDay.Add(time.Duration(from)*time.Hour), pastDay.Add(time.Duration(until)*time.Hour)
	}
	return summary
}

func TestBacktestTellsWhatAThresholdWouldHaveDone(t *testing.T) {
	s := parallel(t)
	file := filepath.Join(t.TempDir(), "policy.yaml")
	s.must(os.WriteFile(file, []byte(s.named(providerManifest(`{timeout: 1m, prometheus: {url: "`+s.prometheusWithHistory()+`"}}`)+policyManifest("NAME", `
gates:
- {name: damped, provider: NAME, ttl: 5s, promql: {query: temp, match: {flavor: workload.flavors}, threshold: {below: 85, hysteresis: 7}}}
- {name: plain, provider: NAME, promql: {query: 'temp{flavor="h100"}', threshold: {below: 85}}}
- {name: gap, provider: NAME, promql: {query: 'last_over_time(spend[59s999ms])', threshold: {below: 500}}}
- {name: filled, provider: NAME, promql: {query: 'last_over_time(spend[59s999ms])', default: 0, threshold: {below: 500}}}
- {name: latched, provider: NAME, promql: {query: spiky, threshold: {below: 85, hysteresis: 7}}}
- {name: doubted, provider: NAME, maxStale: 2m, promql: {query: spiky, plausible: {below: 150}, threshold: {below: 85, hysteresis: 7}}}
- {name: nan, provider: NAME, promql: {query: 0/0, threshold: {below: 1}}}
- {name: wide, provider: NAME, ttl: 5s, promql: {query: load, threshold: {below: 1}}}
- {name: seats, provider: NAME, promql: {query: spend, headroom: {demand: 1, settle: 1m}}}`)+"---\n"+
		policyManifest("NAME-bad", "gates: [{name: ranged, provider: NAME, promql: {query: 'temp[5m]', threshold: {below: 1}}}]"))), 0o600))
	user, line := terminalUser{scenario: s}, "backtest -f "+file+" --since 1d --until 2024-03-06 --gate "

	var result struct {
		Gates []struct {
			Name string
			replaySummary
			Matches []replaySummary
		}
	}
	user.decodes(line+"damped,plain,gap,filled,doubted,nan,wide", &result)
	have := map[string][]replaySummary{}
	for _, gate := range result.Gates {
		have[gate.Name] = append([]replaySummary{gate.replaySummary}, gate.Matches...)
	}
	if diff := cmp.Diff(map[string][]replaySummary{
		// At 80 the h100 stays closed from 3 to 5, and stays open from 8 to 10.
		"damped":  {replayedAs("", 6, 0, 6, 2, 5), replayedAs(`{flavor="h100"}`, 4, 0, 4, 2, 5), replayedAs(`{flavor="a100"}`, 2, 6, 2, 20, 22)},
		"plain":   {replayedAs("", 2, 0, 4, 2, 3)},
		"gap":     {replayedAs("", 6, 6, 2, 12, 18)},
		"filled":  {replayedAs("", 6, 0, 2, 12, 18)},
		"doubted": {replayedAs("", 0, 0, 0, 0, 0)},
		"nan":     {replayedAs("", 0, 24, 0, 0, 0)},
		"wide":    {replayedAs("", 0, 1, 0, 0, 0)},
	}, have, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}

	user.reads(line+"damped,gap --step 1m", 0, "gate damped: needs below 85 with hysteresis 7, read every 1m", "95 │", "85 │┄", ".....#########",
		`{flavor="h100"} 83.3% 16.7% 0.0% 4 3h from 2024-03-05 02:00Z`, "????????????????################")
	user.reads(line+"latched --step 1m", 0, "85 │┄┄┄┄┄┄!┄", "60 │██", "! off the scale", "21h40m from 2024-03-05 02:20Z")
	user.reads(strings.TrimSuffix(line, "--gate ")+"--step 1h", 3, "NAME/seats is skipped", "spec.gates[0] (ranged): the query was refused", "gives no number at any time")
}

func TestSimulateHoldsJobsByAThresholdsHistory(t *testing.T) {
	s := parallel(t)
	files, jobs := filepath.Join(t.TempDir(), "site.yaml"), filepath.Join(t.TempDir(), "jobs.csv")
	s.must(os.WriteFile(jobs, []byte("submitted,tenant,gpus,duration\n1h,cool,1,10m\n2h30m,hot,1,10m\n"), 0o600))
	s.must(os.WriteFile(files, []byte(s.named(providerManifest(`{timeout: 1m, prometheus: {url: "`+s.prometheusWithHistory()+`"}}`)+policyManifest("NAME",
		`gates: [{name: heat, provider: NAME, promql: {query: 'temp{flavor="h100"}', threshold: {below: 85, hysteresis: 7}}}]`))), 0o600))
	line := "simulate -f " + files + " -f " + filepath.Join(bed.Root, "config", "what-if", "queue.yaml") + " --jobs " + jobs
	// It closes at 02:00, and is below 78 again at 05:00.
	terminalUser{scenario: s}.reads(line+" --start 2024-03-05T00:00Z", 0, "cool 1 0s", "hot 1 2h30m", "NAME/heat 1 2h30m", "which these jobs do not move")
}
