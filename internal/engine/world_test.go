package engine_test

import (
	"cmp"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/simkueue"
	"sluice.dev/sluice/internal/story"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/prometheus"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/budget"
	"sluice.dev/sluice/providers/schedule"
	"sluice.dev/sluice/providers/tenantquota"
)

const (
	gpu        = "nvidia.com/gpu"
	otherCheck = "other"
	coolGate   = `{name: heat, provider: p, promql: {query: heat, threshold: {below: 85}}}`
)

// A world is the engine with the real gates, the simulated Kueue, and a watch between them that can lag.
// Each policy has a check of its own name.
type world struct {
	testing.TB
	now   time.Time
	sim   *simkueue.Kueue
	setup simkueue.Setup
	watch []event
	// writes counts Sluice's.
	writes int

	// stopwatch is only for the tests of slow gates.
	stopwatch judge.Stopwatch

	registry  providers.Registry
	policies  []v1alpha1.GatePolicy
	overrides []v1alpha1.GateOverride
	// checks outlive their policies.
	checks    map[string]bool
	set       policy.Set
	cluster   workload.Cluster
	engine    *engine.Engine
	snapshots map[*policy.Gate]readings.Snapshot
	// budgets are stored after each pass.
	budgets []v1alpha1.GateBudget
}

type event struct {
	workload *kueue.Workload
	deleted  bool
}

func newWorld(t testing.TB, specs map[string]string) *world {
	w := &world{
		TB: t, checks: map[string]bool{}, now: time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC),
		registry: providers.Registry{
			Backends: []providers.Backend{prometheus.Backend()},
			Builtin:  []providers.Type{prometheus.Type(), tenantquota.Type(), schedule.Type(), budget.Type()},
		},
		cluster: workload.Cluster{
			Namespaces:      map[string]map[string]string{"a": nil, "b": nil, "c": nil},
			Flavors:         map[string]map[string]string{"h100": {"gpu": "h100"}, "a100": {"gpu": "a100"}},
			WorkloadClasses: map[string]int32{story.Urgent: story.UrgentPriority},
		},
	}
	w.sim = simkueue.New(simkueue.Options{
		Now:   func() time.Time { return w.now },
		Watch: func(wl *kueue.Workload, deleted bool) { w.watch = append(w.watch, event{wl, deleted}) },
	})
	w.edit(specs)
	w.restart()
	return w
}

func onePolicy(t *testing.T, gates, settings string) *world {
	return newWorld(t, map[string]string{"check": "{gates: [" + gates + "], " + settings + "}"})
}

func (w *world) edit(specs map[string]string) {
	w.policies = nil
	for name, spec := range specs {
		w.checks[name] = true
		// Each spec has its own UID, so that no valid version stands in for an invalid one.
		meta := metav1.ObjectMeta{Name: name, UID: types.UID(spec)}
		w.policies = append(w.policies, v1alpha1.GatePolicy{ObjectMeta: meta, Spec: gatetest.Parse[v1alpha1.GatePolicySpec](w, spec)})
	}
	if w.engine != nil {
		w.configure()
	}
}

func (w *world) configure() {
	// The provider is never asked: readings are put in by hand.
	provider := gatetest.Parse[v1alpha1.GateProvider](w, `{metadata: {name: p}, spec: {prometheus: {url: "http://127.0.0.1:1"}}}`)
	w.set = (&policy.Compiler{Registry: w.registry}).Compile(w.policies, []v1alpha1.GateProvider{provider}, w.set)
	w.set.AddOverrides(w.overrides, w.now)
	checks := policy.Checks{}
	for name := range w.checks {
		checks[kueue.AdmissionCheckReference(name)] = cmp.Or(w.set.Policies[name], policy.Broken(name, errors.New("it does not exist")))
	}
	w.engine.SetChecks(checks)
}

func (w *world) setQueues(setup simkueue.Setup) {
	w.setup = setup
	w.sim.Configure(setup)
	w.engine.SetQueues(queues.New(setup.ClusterQueues, setup.LocalQueues, nil))
}

// queue gives the world one queue with so many GPUs of each flavor, which lets high priority preempt low.
func (w *world) queue(h100, a100 int32, check ...string) {
	setup := story.Setup{Queues: []story.Queue{{H100: h100, A100: a100, Preempts: true}}, Gates: check}
	w.setQueues(setup.Objects("", cmp.Or(check...)))
}

