// Package metrics exports what the controller decides and sees. No series names a Workload.
package metrics

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"sluice.dev/sluice/controller/internal/status"
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/patch"
	"sluice.dev/sluice/providers"
)

// Metrics is a prometheus.Collector.
type Metrics struct {
	leading func() bool

	decisions, waived, shadowHeld, requests, failures, cacheHits, writes *prometheus.CounterVec
	heldUse, shadowUse, waits, byHand, steered, crashes                  *prometheus.CounterVec
	heldTime, requestTime, passTime                                      *prometheus.HistogramVec

	mu       sync.Mutex
	snapshot *status.Snapshot
	shownAt  time.Time
	// known is the label sets that have series. Events for any other are of something deleted, and are dropped.
	known map[owner]bool
	// namespaces are those that have a series of waits, for each gate.
	namespaces map[owner]map[string]bool
}

var writeResults = map[engine.Outcome]string{engine.Written: "Written", engine.Conflict: "Outdated", engine.Refused: "Refused", engine.Unconfirmed: "InDoubt"}

// An owner is a policy, one of its gates, or a provider.
type owner struct{ policy, gate, provider string }

// New returns metrics that show only build and leader until the first Show, and whenever leading is false.
func New(leading func() bool) *Metrics {
	return &Metrics{
		leading: leading, decisions: decisions.counters(), waived: waived.counters(), shadowHeld: shadowHeld.counters(),
		requests: requests.counters(), failures: failures.counters(), cacheHits: cacheHits.counters(), writes: writes.counters(),
		heldUse: heldUse.counters(), byHand: byHand.counters(), steered: steered.counters(), crashes: crashes.counters(),
		shadowUse: shadowUse.counters(), waits: waits.counters(), namespaces: map[owner]map[string]bool{},
		heldTime:    heldTime.histograms(1, 5, 15, 60, 300, 900, 3600, 4*3600, 12*3600, 24*3600, 7*24*3600),
		requestTime: requestTime.histograms(.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30),
		passTime:    passTime.histograms(.0001, .001, .005, .01, .025, .05, .1, .25, 1),
	}
}

