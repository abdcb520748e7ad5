package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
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
)

// A world is an API server, a watch and as much of Kueue as the engine can tell, with the real gates.
// Each policy has a check of its own name.
type world struct {
	testing.TB
	now       time.Time
	version   int
	stored    []*kueue.Workload
	watch     []event
	scheduler *scheduler
	// unplaceable names a Workload that Kueue gives no quota, whatever is free.
	unplaceable string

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
		registry: providers.Registry{Backends: []providers.Backend{prometheus.Backend()}, Builtin: []providers.Type{prometheus.Type(), tenantquota.Type(), schedule.Type(), budget.Type()}},
		cluster: workload.Cluster{
			Namespaces: map[string]map[string]string{"a": nil, "b": nil}, Flavors: map[string]map[string]string{"h100": {"gpu": "h100"}, "a100": {"gpu": "a100"}},
			WorkloadClasses: map[string]int32{"high": 100},
		},
	}
	w.edit(specs)
	w.restart()
	return w
}

func (w *world) edit(specs map[string]string) {
	w.policies = nil
	for name, spec := range specs {
		w.checks[name] = true
		w.policies = append(w.policies, v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: gatetest.Parse[v1alpha1.GatePolicySpec](w, spec)})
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
	checks := engine.Checks{}
	for name := range w.checks {
		checks[kueue.AdmissionCheckReference(name)] = cmp.Or(w.set.Policies[name], policy.Broken(name, errors.New("it does not exist")))
	}
	w.engine.SetChecks(checks)
}

// restart forgets all but what is stored, which the new engine sees whole, as after the controller has caught up.
func (w *world) restart() {
	w.set, w.watch, w.snapshots = policy.Set{}, nil, map[*policy.Gate]readings.Snapshot{}
	w.engine = engine.New(func(gate *policy.Gate) readings.Snapshot { return w.snapshots[gate] })
	w.engine.SetBook(meter.Load(w.budgets))
	w.engine.SetCluster(w.cluster)
	w.engine.SetQueues(w.queues())
	w.configure()
	for _, wl := range w.stored {
		w.engine.Observe(workload.DigestOf(wl), w.now)
	}
}

// read gives every gate a reading of one series, begun now.
func (w *world) read(value float64) {
	w.readSeries(func(*policy.Gate) model.Vector { return model.Vector{{Value: model.SampleValue(value)}} })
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

func (w *world) index(name string) int {
	return slices.IndexFunc(w.stored, func(wl *kueue.Workload) bool { return wl.Name == name })
}

func (w *world) get(name string) *kueue.Workload { return w.stored[w.index(name)] }

func (w *world) stamp(wl *kueue.Workload) *kueue.Workload {
	w.version++
	wl.ResourceVersion = strconv.Itoa(w.version)
	w.watch = append(w.watch, event{workload: wl})
	return wl
}

func (w *world) update(name string, change func(*kueue.Workload)) *kueue.Workload {
	wl := w.get(name).DeepCopy()
	change(wl)
	w.stored[w.index(name)] = w.stamp(wl)
	return wl
}

func (w *world) second() metav1.Time { return metav1.NewTime(w.now.Truncate(time.Second)) }

func (w *world) setCondition(wl *kueue.Workload, kind string, holds bool) {
	if holds {
		meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kind, Status: metav1.ConditionTrue, LastTransitionTime: w.second()})
	} else if is(wl, kind) {
		meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kind, Status: metav1.ConditionFalse, LastTransitionTime: w.second()})
	}
}

func is(wl *kueue.Workload, kind string) bool {
	return meta.IsStatusConditionTrue(wl.Status.Conditions, kind)
}

func running(wl *kueue.Workload) bool {
	return is(wl, kueue.WorkloadAdmitted) && !is(wl, kueue.WorkloadFinished)
}

