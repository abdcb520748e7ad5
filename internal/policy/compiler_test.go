package policy_test

import (
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/prometheus"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/budget"
	"sluice.dev/sluice/providers/http"
	"sluice.dev/sluice/providers/tenantquota"
)

// Nothing is read in these tests, so nothing listens at the providers' addresses.
const (
	twoProviders = `[{metadata: {name: metrics}, spec: {prometheus: {url: "http://127.0.0.1:1"}}},
		{metadata: {name: web}, spec: {http: {url: "http://127.0.0.1:1"}}}]`
	heat   = "{name: heat, provider: metrics, promql: {query: temp, threshold: {below: 85}}}"
	freeze = "{name: freeze, provider: web, http: {open: 'true'}}"
	team   = "{name: team, tenantQuota: {limits: {cpu: 4}}}"
	typo   = "{name: typo, when: workload.pod > 1, tenantQuota: {limits: {cpu: 4}}}"
)

func newCompiler() *policy.Compiler {
	return &policy.Compiler{Secrets: gatetest.Secrets(nil), Registry: providers.Registry{
		Backends: []providers.Backend{prometheus.Backend(), http.Backend()},
		Builtin:  []providers.Type{prometheus.Type(), http.Type(), tenantquota.Type(), budget.Type()},
	}}
}

// policyWith is the policy p, with the given fields in its spec.
func policyWith(t *testing.T, fields string) v1alpha1.GatePolicy {
	return gatetest.Parse[v1alpha1.GatePolicy](t, "{metadata: {name: p, uid: u, generation: 1}, spec: {"+fields+"}}")
}

func compileSet(t *testing.T, c *policy.Compiler, object v1alpha1.GatePolicy, gateProviders string, previous policy.Set) policy.Set {
	return c.Compile([]v1alpha1.GatePolicy{object}, gatetest.Parse[[]v1alpha1.GateProvider](t, gateProviders), previous)
}

func compile(t *testing.T, fields string) *policy.Policy {
	return compileSet(t, newCompiler(), policyWith(t, fields), twoProviders, policy.Set{}).Policies["p"]
}

func gates(list ...string) string { return "gates: [" + strings.Join(list, ", ") + "], " }

func namesOf(gates []*policy.Gate) string {
	var names []string
	for _, gate := range gates {
		names = append(names, gate.Name)
	}
	return strings.Join(names, " ")
}

func TestEachFaultNamesItsField(t *testing.T) {
	for name, c := range map[string]struct{ spec, fault string }{
		"there are no gates":        {"", "spec: has no gates"},
		"an expression has a typo":  {gates(team, typo), "spec.gates[1].when: line 1"},
		"a provider is missing":     {gates(strings.Replace(heat, "metrics", "gone", 1)), `spec.gates[0].provider: GateProvider "gone" does not`},
		"a provider is of no use":   {gates(strings.Replace(heat, "metrics", "web", 1)), "is of type http, and this gate needs prometheus"},
		"a plugin is not built in":  {gates("{name: g, plugin: {name: tide}}"), "spec.gates[0].plugin.name:"},
		"a gate refuses its spec":   {gates(strings.Replace(team, "cpu", "requests.cpu", 1)), "spec.gates[0].tenantQuota.limits:"},
		"the delays are reversed":   {gates(team) + "backoff: {initial: 1h, max: 1m}", "spec.backoff.max: must be no less than initial"},
		"a deadline names a quota":  {gates(team) + "deadline: {after: 1h, then: Admit, gates: [team]}", "spec.deadline.gates[0]:"},
		"two faults are both given": {gates(typo) + "backoff: {initial: 1ms}", "must be at least 1s; spec.gates[0].when:"},
	} {
		t.Run(name, func(t *testing.T) {
			if fault := compile(t, c.spec).Fault(); !strings.Contains(fault, c.fault) {
				t.Errorf("want %q, have %q", c.fault, fault)
			}
		})
	}
}

func TestADefaultDelayGivesWayToTheOneThatIsSet(t *testing.T) {
	for backoff, want := range map[string][2]time.Duration{
		"{}":            {30 * time.Second, 10 * time.Minute},
		"{max: 5s}":     {5 * time.Second, 5 * time.Second},
		"{initial: 1h}": {time.Hour, time.Hour},
	} {
		p := compile(t, gates(team)+"backoff: "+backoff)
		if have := [2]time.Duration{p.Initial, p.Max}; have != want || p.Fault() != "" {
			t.Errorf("%s: want %v, have %v %s", backoff, want, have, p.Fault())
		}
	}
}

func TestAGatesOwnHoldComesBeforeItsTypesAndThePolicys(t *testing.T) {
	for gate, want := range map[string]time.Duration{
		heat: time.Hour,
		team: 0,
		strings.Replace(team, "team,", "team, hold: 5s,", 1):      5 * time.Second,
		strings.Replace(heat, "heat,", "heat, hold: Forever,", 1): policy.Forever,
	} {
		p := compile(t, gates(gate)+"backoff: {hold: 1h}")
		if have := p.HoldOf(p.Gates[0]); have != want || p.Parks(p.Gates[0]) != (want != policy.Forever) {
			t.Errorf("%s: want %s, have %s, parks %t", gate, want, have, p.Parks(p.Gates[0]))
		}
	}
}

func TestAGateIsKeptUntilItOrItsProviderIsEdited(t *testing.T) {
	for name, c := range map[string]struct {
		spec, providers string
		kept            bool
	}{
		"another gate is added":  {gates(heat, team), twoProviders, true},
		"a setting is edited":    {gates(heat) + "mode: Shadow", twoProviders, true},
		"the gate is edited":     {gates(strings.Replace(heat, "85", "80", 1)), twoProviders, false},
		"its provider is edited": {gates(heat), strings.Replace(twoProviders, ":1", ":2", 1), false},
		"an edit is invalid":     {gates(typo), twoProviders, true},
	} {
		t.Run(name, func(t *testing.T) {
			compiler := newCompiler()
			before := compileSet(t, compiler, policyWith(t, gates(heat)), twoProviders, policy.Set{})
			after := compileSet(t, compiler, policyWith(t, c.spec), c.providers, before)
			if kept := after.Policies["p"].Gates[0] == before.Policies["p"].Gates[0]; kept != c.kept {
				t.Errorf("kept is %t", kept)
			}
		})
	}
}
