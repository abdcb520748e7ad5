package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func load(t *testing.T, content string) *Bundle {
	t.Helper()
	documents, problems := Read([]string{"-"}, strings.NewReader(content))
	if problems != nil {
		t.Fatal(problems)
	}
	return Load(t.Context(), documents)
}

func TestAValueOfTheWrongTypeIsRefusedOnceInPlainWords(t *testing.T) {
	policy := func(spec string) string {
		return "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: p}, spec: {" + spec + "}}"
	}
	gate := func(fields string) string { return policy("gates: [{name: g, " + fields + "}]") }
	const quota = "tenantQuota: {limits: {cpu: 1}}"
	beside := func(fields string) string { return policy("gates: [{name: g, " + quota + "}], " + fields) }
	promQL := func(fields string) string { return gate("provider: p, promql: {query: up, " + fields + "}") }
	job := func(spec string) string {
		return "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: " + spec + "}"
	}
	for _, c := range []struct{ content, field, words string }{
		{gate("tenantQuota: {limits: {nvidia.com/gpu: 8x}}"), "spec.gates[0].tenantQuota.limits.nvidia.com/gpu", wantAmount},
		{gate("tenantQuota: {limits: {cpu: 0.5}}"), "spec.gates[0].tenantQuota.limits.cpu", wantAmount + "; put a fraction in quotes"},
		{gate("budget: {per: Week, limits: {nvidia.com/gpu: 2000h}}"), "spec.gates[0].budget.limits.nvidia.com/gpu", wantHours},
		{gate("budget: {per: Week, limits: {cpu: 1}, overrides: [{tenant: a, limits: {cpu: 9h}}]}"), "spec.gates[0].budget.overrides[0].limits.cpu", wantHours},
		{gate("budget: {per: Week, limits: {cpu: 1}, assume: 24}"), "spec.gates[0].budget.assume", "must be a duration such as 90s, 1h30m or 1d"},
		{gate("schedule: {open: [{from: 6, to: '08:00'}]}"), "spec.gates[0].schedule.open[0].from", "must be a time of day such as 06:00 or 22:30"},
		{gate(quota + ", when: true"), "spec.gates[0].when", wantText},
		{promQL("threshold: {below: 85%}"), "spec.gates[0].promql.threshold.below", wantNumber},
		{promQL("threshold: {below: 1}, match: [a]"), "spec.gates[0].promql.match", wantMap},
		{promQL("headroom: {demand: 0.5, settle: 1m}"), "spec.gates[0].promql.headroom.demand",
			"must be a whole number or a CEL expression; put a fraction in quotes"},
		{gate("provider: p, http: {path: v1, open: 'true'}"), "spec.gates[0].http.path", "must begin with one /, and have no space or #"},
		{policy("gates: g"), "spec.gates", wantList},
		{beside("steer: 'yes'"), "spec.steer", wantTruth},
		{beside("rampUp: {workloads: 1.5, per: 1m}"), "spec.rampUp.workloads", wantWhole},
		{beside("override: {state: Closed, until: tomorrow}"), "spec.override.until", wantTime},
		{strings.Replace(beside(""), "name: p", "name: 7", 1), "metadata: name", wantText},
		{job("{parallelism: '2'}"), "spec.parallelism", wantWhole},
		{job("{template: {metadata: {labels: {a: 3}}}}"), "spec.template.metadata.labels", wantText},
		{job("{template: {spec: {containers: [{name: c, resources: {limits: {cpu: 1, nvidia.com/gpu: 8x}}}]}}}"),
			"spec.template.spec.containers[0].resources.limits.nvidia.com/gpu", wantAmount},
		{"{apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, default: {memory: 4GB}}]}}", "spec.limits[0].default.memory", wantAmount},
	} {
		var have []string
		for _, problem := range load(t, c.content).Problems {
			have = append(have, problem.Message)
		}
		if diff := cmp.Diff([]string{c.field + ": " + c.words}, have); diff != "" {
			t.Errorf("%s:\n%s", c.content, diff)
		}
	}
}
