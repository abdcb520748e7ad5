package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func TestASlowExpressionMakesItsGateUnknownAndStallsNoOtherPolicy(t *testing.T) {
	slow, s := newScenario(t), newScenario(t)
	slow.backend.misbehave(func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = fmt.Fprintf(w, `{"exempt": [%s"last"]}`, strings.Repeat(`"another", `, 20_000))
		return true
	})
	slow.apply(providerManifest(`{http: {url: "` + slow.backend.URL + `"}}`))
	slow.policy("NAME", `gates: [{name: freeze, provider: NAME, http: {open: "response.exempt.exists(e, e == workload.namespace)"}}]`)
	slow.queue(testbed.Queue{GPUs: 1000})
	// Its Workloads would go on taking time from the tests that follow.
	defer slow.inactiveQueue(testbed.Queue{GPUs: 1000, Spec: "stopPolicy: Hold"})
	s.heat(60)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1})

	slow.submitMany(100, nil)
	slow.eventually(slow.count(slow.held("freeze: unknown", "too long"), 100))
	slow.gateIs(v1alpha1.GateUnknown, "too long")
	s.submit("train")
	s.await("train", admitted)
}

func TestAnExpressionThatDoublesItselfAgainAndAgainIsInvalid(t *testing.T) {
	s := parallel(t)
	when := "size([1]" + strings.Repeat(".map(x, {x: x})", 24) + ") > 0"
	manifest := s.named(policyManifest("NAME", "mode: Shadow\ngates: [{name: g, when: '"+when+"', tenantQuota: {limits: {cpu: 1}}}]"))
	s.apply(manifest)
	s.eventually(s.policyIs("NAME", metav1.ConditionFalse, "spec.gates[0].when", "too complex"))
	if output, status := s.check(manifest, "--offline"); status != 3 || !strings.Contains(output, "too complex") {
		t.Errorf("check exits %d with %s", status, output)
	}
}
