package policy_test

import (
	"strings"
	"testing"

	"sluice.dev/sluice/internal/policy"
)

func TestAResourceThatNoQueueCoversIsFoundWhereverItIsNamed(t *testing.T) {
	const (
		gpus    = `workload.requests['nvidia.com/gpus']`
		offered = `: no ClusterQueue covers "nvidia.com/gpus"; the nearest that one does is "nvidia.com/gpu"`
		promQL  = "provider: metrics, promql: {query: q, "
	)
	for name, c := range map[string]struct {
		gate, words string
		blinds      bool
	}{
		"in the only limit":      {"tenantQuota: {limits: {nvidia.com/gpus: 1}}", "spec.gates[1].tenantQuota.limits" + offered, true},
		"beside a good limit":    {"tenantQuota: {limits: {nvidia.com/gpus: 1, cpu: 1}}", offered, false},
		"beside a limit on pods": {"tenantQuota: {limits: {nvidia.com/gpus: 1, pods: 1}}", offered, false},
		"in one tenant's limit": {
			"tenantQuota: {limits: {cpu: 1}, overrides: [{tenant: a, limits: {nvidia.com/gpus: 1}}]}",
			"tenantQuota.overrides[0].limits" + offered, false,
		},
		"in all but one tenant's": {
			"tenantQuota: {limits: {nvidia.com/gpus: 1}, overrides: [{tenant: a, limits: {nvidia.com/gpu: 1}}]}",
			"tenantQuota.limits" + offered, true,
		},
		"in a budget":         {"budget: {limits: {nvidia.com/gpus: 1}, per: Day, assume: 1h}", "budget.limits" + offered, true},
		"in when":             {`when: "` + gpus + ` > 0", tenantQuota: {limits: {cpu: 1}}`, "spec.gates[1].when" + offered, true},
		"in a demand":         {promQL + `headroom: {demand: "` + gpus + `", settle: 1m}}`, "promql.headroom.demand" + offered, true},
		"in part of a demand": {promQL + `headroom: {demand: "workload.requests.cpu + ` + gpus + `", settle: 1m}}`, offered, false},
		"in an http gate":     {`provider: web, http: {open: "` + gpus + ` < response.free"}`, "http.open" + offered, true},
		"in match": {
			promQL + `threshold: {below: 1}, match: {flavor: "workload.flavorsByResource['nvidia.com/gpus']"}}`,
			"promql.match.flavor" + offered, true,
		},
		"without its domain": {"tenantQuota: {limits: {GPU: 1}}", `does is "nvidia.com/gpu"`, true},
	} {
		t.Run(name, func(t *testing.T) {
			compiler := newCompiler()
			compiler.Covered = []string{"cpu", "memory", "nvidia.com/gpu"}
			p := compileSet(t, compiler, policyWith(t, gates(team, "{name: g, "+c.gate+"}")), twoProviders, policy.Set{}).Policies["p"]
			if len(p.Misspellings) != 1 || !strings.HasSuffix(p.Misspellings[0].Error(), c.words) {
				t.Fatalf("want %q, have %v %s", c.words, p.Misspellings, p.Fault())
			}
			if blinds := p.Blinding(p.Gates[1]) != nil; blinds != c.blinds || p.Blinding(p.Gates[0]) != nil {
				t.Errorf("blinds is %t, and for the other gate %v", blinds, p.Blinding(p.Gates[0]))
			}
		})
	}
}

func TestNoResourceIsMisspeltBeforeThereIsAQueue(t *testing.T) {
	if p := compile(t, gates(team)); len(p.Misspellings) > 0 || len(p.Gates) != 1 {
		t.Error(p.Misspellings, p.Faults)
	}
}
