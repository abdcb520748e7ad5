package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// sharing measures what held Jobs cost the others, with Kueue at the limit that it ships with.
func (r *rig) sharing(count int) {
	must(r.bed.LimitKueue(r.ctx))
	history, err := r.bed.Record(r.ctx)
	must(err)
	r.sweep(history)
	r.steering()
	r.cappedTenant(history, count)
	r.closedToAll(count)
	r.bypass()
}

// teamQueue has 96 GPUs, of which each team may use 16. The first team's namespace has the queue's name.
func (r *rig) teamQueue(name string, others ...string) {
	r.apply("{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: %s}, spec: {gates: [{name: team, tenantQuota: {limits: {%s: 16}}}]}}\n---%s",
		name, testbed.GPU, testbed.CheckManifest(name))
	must(r.bed.CreateQueue(r.ctx, testbed.Queue{Name: name, Namespaces: append(others, name), GPUs: 96, Checks: []string{name}}))
	r.sleep(quiet)
}

func (r *rig) submitSweep(queue string, count int) {
	r.inParallel(count, func(i int) error {
		return r.bed.Client.Create(r.ctx, testbed.NewJob(queue, fmt.Sprintf("job-%05d", i), queue, 4))
	})
}

func (r *rig) started(namespace string) []string {
	started, err := r.bed.Started(r.ctx, namespace)
	must(err)
	return started
}

// timeStarts submits a Job of 8 GPUs in each namespace, and gives the seconds until all have started.
func (r *rig) timeStarts(queue string, namespaces ...string) float64 {
	began := time.Now()
	for _, namespace := range namespaces {
		must(r.bed.Client.Create(r.ctx, testbed.NewJob(namespace, "train", queue, 8)))
	}
	for _, namespace := range namespaces {
		r.await(func() bool { return len(r.started(namespace)) == 1 }, "the other team's Job starts")
	}
	return time.Since(began).Seconds()
}

func (r *rig) awaitRest() {
	r.await(func() bool { return r.rates(quiet, r.kueueWrites)[0] < 4 }, "Kueue is at rest")
}

func (r *rig) held(policy, stage string) int {
	return int(r.sluice.metric(fmt.Sprintf(`sluice_held_workloads\{policy=%q,stage="(%s)"`, policy, stage)))
}

func (r *rig) sweep(history *testbed.History) {
	const name = "sweep"
	r.teamQueue(name, "sweep-b", "sweep-c", "sweep-d")
	r.submitSweep(name, 200)
	ended := time.Now()
	r.sleep(5 * time.Second)
	fmt.Printf("two other teams' Jobs, 5 s after a sweep of 200, have started after %.1f s\n", r.timeStarts(name, "sweep-b", "sweep-c"))
	r.sleep(time.Until(ended.Add(time.Minute)))
	idle := 0
	for _, wl := range history.Latest(name) {
		if wl.Is(kueue.WorkloadQuotaReserved) && !wl.Is(kueue.WorkloadAdmitted) {
			idle += 4
		}
	}
	fmt.Printf("a minute after the sweep, held Jobs keep %d GPUs, and a third team's Job starts in %.1f s\n", idle, r.timeStarts(name, "sweep-d"))
}

func (r *rig) steering() {
	const name, count = "steered", 20
	must(r.prometheus.Set(r.ctx, `heat{flavor="hot"}`, 91))
	must(r.prometheus.Set(r.ctx, `heat{flavor="cool"}`, 60))
	r.apply(`{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: %s}, spec: {steer: true, gates: [{name: heat, provider: prometheus,
  promql: {query: heat, match: {flavor: "workload.flavorsByResource['%s']"}, threshold: {below: 85}}}]}}`+"\n---%s", name, testbed.GPU, testbed.CheckManifest(name))
	must(r.bed.CreateQueue(r.ctx, testbed.Queue{Name: name, Namespaces: []string{name}, GPUs: 96, Flavor: "hot", SecondFlavor: "cool", Checks: []string{name}}))
	r.awaitRest()
	began := time.Now()
	r.submitSweep(name, count)
	r.await(func() bool { return len(r.started(name)) == count }, "the steered Jobs start")
	fmt.Printf("%d Jobs are steered and have started after %.1f s\n", count, time.Since(began).Seconds())
}

