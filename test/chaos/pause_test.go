package chaos

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// The rate spreads the writes, so that the leader dies among them. The metric stands still, as one that lags does.
const brownoutPolicy = `gates: [{name: power, provider: brownout, ttl: 1s,
  promql: {query: sum(free_watts), headroom: {demand: 700, settle: 1h}},
  pause: {jobs: "true", after: 1s, rate: {workloads: 1, per: 2s}}}]`

func TestALeaderThatDiesAmongItsPausesIsFollowedByNoMoreThanAreNeeded(t *testing.T) {
	const name, jobs, needed = "brownout", 8, 4
	ctx := t.Context()
	history, err := bed.Record(ctx)
	must(t, err)
	must(t, prometheus.Set(ctx, "free_watts", 700*jobs))
	must(t, apply(ctx, secretManifest(name, "none")+"---\n"+providerManifest(name, prometheus.URL, 10*time.Second)))
	must(t, apply(ctx, policyManifest(name, brownoutPolicy)+"---"+testbed.CheckManifest(name)))
	must(t, bed.CreateQueue(ctx, testbed.Queue{Name: name, Namespaces: []string{name}, Checks: []string{name}, GPUs: jobs}))
	var all []string
	for i := range jobs {
		all = append(all, fmt.Sprint("job-", i))
		must(t, bed.Client.Create(ctx, testbed.NewJob(name, all[i], name, 1)))
		awaitRunning(t, name, func(running []string) bool { return len(running) == i+1 })
	}

	must(t, prometheus.Set(ctx, "free_watts", -700*needed))
	awaitRunning(t, name, func(running []string) bool { return len(running) < jobs })
	killedAt := time.Now()
	must(t, killLeader(ctx, nil))
	awaitRunning(t, name, func(running []string) bool { return len(running) <= jobs-needed })
	pause(ctx, 5*time.Second)

	stoppedAt := map[string]time.Time{}
	for _, wl := range slices.Backward(history.In(name)) {
		if wl.Is(kueue.WorkloadEvicted) {
			stoppedAt[testbed.JobOf(wl.Workload)] = wl.At
		}
	}
	for i, job := range all {
		_, stopped := stoppedAt[job]
		if stopped != (i >= jobs-needed) {
			t.Errorf("want the %d youngest to be paused, have %v", needed, stoppedAt)
		}
	}
	if stoppedAt[all[jobs-needed]].Before(killedAt) {
		t.Error("the first leader made every pause, so its death tested nothing")
	}
}

func awaitRunning(t *testing.T, namespace string, wanted func(running []string) bool) {
	t.Helper()
	must(t, testbed.Await(t.Context(), patience, func(ctx context.Context) error {
		running, err := bed.Started(ctx, namespace)
		if err != nil {
			return err
		}
		return unless(wanted(running), "these Jobs run: %v", running)
	}))
}
