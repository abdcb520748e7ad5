package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// bystanders is a queue whose Jobs sit through the faults: one runs, one is steered, and some are parked, of which one
// has preempted and could again.
const bystanders = "bystanders"

func bystandersPolicy(open bool) string {
	return policyManifest(bystanders, fmt.Sprintf(`steer: true, backoff: {initial: 4s, max: 8s}, gates: [
  {name: large, when: "workload.pods > 1 && %[1]t", tenantQuota: {limits: {pods: 0}}},
  {name: hot, when: "'hot' in workload.flavors && %[1]t", tenantQuota: {limits: {pods: 0}}}]`, !open))
}

func seatBystanders(ctx context.Context, t *testing.T, history *testbed.History) {
	must(t, apply(ctx, bystandersPolicy(false)+"---"+testbed.CheckManifest(bystanders)+
		"---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: urgent}, value: 100}"))
	must(t, bed.CreateQueue(ctx, testbed.Queue{Name: bystanders, Namespaces: []string{bystanders}, Checks: []string{bystanders},
		GPUs: 2, Flavor: "hot", SecondFlavor: "cool", Spec: "preemption: {withinClusterQueue: LowerPriority}"}))
	submit := func(name string, pods int32, gpus int, urgent bool, until func(testbed.Version) bool) {
		job := testbed.NewJob(bystanders, name, bystanders, gpus)
		if job.Spec.Parallelism = &pods; urgent {
			job.Labels["kueue.x-k8s.io/priority-class"], job.Spec.Template.Spec.NodeSelector = "urgent", map[string]string{testbed.FlavorLabel: "cool"}
		}
		must(t, bed.Client.Create(ctx, job))
		must(t, testbed.Await(ctx, patience, func(context.Context) error {
			wl, exists := history.Latest(bystanders)[name]
			return unless(exists && until(wl), "%s has not settled", name)
		}))
	}
	runs := func(wl testbed.Version) bool { return wl.Is(kueue.WorkloadAdmitted) }
	parked := func(wl testbed.Version) bool {
		return !wl.Is(kueue.WorkloadQuotaReserved) && wl.Status.RequeueState != nil && runs(history.Latest(bystanders)["victim"])
	}
	submit("victim", 1, 2, false, runs)
	submit("preemptor", 2, 1, true, parked)
	submit("large", 2, 1, false, parked)
	submit("steered", 1, 1, false, func(wl testbed.Version) bool { return wl.Spec.PodSets[0].Template.Spec.Affinity != nil })
}

func checkBystanders(ctx context.Context, t *testing.T, history *testbed.History) {
	evictions := slices.CompactFunc(slices.DeleteFunc(history.In(bystanders), func(wl testbed.Version) bool { return testbed.JobOf(wl.Workload) != "victim" }),
		func(a, b testbed.Version) bool { return a.Is(kueue.WorkloadPreempted) == b.Is(kueue.WorkloadPreempted) })
	if evictions = slices.DeleteFunc(evictions, func(wl testbed.Version) bool { return !wl.Is(kueue.WorkloadPreempted) }); len(evictions) != 1 {
		t.Errorf("the victim was evicted %d times for a Job that was held", len(evictions))
	}
	must(t, apply(ctx, bystandersPolicy(true)))
	finished := map[string]bool{}
	must(t, testbed.Await(ctx, patience, func(ctx context.Context) (err error) {
		for name, wl := range history.Latest(bystanders) {
			if !wl.Is(kueue.WorkloadAdmitted) && !finished[name] {
				err = errors.Join(err, fmt.Errorf("%s has not started: %+v", name, wl.Status))
			} else if !finished[name] {
				finished[name] = bed.Finish(ctx, bystanders, name) == nil
			}
		}
		return err
	}))
	if affinity := history.Latest(bystanders)["steered"].Spec.PodSets[0].Template.Spec.Affinity; affinity != nil {
		t.Errorf("this affinity outlived its reason: %v", affinity)
	}
}
