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

	"k8s.io/apimachinery/pkg/api/equality"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Kueue is for one goroutine.
type Kueue struct {
	Options
	// Workloads are in the order of their creation. A version is never changed: a write replaces it.
	Workloads []*kueue.Workload

	setup    Setup
	version  int
	position map[string]int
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
	if mayFitNow(before, after) {
		delete(k.inadmissible, name)
	}
	if hasQuota(before) && !hasQuota(after) {
		k.quotaFreed(before)
	}
	k.Workloads[k.position[name]] = after
	k.publish(after)
	return after
}

// Delete removes a Workload.
func (k *Kueue) Delete(name string) {
	at := k.position[name]
	wl := k.Workloads[at]
	k.Workloads = slices.Delete(k.Workloads, at, at+1)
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
