package main

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"

	"github.com/prometheus/procfs"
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

// metric sums the series whose lines match.
func (p *replica) metric(pattern string) float64 {
	return sumSeries(http.DefaultClient, p.metricsURL, pattern)
}

func (p *replica) decisions(state string) float64 {
	return p.metric(`sluice_decisions_total\{.*state="` + state + `"`)
}

// memory gives the peak too, where the system keeps it.
func (p *replica) memory() string {
	words := fmt.Sprintf("%.0f MiB resident", p.metric("process_resident_memory_bytes")/(1<<20))
	if process, err := procfs.NewProc(p.PID()); err == nil {
		status, err := process.NewStatus()
		must(err)
		words += fmt.Sprintf(", %d at the most", status.VmHWM>>20)
	}
	return words
}

// kueueWrites is the API server's count. Sluice only ever patches Workloads, which Kueue does by APPLY, and its
// events are of another group.
func (r *rig) kueueWrites() float64 {
	admin, err := rest.HTTPClientFor(r.bed.Config)
	must(err)
	return sumSeries(admin, r.bed.Config.Host+"/metrics",
		`apiserver_request_total\{.*(resource="workloads".*verb="(POST|PUT|APPLY)"|(group="",resource="events"|resource="(jobs|clusterqueues|localqueues)").*verb="(POST|PUT|APPLY|PATCH)")`)
}

// sumSeries fails if no series matches, since that must not pass for a count of 0.
func sumSeries(client *http.Client, url, pattern string) (total float64) {
	resp, err := client.Get(url)
	must(err)
	defer func() { _ = resp.Body.Close() }()
	page, err := io.ReadAll(resp.Body)
	must(err)
	series := regexp.MustCompile(`(?m)^(?:`+pattern+`).* (\S+)$`).FindAllStringSubmatch(string(page), -1)
	if len(series) == 0 {
		must(fmt.Errorf("%s has no series like %s", url, pattern))
	}
	for _, match := range series {
		value, err := strconv.ParseFloat(match[len(match)-1], 64)
		must(err)
		total += value
	}
	return total
}
