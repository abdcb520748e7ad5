package cli

import (
	"strings"
	"testing"
)

func TestCheckJudgesABudgetAsTheControllerDoes(t *testing.T) {
	const spent = `{apiVersion: sluice.dev/v1alpha1, kind: GateBudget, metadata: {name: old.hours},
  spec: {format: 1, policy: old, gate: hours, per: Week, timeZone: UTC},
  status: {periodEnd: "2027-01-11T00:00:00Z", countedUntil: "2027-01-05T07:00:00Z", tenants: [{name: default, resources: {nvidia.com/gpu: {spent: 99.5}}}]}}
---
`
	const topUp = `{apiVersion: sluice.dev/v1alpha1, kind: GateOverride, metadata: {name: more}, spec: {state: TopUp, policy: teams,
  topUp: {gate: hours, limit: nvidia.com/gpu, tenant: default, hours: 1}, until: "2027-01-11T00:00:00Z", reason: paper, by: on-call}}
---
`
	const eighths = `{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration,
  resources: {transformations: [{input: nvidia.com/mig-1g.10gb, strategy: Replace, outputs: {nvidia.com/gpu: "0.125"}}]}}`
	slices := strings.ReplaceAll(job("", "1"), "nvidia.com/gpu", "nvidia.com/mig-1g.10gb")
	teams := func(fields string) string {
		return "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: teams}," +
			" spec: {gates: [{name: hours, budget: {" + fields + " limits: {nvidia.com/gpu: 100}, per: Week}}]}}\n---\n"
	}
	for name, c := range map[string]struct {
		input  string
		status int
		words  string
	}{
		"no run time":                       {teams("") + job("", "1"), 1, "give it the label kueue.x-k8s.io/max-exec-time-seconds"},
		"no run time, and no GPU":           {teams("") + job("", "0"), 0, "Skipped"},
		"a run time is assumed":             {teams("assume: 4h,") + job("", "1"), 0, "needs 4 hours"},
		"no record":                         {teams("") + runningFor("3600"), 0, "Add GateBudget teams.hours to the files"},
		"an orphaned record":                {teams("") + spent + runningFor("3600"), 2, "set budget.record to old.hours"},
		"the record is named":               {teams("record: old.hours,") + spent + runningFor("3600"), 1, "has 0.5 of 100 left"},
		"a top-up":                          {teams("record: old.hours,") + spent + topUp + runningFor("3600"), 0, "needs 1 hours"},
		"a top-up of no limit":              {teams("") + strings.Replace(topUp, "nvidia.com/gpu", "gpu", 1) + runningFor("3600"), 0, `has no limit "gpu"`},
		"a MIG slice is named":              {teams("assume: 4h,") + slices, 0, "uses nvidia.com/mig-1g.10gb, which teams/hours does not count"},
		"each pod's fraction is rounded up": {teams("assume: 4h,") + slices + "\n---\n" + eighths, 0, "needs 4 hours"},
		"a record with a bad name":          {teams("record: old/hours,"), 3, "budget.record"},
	} {
		output, status := enter(t, "sluice check -f - "+noon, c.input)
		if status != c.status || !strings.Contains(output, c.words) {
			t.Errorf("%s: want %d with %q, have %d with\n%s", name, c.status, c.words, status, output)
		}
	}
}
