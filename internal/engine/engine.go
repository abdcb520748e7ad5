// Package engine turns Workloads, policies and readings into the writes that are due. It has no client, and is handed the time.
package engine

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// Checks maps each AdmissionCheck that Sluice serves to its policy.
type Checks map[kueue.AdmissionCheckReference]*policy.Policy

// An Engine remembers the Workloads and its own writes to them. It is for one goroutine.
type Engine struct {
	snapshotOf judge.Snapshots
	checks     Checks
	cluster    workload.Cluster
	queues     workload.Queues
	// enforced are the cohorts in which some queue has a check that Sluice enforces.
	enforced map[string]bool

	workloads map[types.UID]*tracked
	byName    map[string]*tracked
	// line holds the Workloads in the order they are served, as of the last pass.
	line     []*tracked
	unsorted bool
	// preemptors outlives the victims that name them.
	preemptors map[types.UID]bool
	departures []departure
	meter      *meter.Meter

	pace  pace
	queue []*Action
	// round and wanted are those of the last pass.
	round  *judge.Round
	wanted wants
}

// A departure is a start that its Workload no longer shows, and that rampUp must still count.
type departure struct {
	entries []kueue.AdmissionCheckState
	at      time.Time
}

// New returns an engine that gets each gate's reading from snapshotOf.
func New(snapshotOf judge.Snapshots) *Engine {
	return &Engine{
		snapshotOf: snapshotOf, pace: newPace(), meter: meter.New(meter.NewBook()),
		workloads: map[types.UID]*tracked{}, byName: map[string]*tracked{}, preemptors: map[types.UID]bool{},
	}
}

// SetBook gives what was spent before this engine began. It must come before the first Workload.
func (e *Engine) SetBook(book *meter.Book) { e.meter = meter.New(book) }

// Budgets gives the records to store, as of the last pass.
func (e *Engine) Budgets() []v1alpha1.GateBudget { return e.round.Budgets() }

// SetChecks replaces the checks and their policies.
func (e *Engine) SetChecks(checks Checks) {
	// A view memoizes what gates made of it, so it must go when they do.
	gatesChanged := !maps.EqualFunc(e.checks, checks, func(a, b *policy.Policy) bool { return slices.Equal(a.Gates, b.Gates) })
	e.checks, e.queue = checks, nil
	for _, t := range e.workloads {
		if t.situation = situationOf(t.object, checks); gatesChanged {
			t.forgetViews()
		} else if t.prospects != nil {
			t.prospects.findPolicies(checks)
		}
	}
	e.findEnforced()
}

// SetQueues replaces Kueue's queues.
func (e *Engine) SetQueues(queues workload.Queues) {
	for name, queue := range queues.ByName {
		if before := e.queues.ByName[name]; reflect.DeepEqual(before, queue) {
			queues.ByName[name] = before
		}
	}
	e.queues, e.queue = queues, nil
	for _, t := range e.workloads {
		if queue, stopped := queues.Of(t.object); t.prospects != nil && (queue != t.prospects.queue || stopped != t.prospects.stopped) {
			t.prospects = nil
		}
	}
	e.findEnforced()
}

func (e *Engine) findEnforced() {
	e.enforced = map[string]bool{}
	for _, queue := range e.queues.ByName {
		for _, rule := range queue.Checks {
			if p := e.checks[rule.Name]; p != nil && !p.Shadow {
				e.enforced[queue.Cohort] = true
			}
		}
	}
}

// enforcesNear reports whether Sluice can hold Workloads that compete with this one for quota. In an unknown queue it may.
func (e *Engine) enforcesNear(t *tracked) bool {
	queue, _ := e.queues.Of(t.object)
	return queue == nil || e.enforced[queue.Cohort]
}

// SetCluster replaces the namespaces, flavors and priority classes.
func (e *Engine) SetCluster(cluster workload.Cluster) {
	before := e.cluster
	namespacesBefore := before.Namespaces
	before.Namespaces = cluster.Namespaces
	affectsAll := !reflect.DeepEqual(before, cluster)
	e.cluster = cluster
	for _, t := range e.workloads {
		labelsBefore, existed := namespacesBefore[t.object.Namespace]
		if labels, exists := cluster.Namespaces[t.object.Namespace]; affectsAll || exists != existed || !maps.Equal(labelsBefore, labels) {
			t.forgetViews()
			e.rank(t)
		}
	}
}

