package metrics

import (
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/status"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/version"
	"sluice.dev/sluice/providers"
)

// Describe implements prometheus.Collector.
func (*Metrics) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range Catalog() {
		out <- metric.desc()
	}
}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	m.mu.Lock()
	snapshot := m.snapshot
	m.mu.Unlock()
	g := gauges(out)
	deciding := snapshot != nil && m.leading()
	g.set(buildInfo, 1, version.String(), runtime.Version())
	if g.set(leader, truth(deciding)); !deciding {
		return
	}
	for _, vector := range m.vectors() {
		vector.Collect(out)
	}
	g.snapshot(snapshot)
}

type gauges chan<- prometheus.Metric

func (g gauges) set(metric Metric, value float64, labels ...string) {
	// It fails only for a label that is not UTF-8, which no object in the API server has.
	if sample, err := prometheus.NewConstMetric(metric.desc(), prometheus.GaugeValue, value, labels...); err == nil {
		g <- sample
	}
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (g gauges) snapshot(s *status.Snapshot) {
	used := map[string]*policy.Policy{}
	for check, p := range s.Checks {
		used[p.Name] = p
		g.set(checkActive, truth(p.Shadow || len(p.Faults) == 0), string(check), p.Name)
	}
	for name, queue := range s.Queues.ByName {
		if queue.Bypassed() {
			g.set(queueBypassed, 1, name)
		}
	}
	for name, p := range used {
		g.policy(p, s.Reports[name])
		for _, entry := range s.Uncovered[name] {
			g.set(uncovered, 1, name, entry.Gate, entry.Flavor)
		}
	}
}

func (g gauges) policy(p *policy.Policy, report judge.PolicyReport) {
	mode, override := v1alpha1.ModeEnforce, "None"
	if p.Shadow {
		mode = v1alpha1.ModeShadow
	}
	endless := 0.0
	for _, o := range p.OverridesAt(time.Now()) {
		if o.Namespace == "" && override != string(v1alpha1.GateClosed) {
			override = string(o.State)
		}
	}
	for _, o := range p.Overrides {
		endless += truth(o.Until == nil)
	}
	g.set(endlessOverrides, endless, p.Name)
	g.set(lastValidInForce, truth(p.FallsBack()), p.Name)
	g.set(policyInfo, 1, p.Name, string(mode), override)
	g.set(held, float64(report.Waiting-report.BackingOff-report.Parked-report.Paused-report.Queued), p.Name, "Reserved")
	g.set(held, float64(report.BackingOff), p.Name, "BackingOff")
	g.set(held, float64(report.Queued), p.Name, "Queued")
	g.set(held, float64(report.Parked), p.Name, "Parked")
	g.set(held, float64(report.Paused), p.Name, "Paused")
	for resource, amount := range report.Requests {
		g.set(heldResources, amount, p.Name, string(resource))
	}
	if !report.Since.IsZero() {
		g.set(heldSince, float64(report.Since.Unix()), p.Name)
	}
	for _, gate := range report.Gates {
		g.gate(p.Name, gate)
	}
}

func (g gauges) gate(policyName string, r judge.GateReport) {
	for _, state := range []providers.State{providers.Open, providers.Closed, providers.Unknown} {
		g.set(gateState, truth(r.State == state), policyName, r.Name, state.String())
	}
	g.set(gateHeld, float64(r.Waiting), policyName, r.Name)
	if r.Tenants != nil {
		g.tenants(policyName, r.Name, r.Tenants)
	}
	if r.Pauses != nil {
		g.set(paused, float64(r.Pauses.Paused), policyName, r.Name)
		g.set(pauseDue, float64(len(r.Pauses.Due)), policyName, r.Name)
		g.set(pauseShortfall, r.Pauses.Shortfall, policyName, r.Name)
	}
	if !r.ReadAt.IsZero() {
		g.set(readingAge, time.Since(r.ReadAt).Seconds(), policyName, r.Name)
	}
	if r.Value != nil {
		g.set(gateValue, *r.Value, policyName, r.Name)
	}
	if r.Lower != nil {
		g.set(gateBound, *r.Lower, policyName, r.Name, "lower")
	}
	if r.Upper != nil {
		g.set(gateBound, *r.Upper, policyName, r.Name, "upper")
	}
	if r.Claimed != nil {
		g.set(poolClaimed, *r.Claimed, policyName, r.Name)
	}
	if r.Headroom != nil {
		g.set(poolFree, *r.Headroom, policyName, r.Name)
	}
}
