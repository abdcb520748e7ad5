package prometheus_test

import (
	"strings"
	"testing"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
)

func TestOwnersSeeOnlyTheMatchedLabelsAndStatusShowsAll(t *testing.T) {
	const cool, room = "threshold: {below: 85}", "headroom: {demand: 1, settle: 1m}"
	for _, c := range []struct{ spec, value string }{
		{cool, "60"}, {cool, "90"}, {cool, "NaN"}, {cool, "+Inf"},
		{room, "5"}, {room, "0"}, {room, "NaN"},
		{"plausible: {below: 150}, " + cool, "999"},
		{"mustChangeWithin: 1s, " + cool, "60"},
	} {
		for match, want := range map[string]string{"": "", "match: {namespace: workload.namespace}, ": `{namespace="a"}`} {
			f := newFixture(t, match+c.spec)
			for range 2 {
				f.read(vector("namespace=a,hpc_job=rival,instance=host " + c.value))
			}
			message := f.judge(gatetest.Workload("a", 1)).Message.String()
			if !strings.Contains(message, want) || strings.Count(message, "=") != strings.Count(want, "=") {
				t.Errorf("%s%s: the owner sees %q", match, c.spec, message)
			}
			status := f.gate.(providers.Describer).Describe(f.reading, f.ledger.Against(f.now)).Message
			if !strings.Contains(status, `{hpc_job="rival", instance="host", namespace="a"}`) {
				t.Errorf("%s%s: status shows %q", match, c.spec, status)
			}
		}
	}
}
