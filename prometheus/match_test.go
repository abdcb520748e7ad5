package prometheus

import (
	"slices"
	"testing"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/webclient"
)

func TestMatchIgnoresLetterCaseOnlyOnAzureMonitor(t *testing.T) {
	const gate = `{provider: p, promql: {query: up, match: {modelName: "'H100'"}, threshold: {below: 1}}}`
	for url, want := range map[v1alpha1.URL]bool{
		"https://gpus.westeurope.prometheus.monitor.azure.com": true,
		"https://prometheus.example.com":                       false,
	} {
		web, err := webclient.New(v1alpha1.Endpoint{URL: url}, nil)
		if err != nil {
			t.Fatal(err)
		}
		match := gatetest.Build(t, Type(), web, gate).(*threshold).match
		keys, err := match.keysFor(gatetest.Workload("a", 1))
		found := slices.Contains(keys, match.keyOf(model.Metric{"modelname": "h100"}))
		if err != nil || found != want {
			t.Errorf("%s: found is %t, with %v", url, found, err)
		}
	}
}
