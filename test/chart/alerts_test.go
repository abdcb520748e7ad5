package chart

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type prometheusRule struct {
	Spec struct {
		Groups []struct {
			Rules []struct {
				Alert  string            `json:"alert"`
				Expr   string            `json:"expr"`
				Labels map[string]string `json:"labels"`
			} `json:"rules"`
		} `json:"groups"`
	} `json:"spec"`
}

func TestAlertsFireAndKeepQuiet(t *testing.T) {
	t.Parallel()
	rule, dir := render(t, "prometheusRule: {enabled: true}")["PrometheusRule/sluice"], t.TempDir()
	rules, err := json.Marshal(rule.Object["spec"])
	must(t, err)
	cases, err := os.ReadFile("testdata/alert-cases.yaml")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), rules, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "cases.yaml"), cases, 0o600))
	if output, err := exec.CommandContext(t.Context(), filepath.Join(bed.Root, ".cache", "bin", "promtool"), "test", "rules", filepath.Join(dir, "cases.yaml")).CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, output)
	}
	runbooks, err := os.ReadFile(filepath.Join(bed.Root, "docs", "monitoring.md"))
	must(t, err)
	for _, r := range as[prometheusRule](t, rule).Spec.Groups[0].Rules {
		if !strings.Contains(string(runbooks), "\n### "+r.Alert+"\n") || !strings.Contains(string(cases), "alertname: "+r.Alert) {
			t.Errorf("%s needs a runbook and test cases", r.Alert)
		}
	}
}