// Foresaw reports whether a version of a Workload changes nothing that a pass has not counted on: it is what our own write
// made, or it has only started as it was granted. It is asked before Observe.
func (e *Engine) Foresaw(wl *workload.Digest) bool {
	t := e.workloads[wl.UID]
	return t != nil && (t.isAt(wl) || t.situation.stage == granted && wl.Stage == workload.Running)
}

// Observe takes a version of a Workload from the watch, which may be older than one that a write returned.
func (e *Engine) Observe(wl *workload.Digest, now time.Time) {
	t := e.workloads[wl.UID]
	if t == nil {
		t = &tracked{key: wl.Namespace + "/" + wl.Name, object: &workload.Digest{}}
		e.workloads[wl.UID], e.byName[t.key] = t, t
		e.line, e.unsorted = append(e.line, t), true
	}
	// The version that a write returned gives way to the watch's own copy, or both would stay in memory.
	// Versions go backwards only when etcd was restored, and then the watch is right.
	if !Newer(t.object.ResourceVersion, wl.ResourceVersion) || Newer(t.watchedVersion, wl.ResourceVersion) {
		e.update(t, wl, now)
	}
	t.watchedVersion = wl.ResourceVersion
}

// Forget drops a deleted Workload.
func (e *Engine) Forget(uid types.UID, now time.Time) {
	t := e.workloads[uid]
	if t == nil {
		return
	}
	e.meter.Forget(t.object, now)
	if !t.admittedAt.IsZero() {
		e.depart(t.object, t.admittedAt)
	} else if t.object.Stage == workload.Reserved && (t.write.grantSent != nil || t.situation.showsReady) {
		e.depart(t.object, now)
	}
	t.deleted, e.unsorted = true, true
	delete(e.workloads, uid)
	if e.byName[t.key] == t {
		delete(e.byName, t.key)
	}
}

func (e *Engine) update(t *tracked, wl *workload.Digest, now time.Time) {
	e.meter.Observe(wl, now)
	if !wl.AdmittedAt.Equal(t.object.AdmittedAt) {
		if !t.admittedAt.IsZero() {
			e.depart(t.object, t.admittedAt)
		}
		if t.admittedAt = latest(wl.AdmittedAt, now); !t.admittedAt.IsZero() && now.Sub(t.admittedAt) < rushEndsAfter {
			e.pace.sawStart(now)
		}
	} else if !wl.StoppedAt.IsZero() && !wl.StoppedAt.Equal(t.object.StoppedAt) {
		// It started and was evicted unseen, as before a restart. Its start was no later than this.
		e.depart(wl, latest(wl.StoppedAt, now))
	}
	if !wl.StartedAt.Equal(t.object.StartedAt) {
		t.startedAt = latest(wl.StartedAt, now)
	}
	if wl.PreemptedBy != "" {
		e.preemptors[wl.PreemptedBy] = true
	}
	if !t.isAt(wl) {
		t.write.sawNewVersion()
	}
	// A view shares its labels with the version that it was made from, and would keep them in memory.
	t.forgetViews()
	if t.object, t.situation = wl, situationOf(wl, e.checks); t.situation.stage != queued {
		t.dueQuotaSince = time.Time{}
	}
	e.rank(t)
}

func (e *Engine) depart(wl *workload.Digest, at time.Time) {
	e.departures = append(e.departures, departure{wl.Checks, at})
}

func (e *Engine) rank(t *tracked) {
	if priority, _ := e.cluster.Priority(t.object); priority != t.priority {
		t.priority, e.unsorted = priority, true
	}
}

// Decide plans the writes that are due, in place of any that Next has not handed out yet.
func (e *Engine) Decide(now time.Time) {
	if e.unsorted {
		e.line = slices.DeleteFunc(e.line, func(t *tracked) bool { return t.deleted })
		slices.SortFunc(e.line, servedFirst)
		e.unsorted = false
	}
	maps.DeleteFunc(e.preemptors, func(uid types.UID, _ bool) bool { return e.workloads[uid] == nil })
	e.meter.Charge(meter.Setting{Checks: e.checks, Cluster: e.cluster, Queues: e.queues}, now)
	p := newPass(e, now)
	e.queue = p.run()
	e.round, e.wanted = p.round, p.wanted
}

// Round is how the policies stood in the last pass.
func (e *Engine) Round() *judge.Round { return e.round }

// Newer compares two resource versions of Workloads. Any is newer than none.
func Newer(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return order > 0 || err != nil && version != "" && version != than
}