func (r *rig) cappedTenant(history *testbed.History, count int) {
	const name = "capped"
	var teams []string
	for i := range 2 * repeats {
		teams = append(teams, fmt.Sprint("capped-", i))
	}
	r.teamQueue(name, teams...)
	each := func(teams []string) (took []float64) {
		for _, team := range teams {
			r.awaitRest()
			took = append(took, r.timeStarts(name, team))
		}
		return slices.Sorted(slices.Values(took))
	}
	empty := each(teams[:repeats])
	r.submitSweep(name, count+4)
	r.await(func() bool { return r.held(name, "Parked|BackingOff") == count }, "the sweep is parked")
	fmt.Printf("another team's Job starts in %.2f s on an empty queue, and in %.2f s beside %d parked\n", empty, each(teams[repeats:]), count)
	var took []float64
	for _, job := range r.started(name)[:repeats] {
		r.awaitRest()
		took = append(took, r.timeSuccessor(history, name, job))
	}
	fmt.Printf("one of the capped team's Jobs ends, and a parked one is admitted after %.2f s\n", took)
}

// timeSuccessor goes by the watch, as listing so many Jobs would take as long as what is measured.
func (r *rig) timeSuccessor(history *testbed.History, queue, job string) float64 {
	before, began := history.Latest(queue), time.Now()
	must(r.bed.Finish(r.ctx, queue, job))
	var took float64
	r.await(func() bool {
		for name, wl := range history.Latest(queue) {
			if wl.Is(kueue.WorkloadAdmitted) && !before[name].Is(kueue.WorkloadAdmitted) {
				took = wl.At.Sub(began).Seconds()
			}
		}
		return took > 0
	}, "a parked Job is admitted")
	return took
}

func (r *rig) closedToAll(count int) {
	const name, reserved = "closed", 24
	must(r.prometheus.Set(r.ctx, name, 0))
	r.policy(name, threshold, "1h")
	must(r.bed.CreateQueue(r.ctx, testbed.Queue{Name: name, Namespaces: []string{name}, GPUs: 96, Checks: []string{name}}))
	r.sleep(quiet)
	began := time.Now()
	r.submitSweep(name, count+reserved)
	r.awaitRest()
	made, failed := r.writes(name, began)
	fmt.Printf("%d queued behind a gate that is closed to all: %d writes and %d conflicts, with %d reserved\n", count, made, failed, r.held(name, "Reserved"))
}

// bypass times the command, with the controller dead and the capped team's Jobs still parked.
func (r *rig) bypass() {
	r.sluice.Kill()
	began := time.Now()
	output, err := exec.CommandContext(r.ctx, r.bed.SluiceBinary(), "bypass", "--reason=benchmark", "--kubeconfig="+r.bed.Kubeconfig).Output()
	must(err)
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	fmt.Printf("sluice bypass ends after %.1f s, with: %s\n", time.Since(began).Seconds(), lines[len(lines)-1])
}

// parked measures a large parked backlog at rest. Kueue is limited only once it has made the Workloads, to save a quarter of an hour.
func (r *rig) parked(count int) {
	const window = 2 * time.Minute
	r.teamQueue(backlog)
	r.inParallel(count+16, r.submitLarge)
	r.await(func() bool { return r.held(backlog, "Parked|BackingOff") == count }, "all are parked")
	must(r.bed.LimitKueue(r.ctx))
	began := time.Now()
	rates := r.rates(window, func() float64 { return r.sluice.metric("sluice_pass_duration_seconds_sum") }, func() float64 { return r.sluice.metric("sluice_pass_duration_seconds_count") })
	made, failed := r.writes(backlog, began)
	fmt.Printf("%d parked: %.2f writes a second, %.1f ms a pass; %s\n", count, float64(made+failed)/window.Seconds(), 1000*rates[0]/rates[1], r.sluice.memory())
}