func (w *world) newWorkload(namespace, name string, pods int32, checks ...string) *kueue.Workload {
	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name), CreationTimestamp: w.second()},
		Spec:       kueue.WorkloadSpec{PodSets: []kueue.PodSet{{Name: "main", Count: pods}}},
	}
	for _, check := range checks {
		wl.Status.AdmissionChecks = append(wl.Status.AdmissionChecks, kueue.AdmissionCheckState{
			Name: kueue.AdmissionCheckReference(check), State: kueue.CheckStatePending, LastTransitionTime: w.second()})
	}
	return wl
}

// submit stores a Workload with quota reserved.
func (w *world) submit(namespace, name string, pods int32, checks ...string) {
	wl := w.newWorkload(namespace, name, pods, checks...)
	w.reserve(wl)
	w.stored = append(w.stored, w.stamp(wl))
}

func (w *world) remove(name string) {
	w.watch = append(w.watch, event{w.get(name), true})
	w.stored = slices.Delete(w.stored, w.index(name), w.index(name)+1)
}

func (w *world) reserve(wl *kueue.Workload) {
	count := wl.Spec.PodSets[0].Count
	wl.Status.Admission = &kueue.Admission{ClusterQueue: kueue.ClusterQueueReference(cmp.Or(wl.Spec.QueueName, "unlimited")), PodSetAssignments: []kueue.PodSetAssignment{{
		Name: "main", Count: &count, Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{gpu: "h100"},
		ResourceUsage: corev1.ResourceList{gpu: *resource.NewQuantity(int64(count), resource.DecimalSI)},
	}}}
	wl.Status.RequeueState = nil
	w.setCondition(wl, kueue.WorkloadQuotaReserved, true)
	w.setCondition(wl, kueue.WorkloadEvicted, false)
}

func (w *world) unreserve(wl *kueue.Workload) {
	if wl.Status.Admission = nil; is(wl, kueue.WorkloadAdmitted) {
		ran := w.now.Sub(meta.FindStatusCondition(wl.Status.Conditions, kueue.WorkloadAdmitted).LastTransitionTime.Time)
		wl.Status.AccumulatedPastExecutionTimeSeconds = new(*cmp.Or(wl.Status.AccumulatedPastExecutionTimeSeconds, new(int32)) + int32(ran.Seconds()))
	}
	w.setCondition(wl, kueue.WorkloadQuotaReserved, false)
	w.setCondition(wl, kueue.WorkloadAdmitted, false)
}

func (w *world) evict(wl *kueue.Workload) {
	w.setCondition(wl, kueue.WorkloadEvicted, true)
	for i := range wl.Status.AdmissionChecks {
		if entry := &wl.Status.AdmissionChecks[i]; entry.State != kueue.CheckStatePending {
			entry.Message = "Reset to Pending after eviction. Previously: " + string(entry.State)
			entry.State, entry.LastTransitionTime = kueue.CheckStatePending, w.second()
		}
	}
}

func entryIn(wl *kueue.Workload, state kueue.CheckState) *kueue.AdmissionCheckState {
	if at := slices.IndexFunc(wl.Status.AdmissionChecks, func(c kueue.AdmissionCheckState) bool { return c.State == state }); at >= 0 {
		return &wl.Status.AdmissionChecks[at]
	}
	return nil
}

func endOf(retry *kueue.AdmissionCheckState) time.Time {
	return retry.LastTransitionTime.Add(time.Duration(*retry.RequeueAfterSeconds) * time.Second)
}

