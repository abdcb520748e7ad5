package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

func TestVictoriaMetricsIsReadAsOfNow(t *testing.T) {
	s := parallel(t)
	url := "http://" + testbed.FreeAddress()
	server, err := bed.Run(s.Context(), "victoria-metrics", testbed.Answers(url+"/health", ""),
		"-storageDataPath="+s.TempDir(), "-httpListenAddr="+strings.TrimPrefix(url, "http://"), "-search.latencyOffset=10m")
	s.must(err)
	s.Cleanup(server.Kill)
	// The server's delay is longer than its usual 30 seconds, so that the test cannot pass by waiting it out.
	var samples strings.Builder
	for ago := 20 * time.Minute; ago >= 5*time.Second; ago -= 5 * time.Second {
		free := 10
		if ago == 5*time.Second {
			free = 0
		}
		fmt.Fprintln(&samples, "free_seats", free, time.Now().Add(-ago).UnixMilli())
	}
	s.post(url+"/api/v1/import/prometheus", samples.String())
	want := func(provider, promQL, words string) {
		t.Helper()
		s.eventually(func() error {
			output, _ := s.check(providerManifest("{prometheus: {url: '"+url+"'"+provider+"}}") + gateManifest("provider: NAME, promql: {"+promQL+"}"))
			return unless(strings.Contains(output, words), "%s: want %q, have\n%s", promQL, words, output)
		})
	}
	const seats = "query: sum(free_seats), headroom: {demand: '1', settle: 1m}"
	want(", queryParams: {nocache: '0'}", seats, " 10 free")
	want("", seats, " 0 free")
	want("", "query: sum(free_seats) / 0 * 0, default: 7, threshold: {below: 8}", "Policy "+s.name+": Open")
	want("", "query: 'sum(no_such) default 3', threshold: {below: 8}", " 3 at")
}
