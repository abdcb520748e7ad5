package main

import (
	"io"
	"net/http"
	"strconv"
	"strings"

	"k8s.io/client-go/rest"

	"sluice.dev/sluice/test/internal/testbed"
)

// A replica is one Sluice, run as the chart runs it but for plain metrics.
type replica struct {
	*testbed.Process
	metricsURL string
}

func (r *rig) startReplica() *replica {
	address := testbed.FreeAddress()
	process, err := r.bed.StartSluice(r.ctx, r.bed.SluiceBinary(),
		"--leader-elect=true", "--verbose=false", "--metrics-secure=false", "--metrics-bind-address="+address)
	must(err)
	return &replica{process, "http://" + address + "/metrics"}
}

// metric sums the series whose lines contain all the words.
func (p *replica) metric(words ...string) float64 {
	return sumSeries(http.DefaultClient, p.metricsURL, words...)
}

func (p *replica) residentMiB() float64 { return p.metric("process_resident_memory_bytes") / (1 << 20) }

// workloadWrites is the API server's count of all writes to Workloads.
func (r *rig) workloadWrites() float64 {
	admin, err := rest.HTTPClientFor(r.bed.Config)
	must(err)
	total := 0.0
	for _, verb := range []string{"APPLY", "PATCH", "PUT"} {
		total += sumSeries(admin, r.bed.Config.Host+"/metrics", "apiserver_request_total{", `resource="workloads"`, `verb="`+verb+`"`)
	}
	return total
}

func sumSeries(client *http.Client, url string, words ...string) (total float64) {
	resp, err := client.Get(url)
	must(err)
	defer func() { _ = resp.Body.Close() }()
	page, err := io.ReadAll(resp.Body)
	must(err)
lines:
	for line := range strings.Lines(string(page)) {
		for _, word := range words {
			if line[0] == '#' || !strings.Contains(line, word) {
				continue lines
			}
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
		must(err)
		total += value
	}
	return total
}
