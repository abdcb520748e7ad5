package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

func (w *world) policyReport() judge.PolicyReport { return w.engine.Round().Report()["check"] }

func TestJobsThatAreQueuedBehindAGateWaitAndAreToldOnce(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: Forever}")
	w.queue(1, 0, "check")
	w.read(91)
	for i := range 12 {
		w.submitJob(fmt.Sprint("job", i), 1)
	}
	if report := w.policyReport(); report.Waiting != 12 || report.Queued != 11 || report.ByGate["heat"][gpu] != 12 {
		t.Errorf("%+v", report.Tally)
	}
	if early, due, late := w.pass(time.Minute), w.pass(2*time.Minute), w.pass(time.Minute); early != 0 || due != 11 || late != 0 {
		t.Errorf("there were %d, %d and %d writes", early, due, late)
	}
	told := func(wl *kueue.Workload) bool { return new(workload.FactsOf(wl)).Wait().OnlyQueued }
	w.wantCount("told", told, 11)
	if decision := workload.FactsOf(w.get("job5")).Decision; decision.Holds[0].Gate != "heat" || !decision.HeldSince.IsZero() {
		t.Errorf("the Decision is %+v", decision)
	}
	w.read(60)
	w.pass(5 * time.Second)
	w.wantCount("told", told, 0)
}

func TestASteeredJobsDecisionNamesTheGate(t *testing.T) {
	const gate = `{name: heat, provider: p, promql: {query: heat, match: {flavor: workload.flavors}, threshold: {below: 85}}}`
	w := onePolicy(t, gate, "steer: true")
	w.queue(1, 1, "check")
	w.heat(60, 60)
	w.submitJob("one", 1)
	w.submitJob("two", 1)
	w.submitJob("steered", 1)
	w.heat(model.SampleValue(91), 60)
	w.pass(10 * time.Second)
	if decision := workload.FactsOf(w.get("steered")).Decision; decision == nil || len(decision.Holds) != 1 || decision.Holds[0].Gate != "heat" {
		t.Errorf("the Decision is %+v", decision)
	}
}

func TestAGateThatCannotJudgeAJobIsNotReportedOpen(t *testing.T) {
	w := onePolicy(t, `{name: team, tenantQuota: {tenant: "workload.namespaceLabels['team']", limits: {pods: 9}}}`, "")
	w.queue(4, 0, "check")
	w.submitJob("job", 1)
	if gate := w.policyReport().Gates[0]; gate.State != providers.Unknown || !strings.Contains(gate.Message, "in namespace a, tenant failed") {
		t.Errorf("%s: %s", gate.State, gate.Message)
	}
}

func TestShadowCountsAJobUntilEnforceWouldHaveLetItPass(t *testing.T) {
	w := onePolicy(t, coolGate, "mode: Shadow")
	w.queue(4, 0, "check")
	w.read(91)
	w.submitJob("job", 3)
	for _, step := range []struct{ heat, gpus float64 }{{91, 3}, {60, 0}, {91, 0}} {
		w.read(step.heat)
		w.pass(time.Second)
		if held := w.policyReport().ShadowHeld[judge.ShadowHold{Gate: "heat", State: providers.Closed}][gpu]; held != step.gpus {
			t.Errorf("at %v, %v GPUs count", step.heat, held)
		}
	}
}