// Show replaces the gauges, starts the counters of what is new, and drops those of what has gone.
func (m *Metrics) Show(snapshot status.Snapshot) {
	present := map[owner]bool{}
	for _, p := range snapshot.Checks {
		present[owner{policy: p.Name}] = true
		for name := range judge.PolicyWideNames() {
			present[owner{policy: p.Name, gate: name}] = true
		}
		for _, gate := range p.Gates {
			present[owner{policy: p.Name, gate: gate.Name}] = true
			if request, reads := gate.Request(); reads && len(p.Faults) == 0 {
				present[owner{provider: request.Source}] = true
			}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for o := range m.known {
		if !present[o] {
			m.drop(o)
		}
	}
	m.countHeld(present)
	m.snapshot, m.shownAt, m.known = &snapshot, time.Now(), present
	m.crashes.WithLabelValues()
	for _, result := range writeResults {
		m.writes.WithLabelValues(result)
	}
	for o := range present {
		m.start(o)
	}
}

// countHeld adds what the last snapshot had waiting, for the time since.
func (m *Metrics) countHeld(present map[owner]bool) {
	if m.snapshot == nil {
		return
	}
	seconds := time.Since(m.shownAt).Seconds()
	for policy, report := range m.snapshot.Reports {
		for hold, requests := range report.ShadowHeld {
			for resource, amount := range requests {
				if present[owner{policy: policy, gate: hold.Gate}] {
					m.shadowUse.WithLabelValues(policy, hold.Gate, hold.State.String(), string(resource)).Add(amount * seconds)
				}
			}
		}
		for gate, requests := range report.ByGate {
			o := owner{policy: policy, gate: gate}
			if !present[o] {
				continue
			}
			m.countWaits(o, report.ByNamespace[gate], seconds)
			for resource, amount := range requests {
				m.heldUse.WithLabelValues(policy, gate, string(resource)).Add(amount * seconds)
			}
		}
	}
}

// start makes series at zero, since rate and increase miss the event that a series is born with.
func (m *Metrics) start(o owner) {
	switch {
	case o.provider != "":
		m.requests.WithLabelValues(o.provider)
		m.failures.WithLabelValues(o.provider)
		m.cacheHits.WithLabelValues(o.provider)
		m.requestTime.WithLabelValues(o.provider)
	case o.gate != "":
		if p := m.snapshot.Set.Policies[o.policy]; p != nil && p.Shadow {
			m.shadowHeld.WithLabelValues(o.policy, o.gate, providers.Closed.String())
			m.shadowHeld.WithLabelValues(o.policy, o.gate, providers.Unknown.String())
		}
	default:
		m.heldTime.WithLabelValues(o.policy)
		m.byHand.WithLabelValues(o.policy)
		m.steered.WithLabelValues(o.policy)
		for _, by := range []judge.Effect{judge.ByOnUnknown, judge.ByDeadline, judge.ByOverride} {
			m.waived.WithLabelValues(o.policy, string(by))
		}
		for state, reasons := range patch.Reasons() {
			for _, reason := range reasons {
				m.decisions.WithLabelValues(o.policy, string(state), reason)
			}
		}
	}
}

func (m *Metrics) drop(o owner) {
	delete(m.namespaces, o)
	labels := prometheus.Labels{"policy": o.policy}
	if o.provider != "" {
		labels = prometheus.Labels{"provider": o.provider}
	} else if o.gate != "" {
		labels["gate"] = o.gate
	}
	for _, vector := range m.vectors() {
		vector.DeletePartialMatch(labels)
	}
}

func (m *Metrics) vectors() []*prometheus.MetricVec {
	return []*prometheus.MetricVec{
		m.decisions.MetricVec, m.waived.MetricVec, m.shadowHeld.MetricVec, m.heldTime.MetricVec, m.requests.MetricVec,
		m.failures.MetricVec, m.cacheHits.MetricVec, m.requestTime.MetricVec, m.writes.MetricVec, m.passTime.MetricVec,
		m.heldUse.MetricVec, m.shadowUse.MetricVec, m.waits.MetricVec, m.byHand.MetricVec, m.steered.MetricVec, m.crashes.MetricVec,
	}
}

// Read counts one read from a provider.
func (m *Metrics) Read(provider string, took time.Duration, failed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The first read can end before the first Show that names its provider.
	if m.known == nil {
		m.known = map[owner]bool{}
	}
	m.known[owner{provider: provider}] = true
	m.requests.WithLabelValues(provider).Inc()
	m.requestTime.WithLabelValues(provider).Observe(took.Seconds())
	if failed {
		m.failures.WithLabelValues(provider).Inc()
	}
}

// Passed counts one pass.
func (m *Metrics) Passed(round *judge.Round, took time.Duration) {
	m.passTime.WithLabelValues().Observe(took.Seconds())
	m.mu.Lock()
	defer m.mu.Unlock()
	for gate, verdicts := range round.CacheHits {
		if request, _ := gate.Request(); m.known[owner{provider: request.Source}] {
			m.cacheHits.WithLabelValues(request.Source).Add(float64(verdicts))
		}
	}
}

// Crashed counts a crash while deciding on one Workload.
func (m *Metrics) Crashed() { m.crashes.WithLabelValues().Inc() }

// Wrote counts a write, and its decisions if it was made.
func (m *Metrics) Wrote(action *engine.Action, outcome engine.Outcome) {
	m.writes.WithLabelValues(writeResults[outcome]).Inc()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, d := range action.Answers {
		if outcome != engine.Written || !m.known[owner{policy: d.Policy}] {
			continue
		}
		m.decisions.WithLabelValues(d.Policy, string(d.State), d.Reason).Inc()
		for _, hold := range d.WouldHold {
			if m.known[owner{policy: d.Policy, gate: hold.Gate}] {
				m.shadowHeld.WithLabelValues(d.Policy, hold.Gate, hold.State.String()).Inc()
			}
		}
		for _, by := range d.Waived {
			// Shadow mode would have admitted it anyway.
			if p := m.snapshot.Set.Policies[d.Policy]; p != nil && !p.Shadow {
				m.waived.WithLabelValues(d.Policy, string(by)).Inc()
			}
		}
		if d.ByHand {
			m.byHand.WithLabelValues(d.Policy).Inc()
		}
		if action.Kind == decide.Steer && len(action.Workload.Avoids) == 0 {
			m.steered.WithLabelValues(d.Policy).Inc()
		}
		if d.Waited > 0 {
			m.heldTime.WithLabelValues(d.Policy).Observe(d.Waited.Seconds())
		}
	}
}
