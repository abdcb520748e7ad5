package workload_test

import (
	"encoding/json"
	"testing"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/workload"
)

func TestAJobsSizeIsWrittenAsAPassCanStoreIt(t *testing.T) {
	twoPods := func(requests string) string {
		return "{count: 2, template: {spec: {containers: [{resources: {requests: {" + requests + "}}}]}}}"
	}
	for name, c := range map[string]struct{ workload, want string }{
		"pod sets add up": {
			"spec: {podSets: [" + twoPods("cpu: 170m") + ", " + twoPods("cpu: 1, memory: 1.5Gi") + "]}",
			`{"pods":4,"requests":{"cpu":"2340m","memory":"3Gi"}}`,
		},
		"a vast amount is capped": {"spec: {podSets: [" + twoPods("cpu: 9E") + "]}", `{"pods":2,"requests":{"cpu":"100T"}}`},
		"the run time is what earlier runs have left": {
			"{spec: {maximumExecutionTimeSeconds: 600, podSets: [" + twoPods("") + "]}, status: {accumulatedPastExecutionTimeSeconds: 100}}",
			`{"pods":2,"maxRunSeconds":500}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			wl := gatetest.Parse[kueue.Workload](t, c.workload)
			if got, err := json.Marshal(workload.DigestOf(&wl).JobSize()); err != nil || string(got) != c.want {
				t.Errorf("want %s, have %s, %v", c.want, got, err)
			}
		})
	}
}
