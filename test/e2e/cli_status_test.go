package e2e

import (
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func TestStatusShowsEachGateAndWhoWaitsAsFarAsTheUserMayRead(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.set(`seats{test="NAME"}`, 12)
	s.policy("NAME", `
gates:
- {name: temperature, provider: NAME, ttl: 1s, promql: {query: 'max(temp{test="NAME"})', threshold: {below: 85}}}
- {name: licences, provider: NAME, ttl: 1s, promql: {query: 'sum(seats{test="NAME"})', headroom: {demand: 1, settle: 1m}}}
backoff: {hold: Forever}
override: {state: Open, gates: [licences], reason: "audit\e[2J"}`)
	admin := s.asAdministrator()
	admin.reads("status NAME", 0, "Policy NAME holds nothing until a ClusterQueue lists check NAME")
	s.queue(testbed.Queue{GPUs: 8, Namespaces: []string{"NAME", "NAME-b"}})
	s.submit("train")
	s.submit("secret", s.in("NAME-b", "NAME"))
	s.eventually(s.count(s.held("temperature: 91"), 2))

	admin.reads("status NAME", 0, "Policy NAME: Ready, Enforce, 2 waiting, on ClusterQueue NAME", "Override: Open (audit", "it passes licences, but not temperature",
		"temperature Closed 91 - below 85", "licences Open 12", "NAME prometheus Ready", "Held by Sluice: 2", "NAME job/train Held", "NAME-b job/secret Held")
	admin.reads("status NAME --limit 1", 0, "Held by Sluice: 2", "and 1 more")
	admin.reads("status NAME -n NAME-b --context testbed", 0, "Held by Sluice in namespace NAME-b: 1")
	admin.reads("status absent", 1, `there is no GatePolicy "absent"`)
	admin.reads("status --context absent", 1, "absent")
	admin.reads("__complete status s", 0, "NAME")

	var status struct {
		Policies []struct{ Gates []v1alpha1.GateStatus }
		Waiting  []struct{ Policies []string }
	}
	admin.decodes("status NAME", &status)
	if len(status.Policies) != 1 || *status.Policies[0].Gates[0].Value != 91 || len(status.Waiting) != 2 || status.Waiting[0].Policies[0] != s.name {
		t.Errorf("the JSON has %+v", status)
	}

	owner := s.asOwner()
	if output, err := bed.Kubectl(t.Context(), "", "--kubeconfig", owner.kubeconfig, "config", "set-context", "--current", "--namespace", s.name); err != nil {
		t.Fatal(output)
	}
	if output := owner.reads("status", 0, "Held by Sluice in namespace NAME: 1", "job/train Held", "may not read: GatePolicies"); strings.Contains(output, "secret") {
		t.Error("the owner sees another namespace's Job")
	}
	owner.reads("status -A", 1, "forbidden")
}
