package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/story"
	"sluice.dev/sluice/internal/workload"
)

const (
	tenants   = 500
	batch     = 1000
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

// A backlog is the Workloads of one benchmark.
type backlog struct {
	spec string
	// sizes is how many sizes of job each tenant has.
	count, sizes int
	parked       bool
}

// BenchmarkPass times one pass, each on new readings, over Workloads that all wait and have been told why.
func BenchmarkPass(b *testing.B) {
	withTime := strings.Replace(fiveGates, "gates: [", "gates: ["+timeGates, 1)
	parking := strings.ReplaceAll(fiveGates, "hold: Forever", "hold: 0s")
	for _, c := range []struct {
		name string
		backlog
	}{
		{"five gates", backlog{fiveGates, 10_000, 1, false}},
		{"with a schedule and a budget", backlog{withTime, 10_000, 1, false}},
		{"no two alike", backlog{fiveGates, 10_000, 20, false}},
		{"parked", backlog{parking, 10_000, 1, true}},
		{"parked, no two alike", backlog{parking, 10_000, 20, true}},
		{"100,000", backlog{fiveGates, 100_000, 1, false}},
		{"100,000 parked", backlog{parking, 100_000, 1, true}},
	} {
		b.Run(c.name, func(b *testing.B) { benchmarkPass(b, c.backlog) })
	}
}

// parkedWorkload is one that Sluice parked before it last started, for longer than the benchmark lasts.
func (w *world) parkedWorkload(job story.Job) *kueue.Workload {
	wl, end := w.workloadOf(job), w.now.Add(1000*time.Hour)
	decision := workload.Decision{Reason: workload.Parked, At: w.now, HeldSince: w.now, RequeueAt: end, Checks: []workload.DecidedCheck{{Name: "check"}}}
	wl.Status.Conditions, wl.Status.RequeueState = []metav1.Condition{decision.Condition()}, &kueue.RequeueState{RequeueAt: &metav1.Time{Time: end}}
	wl.Status.AdmissionChecks = []kueue.AdmissionCheckState{{Name: "check", State: kueue.CheckStateRetry, LastTransitionTime: w.second(), RequeueAfterSeconds: new(int32(1000 * 3600))}}
	return wl
}

// tellAndForget has the newest Workloads told why they wait. A pass plans few writes, so all at once would take minutes.
func (w *world) tellAndForget(count int) {
	w.deliver(len(w.watch))
	for actions := w.plan(); len(actions) > 0; actions = w.plan() {
		for _, action := range actions {
			w.complete(action)
		}
	}
	w.deliver(len(w.watch))
	for _, wl := range w.sim.Workloads[len(w.sim.Workloads)-count:] {
		w.engine.Forget(wl.UID, w.now)
	}
}

func benchmarkPass(b *testing.B, backlog backlog) {
	w := newWorld(b, map[string]string{"check": backlog.spec})
	w.queue(1000, 0, "check")
	var perTenant model.Vector
	for i := range tenants {
		w.cluster.Namespaces[fmt.Sprint("team-", i)] = nil
		w.setup.LocalQueues = append(w.setup.LocalQueues, kueue.LocalQueue{
			ObjectMeta: metav1.ObjectMeta{Namespace: fmt.Sprint("team-", i), Name: story.Shared}, Spec: kueue.LocalQueueSpec{ClusterQueue: story.Shared},
		})
		perTenant = append(perTenant, &model.Sample{Metric: model.Metric{"namespace": model.LabelValue(fmt.Sprint("team-", i))}, Value: 100})
	}
	w.setQueues(w.setup)
	read := func() {
		w.readSeries(func(gate *policy.Gate) model.Vector {
			return map[string]model.Vector{
				"heat": {{Metric: model.Metric{"flavor": "h100"}, Value: 91}}, "seats": {{Value: 0}}, "spend": perTenant, "space": perTenant,
			}[gate.Name]
		})
	}
	read()
	for i := range backlog.count {
		job := story.Job{Name: fmt.Sprint("job-", i), Team: fmt.Sprint("team-", i%tenants), Pods: int32(1 + i/tenants%backlog.sizes)}
		if backlog.parked {
			w.sim.Create(w.parkedWorkload(job))
		} else {
			w.submit(job.Team, job.Name, job.Pods, "check")
		}
		if (i+1)%batch == 0 {
			w.tellAndForget(batch)
		}
	}
	for _, wl := range w.sim.Workloads {
		w.engine.Observe(workload.DigestOf(wl), w.now)
	}
	// The first pass evaluates every expression.
	w.engine.Decide(w.now)
	// The simulated Kueue's copies would slow the collector down.
	w.sim, w.watch = nil, nil
	b.ReportAllocs()
	for b.Loop() {
		w.now = w.now.Add(time.Second)
		read()
		w.engine.Decide(w.now)
	}
	if action, due := w.engine.Next(w.now); due || w.engine.Round().Report()["check"].Waiting != backlog.count {
		b.Fatalf("%d wait, and this write is due: %+v", w.engine.Round().Report()["check"].Waiting, action)
	}
}

// BenchmarkPassThatPauses times a pass that chooses 3,000 of 10,000 running jobs. Shadow mode has it choose each time.
func BenchmarkPassThatPauses(b *testing.B) {
	const jobs, over = 10_000, 3_000
	w := newWorld(b, map[string]string{"check": "{mode: Shadow, gates: [" + powerGate("power", lowOnly+", after: 0s") + "]}"})
	w.queue(jobs, 0, "check")
	for i := range jobs {
		wl := w.jobOf(fmt.Sprint("job-", i), 1, i%2 == 0)
		wl.Status = w.newWorkload("a", "", 1, "check").Status
		w.reserve(wl)
		wl.Status.Admission.ClusterQueue, wl.Status.AdmissionChecks[0].State = story.Shared, kueue.CheckStateReady
		w.setTrue(wl, kueue.WorkloadAdmitted)
		w.sim.Create(wl)
		w.now = w.now.Add(time.Second)
	}
	w.deliver(jobs)
	w.sim, w.watch = nil, nil
	b.ReportAllocs()
	for b.Loop() {
		w.now = w.now.Add(time.Second)
		w.read(-over * wattsPerPod)
		w.engine.Decide(w.now)
	}
	if due := len(w.pauseReport().Due); due != over {
		b.Fatalf("%d are due", due)
	}
}
