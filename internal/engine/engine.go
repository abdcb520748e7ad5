// Package engine keeps the Workloads in order, and turns them, the policies and the readings into the writes that are due.
// It has no client, is handed the time, and knows nothing of the wording.
//
// A pass decides on every Workload once. A holder has quota and waits for Sluice, and a waiter has none.
// A waiter is due quota if Kueue seems about to give it some. It is passed over once that has not happened for KeepTime.
package engine

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

// An Engine remembers the Workloads and its own writes to them. It is for one goroutine.
type Engine struct {
	snapshotOf judge.Snapshots
	stopwatch  judge.Stopwatch
	checks     policy.Checks
	cluster    workload.Cluster
	queues     queues.Set
	// enforced are the cohorts in which some queue has a check that Sluice enforces.
	enforced map[string]bool

	workloads map[types.UID]*tracked
	byName    map[string]*tracked
	// inOrder holds the Workloads as pools serve them, as of the last pass.
	inOrder  []*tracked
	unsorted bool
	likes    map[uint64]*likes
	// preemptors outlives the victims that name them.
	preemptors map[types.UID]bool
	departures []departure
	// runs counts, for each cohort, first starts and last ends. Evictions are left out, since a gamble can cause them.
	runs    map[string]int
	meter   *meter.Meter
	pausing pausing

	pace    pace
	planned []*Action
	// simulation is nil in the controller.
	simulation *Simulation
	// pass, round and crashes are those of the last pass.
	pass    *pass
	round   *judge.Round
	crashes []Crash
}

// New returns an engine that gets each gate's reading from snapshotOf. With no stopwatch, no gate is ever too slow.
func New(snapshotOf judge.Snapshots, stopwatch judge.Stopwatch) *Engine {
	return &Engine{
		snapshotOf: snapshotOf, stopwatch: stopwatch, pace: newPace(), meter: meter.New(meter.NewBook()),
		workloads: map[types.UID]*tracked{}, byName: map[string]*tracked{}, likes: map[uint64]*likes{},
		preemptors: map[types.UID]bool{}, runs: map[string]int{},
	}
}

// SetBook gives what was spent before this engine began. It must come before the first Workload.
func (e *Engine) SetBook(book *meter.Book) { e.meter = meter.New(book) }

// Budgets gives the records to store, as of the last pass.
func (e *Engine) Budgets() []v1alpha1.GateBudget { return e.round.Budgets() }

// SetChecks replaces the checks and their policies.
func (e *Engine) SetChecks(checks policy.Checks) {
	// A view memoizes what gates made of it, so it must go when they do.
	gatesChanged := !maps.EqualFunc(e.checks, checks, func(a, b *policy.Policy) bool { return slices.Equal(a.Gates, b.Gates) })
	e.checks, e.planned = checks, nil
	e.pausing.setChecks(checks)
	for _, t := range e.workloads {
		t.situation = decide.SituationOf(t.object, checks)
		if gatesChanged {
			t.forgetViews()
		} else if t.choices != nil {
			t.choices.Bind(checks)
		}
	}
	e.findEnforced()
	e.pausing.countQueues(e.checks, e.queues)
}

// SetQueues replaces Kueue's queues.
func (e *Engine) SetQueues(all queues.Set) {
	for name, queue := range all.ByName {
		if before := e.queues.ByName[name]; reflect.DeepEqual(before, queue) {
			all.ByName[name] = before
		}
	}
	e.queues, e.planned = all, nil
	for _, t := range e.workloads {
		queue, stopped := all.Of(t.object)
		if t.choices != nil && (queue != t.choices.Queue || stopped != t.choices.Stopped) {
			t.choices = nil
		}
	}
	e.findEnforced()
	e.pausing.countQueues(e.checks, e.queues)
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

// SetCluster replaces the namespaces, flavors and priority classes.
func (e *Engine) SetCluster(cluster workload.Cluster) {
	before := e.cluster
	namespacesBefore := before.Namespaces
	before.Namespaces = cluster.Namespaces
	affectsAll := !reflect.DeepEqual(before, cluster)
	e.cluster = cluster
	for _, t := range e.workloads {
		labelsBefore, existed := namespacesBefore[t.object.Namespace]
		labels, exists := cluster.Namespaces[t.object.Namespace]
		if affectsAll || exists != existed || !maps.Equal(labelsBefore, labels) {
			t.forgetViews()
			e.rank(t)
		}
	}
}

// Decide plans the writes that are due, in place of any that Next has not handed out yet.
func (e *Engine) Decide(now time.Time) {
	if e.unsorted {
		e.inOrder = slices.DeleteFunc(e.inOrder, func(t *tracked) bool { return t.deleted })
		slices.SortFunc(e.inOrder, func(a, b *tracked) int { return a.turn.Compare(b.turn) })
		e.unsorted = false
	}
	maps.DeleteFunc(e.preemptors, func(uid types.UID, _ bool) bool { return e.workloads[uid] == nil })
	e.meter.Charge(meter.Setting{Checks: e.checks, Cluster: e.cluster, Queues: e.queues}, now)
	setting := judge.Setting{Now: now, Snapshots: e.snapshotOf, Spent: e.meter.Book(), Stopwatch: e.stopwatch}
	e.round, e.crashes = judge.NewRound(e.round, maps.Values(e.checks), setting), nil
	e.pass = newPass(e, now)
	e.planned = e.pass.run()
}

// Round is how the policies stood in the last pass.
func (e *Engine) Round() *judge.Round { return e.round }
