package main

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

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