// kueueStep makes Kueue's next write to a Workload, if one is due.
func (w *world) kueueStep(name string) {
	wl := w.get(name)
	retry, reserved := entryIn(wl, kueue.CheckStateRetry), is(wl, kueue.WorkloadQuotaReserved)
	var step func(*kueue.Workload)
	switch state := wl.Status.RequeueState; {
	case is(wl, kueue.WorkloadFinished):
	case reserved && is(wl, kueue.WorkloadEvicted):
		step = w.unreserve
	case wl.Spec.Active != nil && !*wl.Spec.Active:
		if reserved {
			step = w.evict
		}
	case retry != nil && (state == nil || state.RequeueAt.Time.Before(endOf(retry))):
		step = func(wl *kueue.Workload) {
			wl.Status.RequeueState = &kueue.RequeueState{RequeueAt: new(metav1.NewTime(endOf(retry)))}
		}
	case state != nil && w.now.Before(state.RequeueAt.Time):
	case reserved && retry != nil:
		step = w.evict
	case !reserved && retry == nil && state != nil:
		step = func(wl *kueue.Workload) { wl.Status.RequeueState = nil }
	case !reserved && retry == nil && name != w.unplaceable:
		step = w.schedule(wl)
	case reserved && !is(wl, kueue.WorkloadAdmitted) && entryIn(wl, kueue.CheckStatePending) == nil && entryIn(wl, kueue.CheckStateRejected) == nil:
		step = func(wl *kueue.Workload) { w.setCondition(wl, kueue.WorkloadAdmitted, true) }
	}
	if step != nil {
		w.update(name, step)
	}
}

func (w *world) deliver(count int) {
	count = min(count, len(w.watch))
	for _, e := range w.watch[:count] {
		if w.engine.Observe(workload.DigestOf(e.workload), w.now); e.deleted {
			w.engine.Forget(e.workload.UID, w.now)
		}
	}
	w.watch = w.watch[count:]
}

// land is the API server's part of a write.
func (w *world) land(action *engine.Action) (engine.Outcome, *workload.Digest) {
	name := action.Workload.Name
	if action.Workload.Stage == workload.Running {
		w.Fatalf("a write of kind %d was sent to %s, which runs", action.Kind, name)
	}
	if w.index(name) < 0 || w.get(name).ResourceVersion != action.Workload.ResourceVersion {
		return engine.Conflict, nil
	}
	if action.Kind == engine.Steer {
		if w.get(name).Status.Admission != nil {
			w.Fatalf("%s was steered while it had quota", name)
		}
		return engine.Written, workload.DigestOf(w.update(name, func(wl *kueue.Workload) { wl.Spec.PodSets[0].Template.Spec.Affinity = action.Affinities[0] }))
	}
	if action.Annotation != "" {
		w.update(name, func(wl *kueue.Workload) {
			metav1.SetMetaDataAnnotation(&wl.ObjectMeta, v1alpha1.BackoffAnnotation, action.Annotation)
		})
	}
	return engine.Written, workload.DigestOf(w.update(name, func(wl *kueue.Workload) {
		wl.Status.AdmissionChecks, wl.Status.Conditions = action.Checks, action.Conditions()
		if action.ClearRequeueAt {
			wl.Status.RequeueState = nil
		}
	}))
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
	for range 100 {
		w.deliver(len(w.watch))
		for _, action := range w.plan() {
			w.complete(action)
			writes++
		}
		for _, wl := range w.stored {
			w.kueueStep(wl.Name)
		}
		if len(w.watch) == 0 {
			return writes
		}
	}
	w.Fatal("the writes never end")
	return writes
}

func (w *world) after(d time.Duration) int {
	w.now = w.now.Add(d)
	return w.settle()
}

func (w *world) wantRunning(names ...string) {
	w.Helper()
	var have []string
	for _, wl := range w.stored {
		if running(wl) {
			have = append(have, wl.Name)
		}
	}
	if fmt.Sprint(have) != fmt.Sprint(names) {
		w.Fatalf("%v run, want %v", have, names)
	}
}

func (w *world) entry(name string) kueue.AdmissionCheckState {
	return w.get(name).Status.AdmissionChecks[0]
}

const coolGate = `{name: heat, provider: p, promql: {query: heat, threshold: {below: 85}}}`

func onePolicy(t *testing.T, gates, settings string) *world {
	return newWorld(t, map[string]string{"check": "{gates: [" + gates + "], " + settings + "}"})
}

func (w *world) wantMessage(name string, words ...string) {
	w.Helper()
	for _, word := range words {
		if entry := w.entry(name); !strings.Contains(entry.Message, word) {
			w.Fatalf("%s is %s with %q, want %q", name, entry.State, entry.Message, word)
		}
	}
}