// restart forgets all but what is stored, which the new engine sees whole, as after the controller has caught up.
func (w *world) restart() {
	w.set, w.watch, w.snapshots = policy.Set{}, nil, map[*policy.Gate]readings.Snapshot{}
	w.engine = engine.New(func(gate *policy.Gate) readings.Snapshot { return w.snapshots[gate] }, w.stopwatch)
	w.engine.SetBook(meter.Load(w.budgets))
	w.engine.SetCluster(w.cluster)
	w.engine.SetQueues(queues.New(w.setup.ClusterQueues, w.setup.LocalQueues, nil))
	w.configure()
	for _, wl := range w.sim.Workloads {
		w.engine.Observe(workload.DigestOf(wl), w.now)
	}
}

// read gives every gate a reading of one series, begun now.
func (w *world) read(value float64) {
	w.readSeries(func(*policy.Gate) model.Vector { return model.Vector{{Value: model.SampleValue(value)}} })
}

func (w *world) heat(h100, a100 model.SampleValue) {
	w.readSeries(func(*policy.Gate) model.Vector {
		return model.Vector{{Metric: model.Metric{"flavor": "h100"}, Value: h100}, {Metric: model.Metric{"flavor": "a100"}, Value: a100}}
	})
}

func (w *world) readSeries(series func(*policy.Gate) model.Vector) {
	for _, p := range w.set.Policies {
		for _, gate := range p.Gates {
			if request, reads := gate.Request(); reads {
				prepared, _ := request.Prepare(series(gate), w.now, w.snapshots[gate].Reading)
				w.snapshots[gate] = readings.Snapshot{Reading: prepared, ReadAt: w.now, Expires: w.now.Add(time.Hour)}
			}
		}
	}
}

// kueueStep makes Kueue's next write to a Workload, if one is due. For one in no queue there is always quota.
func (w *world) kueueStep(name string) {
	wrote := w.sim.Reconcile(name)
	wl := w.get(name)
	if !wrote && wl.Spec.QueueName == "" && w.sim.AsksForQuota(wl) && entryIn(wl, kueue.CheckStateRetry) == nil {
		w.update(name, w.reserve)
	}
}

func (w *world) deliver(count int) {
	count = min(count, len(w.watch))
	for _, e := range w.watch[:count] {
		w.engine.Observe(workload.DigestOf(e.workload), w.now)
		if e.deleted {
			w.engine.Forget(e.workload.UID, w.now)
		}
	}
	w.watch = w.watch[count:]
}

// land is the API server's part of a write.
func (w *world) land(action *engine.Action) (engine.Outcome, *workload.Digest) {
	name := action.Workload.Name
	if action.Workload.Stage == workload.Running && (action.Kind != decide.Pause || !w.hasAPause()) {
		w.Fatalf("a write of kind %d was sent to %s, which runs", action.Kind, name)
	}
	if w.get(name) == nil || w.get(name).ResourceVersion != action.Workload.ResourceVersion {
		return engine.Conflict, nil
	}
	w.writes++
	if action.Kind == decide.Steer && w.get(name).Status.Admission != nil {
		w.Fatalf("%s was steered while it had quota", name)
	}
	return engine.Written, workload.DigestOf(w.update(name, action.ApplyTo))
}

func (w *world) hasAPause() bool {
	pauses := func(gate v1alpha1.Gate) bool { return gate.Pause != nil }
	return slices.ContainsFunc(w.policies, func(p v1alpha1.GatePolicy) bool { return slices.ContainsFunc(p.Spec.Gates, pauses) })
}

// plan makes one pass on what the engine has seen, and begins all its writes.
func (w *world) plan() (actions []*engine.Action) {
	w.engine.Decide(w.now)
	w.budgets = w.engine.Budgets()
	for action, more := w.engine.Next(w.now); more; action, more = w.engine.Next(w.now) {
		actions = append(actions, action)
	}
	return actions
}

func (w *world) complete(action *engine.Action) {
	outcome, written := w.land(action)
	w.engine.Done(action, outcome, written, w.now)
}

// settle runs all parties, with no lag and no time passing, until none has anything to do. It counts Sluice's writes.
func (w *world) settle() (writes int) {
	before := w.writes
	for range 1000 {
		w.deliver(len(w.watch))
		for _, action := range w.plan() {
			w.complete(action)
		}
		for _, wl := range w.sim.Workloads {
			w.kueueStep(wl.Name)
		}
		for len(w.watch) == 0 {
			if tried := w.sim.Schedule(); !tried {
				return w.writes - before
			}
		}
	}
	w.Fatal("the writes never end")
	return 0
}

func (w *world) after(d time.Duration) int {
	w.now = w.now.Add(d)
	return w.settle()
}

// pass lets time go by a second at a time, and counts Sluice's writes.
func (w *world) pass(d time.Duration) (writes int) {
	for range d / time.Second {
		writes += w.after(time.Second)
	}
	return writes
}
