// Package simkueue is Kueue in memory: its Workloads, its controllers and its scheduler, one write at a time.
//
// It has ClusterQueues in flat cohorts, borrowing limits, both queueing strategies, flavors, priorities, partial
// admission, preemption and its gates, stopped queues and admission checks. It has no topology, fair sharing or lending limits.
// It imports nothing of Sluice, and a test holds it against the real Kueue.
//
// A Workload is inadmissible once the scheduler has refused it, until it changes or quota is freed near it.
package simkueue

import (
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Kueue is for one goroutine.
type Kueue struct {
	Options
	// Workloads are in the order of their creation. A version is never changed: a write replaces it.
	Workloads []*kueue.Workload

	setup       Setup
	localQueues map[types.NamespacedName]*kueue.LocalQueue
	version     int
	position    map[string]int
	// taken is what those with quota have, and asking are, in line, the others that nothing keeps out of their queue for long.
	taken  taken
	asking []asker
	// unreconciled have changed since the controllers last looked, in that order.
	unreconciled []string
	// inadmissible is by Workload. requeueAt is by cohort, and preempting by ClusterQueue.
	inadmissible map[string]bool
	requeueAt    map[string]time.Time
	preempting   map[string]string
	// preemptors have the admissions that those of this cycle are after.
	preemptors []*kueue.Workload
}

// Options say how a Kueue behaves. Only Now is required.
type Options struct {
	Now func() time.Time
	// Watch is told of each version, and of each deletion.
	Watch func(wl *kueue.Workload, deleted bool)
	// RequeueDelay is how long after quota is freed the inadmissible are tried again. Kueue's is a second.
	RequeueDelay time.Duration
	// OneOfEachShape leaves a Workload untried once one like it was refused, as Kueue does from v0.18.
	OneOfEachShape bool
	// StopTime is how long the pods of an evicted Workload take to stop.
	StopTime func(wl *kueue.Workload) time.Duration
}

// New returns a Kueue with no queues. Its Workloads must differ in name, also across namespaces.
func New(options Options) *Kueue {
	return &Kueue{
		Options:      options,
		position:     map[string]int{},
		taken:        taken{},
		inadmissible: map[string]bool{},
		requeueAt:    map[string]time.Time{},
		preempting:   map[string]string{},
	}
}

// Get returns the newest version of a Workload, or nil.
func (k *Kueue) Get(name string) *kueue.Workload {
	at, exists := k.position[name]
	if !exists {
		return nil
	}
	return k.Workloads[at]
}

// Create takes over a Workload.
func (k *Kueue) Create(wl *kueue.Workload) {
	wl.Generation = max(1, wl.Generation)
	k.position[wl.Name] = len(k.Workloads)
	k.Workloads = append(k.Workloads, wl)
	k.index(wl)
	k.publish(wl)
}

// Update stores and returns a changed copy of a Workload.
func (k *Kueue) Update(name string, change func(*kueue.Workload)) *kueue.Workload {
	before := k.Get(name)
	after := before.DeepCopy()
	change(after)
	if !equality.Semantic.DeepEqual(before.Spec, after.Spec) {
		after.Generation++
	}
	return k.replace(before, after)
}

// UpdateStatus is a quicker Update, for a change that leaves the spec alone.
func (k *Kueue) UpdateStatus(name string, change func(*kueue.Workload)) *kueue.Workload {
	before := k.Get(name)
	after := *before
	before.Status.DeepCopyInto(&after.Status)
	change(&after)
	return k.replace(before, &after)
}

func (k *Kueue) replace(before, after *kueue.Workload) *kueue.Workload {
	name := before.Name
	if mayFitNow(before, after) {
		delete(k.inadmissible, name)
	}
	if hasQuota(before) && !hasQuota(after) {
		k.quotaFreed(before)
	}
	k.Workloads[k.position[name]] = after
	k.unindex(before)
	k.index(after)
	k.publish(after)
	return after
}

// Delete removes a Workload.
func (k *Kueue) Delete(name string) {
	at := k.position[name]
	wl := k.Workloads[at]
	k.Workloads = slices.Delete(k.Workloads, at, at+1)
	k.unindex(wl)
	delete(k.position, name)
	delete(k.inadmissible, name)
	for i, later := range k.Workloads[at:] {
		k.position[later.Name] = at + i
	}
	k.quotaFreed(wl)
	if k.Watch != nil {
		k.Watch(wl, true)
	}
}

func (k *Kueue) index(wl *kueue.Workload) {
	if hasQuota(wl) {
		k.taken.add(wl, 1)
	} else if conditionOf(wl, kueue.WorkloadRequeued).Status != metav1.ConditionFalse {
		at, _ := k.placeOf(wl)
		k.asking = slices.Insert(k.asking, at, asker{wl, turnOf(wl)})
	}
	k.unreconciled = append(k.unreconciled, wl.Name)
}

func (k *Kueue) unindex(wl *kueue.Workload) {
	if hasQuota(wl) {
		k.taken.add(wl, -1)
	}
	at, asks := k.placeOf(wl)
	if asks {
		k.asking = slices.Delete(k.asking, at, at+1)
	}
}

func (k *Kueue) placeOf(wl *kueue.Workload) (at int, found bool) {
	return slices.BinarySearchFunc(k.asking, turnOf(wl), func(a asker, t turn) int { return a.turn.compare(t) })
}

func (k *Kueue) publish(wl *kueue.Workload) {
	k.version++
	wl.ResourceVersion = strconv.Itoa(k.version)
	if k.Watch != nil {
		k.Watch(wl, false)
	}
}

// mayFitNow reports whether a change ends a Workload's being inadmissible. One to its checks or its delay does not.
func mayFitNow(before, after *kueue.Workload) bool {
	return before.Generation != after.Generation || hasClosedGate(before) != hasClosedGate(after) ||
		conditionOf(before, kueue.WorkloadEvicted) != conditionOf(after, kueue.WorkloadEvicted) ||
		conditionOf(before, kueue.WorkloadRequeued) != conditionOf(after, kueue.WorkloadRequeued)
}

func (k *Kueue) quotaFreed(by *kueue.Workload) {
	queue := k.queueOf(by)
	if queue == nil {
		return
	}
	if _, due := k.requeueAt[cohortOf(queue)]; !due {
		k.requeueAt[cohortOf(queue)] = k.Now().Add(k.RequeueDelay)
	}
}

// Step lets the controllers make one write to each Workload or, if none is due, runs one cycle of the scheduler.
// It reports false if Kueue has nothing to do at this time.
func (k *Kueue) Step() bool {
	busy := false
	for _, wl := range k.Workloads {
		wrote := k.Reconcile(wl.Name)
		busy = busy || wrote
	}
	return busy || k.Schedule()
}

// Settle is Step until there is nothing to do, but looks only at the Workloads that have changed. Whoever lets time pass
// must Reconcile those whose delays have ended.
func (k *Kueue) Settle() {
	for busy := true; busy; busy = k.Schedule() {
		for len(k.unreconciled) > 0 {
			name := k.unreconciled[0]
			k.unreconciled = k.unreconciled[1:]
			if k.Get(name) != nil {
				k.Reconcile(name)
			}
		}
	}
}
