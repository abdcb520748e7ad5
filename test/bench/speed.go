package main

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// quiet is how long Kueue is given to work off its events before a measurement.
const quiet = 10 * time.Second

// bareCheck is a check that the benchmark answers itself, with nothing but a patch.
func (r *rig) bareCheck(name string) {
	r.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: %s}, spec: {controllerName: example.com/bare}}`, name)
	must(r.bed.Client.Status().Patch(r.ctx, &kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: name}}, client.RawPatch(types.MergePatchType, []byte(
		`{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Bare", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`))))
}

func (r *rig) setReady(wl testbed.Version) error {
	return r.bed.Client.Status().Patch(r.ctx, &kueue.Workload{ObjectMeta: metav1.ObjectMeta{Namespace: wl.Namespace, Name: wl.Name}}, client.RawPatch(types.MergePatchType,
		fmt.Appendf(nil, `{"status": {"admissionChecks": [{"name": %q, "state": "Ready", "message": "", "lastTransitionTime": %q}]}}`, wl.Namespace, time.Now().UTC().Format(time.RFC3339))))
}

// firsts gives, for each Workload of a namespace, the first version that is as wanted.
func firsts(history *testbed.History, namespace string, wanted func(testbed.Version) bool) map[string]testbed.Version {
	found := map[string]testbed.Version{}
	for _, wl := range history.In(namespace) {
		if _, seen := found[wl.Name]; !seen && wanted(wl) {
			found[wl.Name] = wl
		}
	}
	return found
}

func (r *rig) awaitAll(history *testbed.History, namespace string, count int, wanted func(testbed.Version) bool) []testbed.Version {
	r.await(func() bool { return len(firsts(history, namespace, wanted)) == count }, "all Workloads in "+namespace+" get there")
	var all []testbed.Version
	for _, wl := range firsts(history, namespace, wanted) {
		all = append(all, wl)
	}
	slices.SortFunc(all, func(a, b testbed.Version) int { return a.At.Compare(b.At) })
	return all
}

func admitted(wl testbed.Version) bool { return wl.Is(kueue.WorkloadAdmitted) }

func reserved(wl testbed.Version) bool {
	return wl.Is(kueue.WorkloadQuotaReserved) && len(wl.Status.AdmissionChecks) > 0
}

// release times a burst through each gate. The API server slows as it fills, so each has a floor before and after it.
func (r *rig) release(count int) {
	history, err := r.bed.Record(r.ctx)
	must(err)
	before := r.floor(history, "floor", count)
	for _, gate := range []struct{ name, rule string }{{"threshold", threshold}, {"headroom", headroom}} {
		must(r.prometheus.Set(r.ctx, gate.name, 0))
		r.policy(gate.name, gate.rule, "Forever")
		r.hold(history, gate.name, count, func(wl testbed.Version) bool { return reserved(wl) && wl.Check(gate.name).Message != "" })
		cpu, passes := r.sluice.metric("process_cpu_seconds_total"), r.sluice.metric("sluice_pass_duration_seconds_sum")
		r.openedAt.Store(nil)
		must(r.prometheus.Set(r.ctx, gate.name, open))
		r.await(func() bool { return r.openedAt.Load() != nil }, "the gate is read")
		took := r.awaitAll(history, gate.name, count, admitted)[count-1].At.Sub(*r.openedAt.Load()).Seconds()
		cpu, passes = r.sluice.metric("process_cpu_seconds_total")-cpu, r.sluice.metric("sluice_pass_duration_seconds_sum")-passes
		must(r.prometheus.Set(r.ctx, gate.name, 0))
		after := r.floor(history, "floor-after-"+gate.name, count)
		made, failed := r.writes(gate.name, time.Time{})
		fmt.Printf("%s: %.1fs, %.2f times the floors of %.1fs and %.1fs; %.1fs of CPU, %.1fs in passes; %.2f writes a held Workload, and %.2f conflicts\n",
			gate.name, took, 2*took/(before+after), before, after, cpu, passes, float64(made)/float64(count), float64(failed)/float64(count))
		before = after
	}
}

// hold submits Jobs to a new queue with the check of its name, and returns once all are at rest.
func (r *rig) hold(history *testbed.History, name string, count int, held func(testbed.Version) bool) []testbed.Version {
	r.queue(name, name)
	r.inParallel(count, func(i int) error { return r.bed.Client.Create(r.ctx, job(name, i)) })
	defer r.sleep(quiet)
	return r.awaitAll(history, name, count, held)
}

// floor is the seconds that a burst takes with nothing but bare patches.
func (r *rig) floor(history *testbed.History, name string, count int) float64 {
	r.bareCheck(name)
	held, began := r.hold(history, name, count, reserved), time.Now()
	r.inParallel(count, func(i int) error { return r.setReady(held[i]) })
	return r.awaitAll(history, name, count, admitted)[count-1].At.Sub(began).Seconds()
}

// latency submits ten Jobs a second, to Sluice's queue and the bare one in turn.
func (r *rig) latency() {
	const count = 300
	history, err := r.bed.Record(r.ctx)
	must(err)
	must(r.prometheus.Set(r.ctx, "gated", open))
	r.policy("gated", threshold, "Forever")
	r.bareCheck("bare")
	r.queue("gated", "gated")
	r.queue("bare", "bare")
	r.sleep(3 * time.Second)
	go func() {
		for i, tick := 0, time.Tick(100*time.Millisecond); i < 2*count && r.ctx.Err() == nil; i++ {
			<-tick
			// A Job that is not made shows as a part that does not end.
			_ = r.bed.Client.Create(r.ctx, job([]string{"gated", "bare"}[i%2], i))
		}
	}()
	var bare, gated []time.Duration
	for patched := map[string]bool{}; len(patched) < count; r.sleep(20 * time.Millisecond) {
		for name, wl := range firsts(history, "bare", reserved) {
			if began := time.Now(); !patched[name] {
				must(r.setReady(wl))
				bare, patched[name] = append(bare, time.Since(began)), true
			}
		}
	}
	ready := r.awaitAll(history, "gated", count, func(wl testbed.Version) bool { return wl.Check("gated").State == kueue.CheckStateReady })
	reservations := firsts(history, "gated", func(wl testbed.Version) bool { return wl.Is(kueue.WorkloadQuotaReserved) })
	for _, wl := range ready {
		gated = append(gated, wl.At.Sub(reservations[wl.Name].At))
	}
	slices.Sort(bare)
	slices.Sort(gated)
	const p50, p99 = count / 2, count*99/100 - 1
	made, failed := r.writes("gated", time.Time{})
	fmt.Printf("one bare patch: median %s, p99 %s\n", bare[p50].Round(time.Microsecond), bare[p99].Round(time.Microsecond))
	fmt.Printf("reserved to Ready: median %s, p99 %s, %.2f times the patch; %.2f writes a Workload, and %.2f conflicts\n", gated[p50].Round(time.Microsecond),
		gated[p99].Round(time.Microsecond), gated[p99].Seconds()/bare[p99].Seconds(), float64(made)/count, float64(failed)/count)
}
