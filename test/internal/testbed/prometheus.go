package testbed

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

const prometheusConfiguration = `global: {scrape_interval: 200ms, scrape_timeout: 200ms}
scrape_configs:
- {job_name: exporter, honor_labels: true, static_configs: [{targets: [%q]}]}
%s`

// A Prometheus is a real server that scrapes an exporter of settable series.
type Prometheus struct {
	*Process
	URL string
	API promv1.API

	mu       sync.Mutex
	series   map[string]float64
	revision float64
}

// StartPrometheus starts a new server. Each of scrapeConfigs is a further YAML list item.
func (b *Bed) StartPrometheus(ctx context.Context, scrapeConfigs ...string) (*Prometheus, error) {
	address := FreeAddress()
	p := &Prometheus{URL: "http://" + address, series: map[string]float64{}}
	exporter := httptest.NewServer(http.HandlerFunc(p.export))
	b.mu.Lock()
	b.cleanups = append(b.cleanups, exporter.Close)
	b.mu.Unlock()
	name := "prometheus-" + portOf(address)
	if err := b.write(name+".yaml", fmt.Sprintf(prometheusConfiguration, exporter.Listener.Addr().String(), strings.Join(scrapeConfigs, "\n"))); err != nil {
		return nil, err
	}
	connection, err := api.NewClient(api.Config{Address: p.URL, RoundTripper: &http.Transport{}})
	if err != nil {
		return nil, err
	}
	p.API = promv1.NewAPI(connection)
	p.Process, err = b.Run(ctx, "prometheus", Answers(p.URL+"/-/ready", ""),
		"--config.file="+b.path(name+".yaml"), "--storage.tsdb.path="+b.path(name), "--web.listen-address="+address)
	return p, err
}

func (p *Prometheus) export(w http.ResponseWriter, _ *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	_, _ = fmt.Fprintln(w, "exporter_revision", p.revision)
	for _, series := range slices.Sorted(maps.Keys(p.series)) {
		_, _ = fmt.Fprintln(w, series, p.series[series])
	}
}

// Set exports a series, written as in `temp{gpu="0"}`, and returns once queries show it.
func (p *Prometheus) Set(ctx context.Context, series string, value float64) error {
	return p.SetAll(ctx, map[string]float64{series: value})
}

// SetAll is Set for several series, which change together.
func (p *Prometheus) SetAll(ctx context.Context, series map[string]float64) error {
	return p.change(ctx, func() { maps.Copy(p.series, series) })
}

// Remove stops exporting a series, and returns once queries no longer show it.
func (p *Prometheus) Remove(ctx context.Context, series string) error {
	return p.change(ctx, func() { delete(p.series, series) })
}

// RemoveUnseen stops exporting a series while the server is down, so that it never learns that the series has ended.
func (p *Prometheus) RemoveUnseen(series string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.series, series)
}

func (p *Prometheus) change(ctx context.Context, edit func()) error {
	p.mu.Lock()
	edit()
	p.revision++
	query := fmt.Sprintf("exporter_revision >= %.0f", p.revision)
	p.mu.Unlock()
	return Await(ctx, time.Minute, func(ctx context.Context) error {
		value, _, _, err := p.API.Query(ctx, query, time.Time{})
		if samples, _ := value.(model.Vector); err == nil && len(samples) == 0 {
			return fmt.Errorf("%s gives nothing", query)
		}
		return err
	})
}
