package workload_test

import (
	"fmt"
	"testing"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/workload"
)

func TestOnlyAnEvictionThatKueueNeverFinishesStrandsAWorkload(t *testing.T) {
	const (
		isCopy     = `labels: {kueue.x-k8s.io/multikueue-origin: manager}`
		reserved   = `{type: QuotaReserved, status: "True"}, `
		admitted   = `{type: Admitted, status: "True"}, `
		stopped    = `{type: Admitted, status: "False", lastTransitionTime: "2027-01-05T09:00:00Z"}, `
		retried    = `{type: Evicted, status: "True", reason: AdmissionCheck}, `
		preempted  = `{type: Evicted, status: "True", reason: Preempted}, `
		keptOut    = `{type: Requeued, status: "False", reason: Preempted}, `
		requeued   = `{type: Requeued, status: "True", reason: Preempted}, `
		backingOff = `{type: Requeued, status: "False", reason: AdmissionCheck}, `
	)
	for name, c := range map[string]struct {
		metadata, spec, status, conditions string
		want                               bool
	}{
		"a copy after a Retry":     {metadata: isCopy, conditions: reserved + retried, want: true},
		"a preempted copy":         {metadata: isCopy, conditions: reserved + preempted, want: true},
		"a held copy":              {metadata: isCopy, conditions: reserved},
		"a copy that runs":         {metadata: isCopy, conditions: reserved + admitted + preempted},
		"a copy with a job":        {metadata: isCopy + ", ownerReferences: [{kind: Job}]", conditions: reserved + retried},
		"a deactivated copy":       {metadata: isCopy, spec: "active: false", conditions: reserved + retried},
		"a copy that backs off":    {metadata: isCopy, conditions: retried + backingOff},
		"no copy":                  {conditions: reserved + retried},
		"a Pod that never started": {conditions: stopped + preempted + keptOut, want: true},
		"a Pod that ran":           {status: "accumulatedPastExecutionTimeSeconds: 0,", conditions: stopped + preempted + keptOut},
		"a preempted Job":          {conditions: preempted + requeued},
	} {
		manifest := fmt.Sprintf("{metadata: {%s}, spec: {%s}, status: {%s conditions: [%s]}}", c.metadata, c.spec, c.status, c.conditions)
		wl := gatetest.Parse[kueue.Workload](t, manifest)
		if have := workload.FactsOf(&wl).Stranded; have != c.want {
			t.Errorf("%s: stranded is %t", name, have)
		}
	}
}
