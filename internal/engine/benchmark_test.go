package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/policy"
)

const (
	count     = 10_000
	tenants   = 500
	fiveGates = `{backoff: {hold: Forever}, gates: [
  {name: heat, provider: p, when: "workload.priorityClass != 'critical'",
   promql: {query: heat, match: {flavor: "workload.flavorsByResource['nvidia.com/gpu']"}, threshold: {below: 85, hysteresis: 7}}},
  {name: spend, provider: p, promql: {query: spend, match: {namespace: workload.namespace}, threshold: {below: 500}}},
  {name: seats, provider: p, promql: {query: seats, headroom: {demand: workload.pods * 2, settle: 10m}}},
  {name: space, provider: p, promql: {query: space, match: {namespace: workload.namespace}, headroom: {demand: "workload.requests['nvidia.com/gpu']", settle: 10m}}},
  {name: team, hold: Forever, tenantQuota: {limits: {nvidia.com/gpu: 1000}}}]}`
	timeGates = `
  {name: nights, hold: Forever, schedule: {timeZone: Europe/Berlin, open: [{from: "22:00", to: "06:00"}]}},
  {name: hours, hold: Forever, budget: {limits: {nvidia.com/gpu: 2000}, per: Week, assume: 24h}},`
)

// BenchmarkPass times one pass, each on new readings, over Workloads that all wait and have been told why.
func BenchmarkPass(b *testing.B) {
	b.Run("five gates", func(b *testing.B) { benchmarkPass(b, fiveGates, 1) })
	b.Run("with a schedule and a budget", func(b *testing.B) {
		benchmarkPass(b, strings.Replace(fiveGates, "gates: [", "gates: ["+timeGates, 1), 1)
	})
	b.Run("with no two jobs alike", func(b *testing.B) { benchmarkPass(b, fiveGates, count/tenants) })
}

// benchmarkPass gives each tenant jobs of so many sizes.
func benchmarkPass(b *testing.B, spec string, sizes int) {
	w := newWorld(b, map[string]string{"check": spec})
	var perTenant model.Vector
	for i := range tenants {
		w.cluster.Namespaces[fmt.Sprint("team-", i)] = nil
		perTenant = append(perTenant, &model.Sample{Metric: model.Metric{"namespace": model.LabelValue(fmt.Sprint("team-", i))}, Value: 100})
	}
	read := func() {
		w.readSeries(func(gate *policy.Gate) model.Vector {
			return map[string]model.Vector{
				"heat": {{Metric: model.Metric{"flavor": "h100"}, Value: 91}}, "seats": {{Value: 0}}, "spend": perTenant, "space": perTenant,
			}[gate.Name]
		})
	}
	read()
	for i := range count {
		w.submit(fmt.Sprint("team-", i%tenants), fmt.Sprint("job-", i), int32(1+i/tenants%sizes), "check")
	}
	w.deliver(count)
	// The first passes run out of time before they have evaluated every expression.
	for quiet := 0; quiet < 10; quiet++ {
		for _, action := range w.plan() {
			w.complete(action)
			quiet = 0
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		w.now = w.now.Add(time.Second)
		read()
		w.engine.Decide(w.now)
	}
	if action, due := w.engine.Next(w.now); due || w.engine.Round().Report()["check"].Waiting != count {
		b.Fatalf("%d wait, and this write is due: %+v", w.engine.Round().Report()["check"].Waiting, action)
	}
}
