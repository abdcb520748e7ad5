package engine_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/policy"
)

func TestAJobInABacklogIsToldWhatItWouldBeToldAlone(t *testing.T) {
	type job struct {
		namespace   string
		pods, hours int32
	}
	jobs := []job{{"a", 5, 3}, {"a", 6, 3}, {"b", 5, 3}, {"a", 5, 4}, {"a", 5, 3}}
	for name, gate := range map[string]string{
		"threshold":   `provider: p, promql: {query: q, match: {team: workload.namespace}, threshold: {below: 1}}`,
		"headroom":    `provider: p, promql: {query: q, match: {team: workload.namespace}, headroom: {demand: workload.pods, settle: 1m}}`,
		"tenantQuota": `tenantQuota: {limits: {nvidia.com/gpu: 4}}`,
		"budget":      `budget: {limits: {nvidia.com/gpu: 10}, per: Day, assume: 1h}`,
		"schedule":    `schedule: {timeZone: UTC, closed: [{from: "2027-01-05T10:00", to: "2027-01-05T11:00"}], mustFinish: {assume: 1h}}`,
		"when":        `when: "workload.pods == 5", provider: p, promql: {query: q, threshold: {below: 1}}`,
		"a failure":   `tenantQuota: {tenant: "workload.labels[workload.namespace]", limits: {nvidia.com/gpu: 4}}`,
	} {
		t.Run(name, func(t *testing.T) {
			lastMessage := func(jobs ...job) string {
				w := onePolicy(t, "{name: gate, hold: Forever, "+gate+"}", "queueing: BestEffortFIFO")
				w.readSeries(func(*policy.Gate) model.Vector {
					return model.Vector{{Metric: model.Metric{"team": "a"}, Value: 2}, {Metric: model.Metric{"team": "b"}, Value: 3}}
				})
				for i, j := range jobs {
					w.submit(j.namespace, fmt.Sprint(i), j.pods, "check")
					w.update(fmt.Sprint(i), func(wl *kueue.Workload) { wl.Spec.MaximumExecutionTimeSeconds = new(j.hours * 3600) })
				}
				w.settle()
				if running(w.get("0")) && jobs[0].pods == 5 {
					t.Fatal("the gate holds nothing")
				}
				return w.entry(fmt.Sprint(len(jobs) - 1)).Message
			}
			for i, j := range jobs {
				if alone, behindOthers := lastMessage(j), lastMessage(jobs[:i+1]...); alone != behindOthers {
					t.Errorf("%+v is told %q, and alone %q", j, behindOthers, alone)
				}
			}
		})
	}
}

func TestAJobIsJudgedAfreshOnceAnotherHasTakenRoom(t *testing.T) {
	w := onePolicy(t, `{name: team, hold: Forever, tenantQuota: {limits: {nvidia.com/gpu: 4}}}`, "queueing: BestEffortFIFO")
	for i, pods := range []int32{2, 3, 1, 3} {
		w.submit("a", fmt.Sprint(i), pods, "check")
	}
	w.settle()
	w.wantMessage("1", "uses 2 of 4")
	w.wantMessage("3", "uses 3 of 4")
}

func TestAPassOrADeadlineIsForItsOwnJobAmongLikeOnes(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: Forever}, deadline: {after: 10m, then: Admit}")
	w.read(91)
	w.submit("a", "old", 1, "check")
	w.settle()
	w.after(9 * time.Minute)
	for _, name := range []string{"first", "passed"} {
		w.submit("a", name, 1, "check")
	}
	w.update("first", func(wl *kueue.Workload) {
		wl.Spec.PriorityClassRef = kueue.NewWorkloadPriorityClassRef("high")
	})
	w.overrides = gatetest.Parse[[]v1alpha1.GateOverride](t, "[{spec: {state: Open, gates: ['*'], job: {namespace: a, kind: Workload, name: passed, uid: passed}}}]")
	w.configure()
	w.settle()
	w.wantRunning("passed")
	w.after(2 * time.Minute)
	w.wantRunning("old", "passed")
}
