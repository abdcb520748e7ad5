package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func TestRampUpLetsFiveStartInAWindowAlsoAcrossARestart(t *testing.T) {
	s := newScenario(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"rampUp: {workloads: 5, per: 1h}\nbackoff: {hold: Forever}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submitMany(20, nil)
	s.eventually(s.count(s.held("temperature"), 20))
	s.heat(60)
	s.eventually(s.count(admitted, 5))
	s.eventually(s.count(s.held("rampUp: at most 5 Workloads start in any 1h"), 15))
	s.finishJob(s.matching(admitted)[0])
	s.restartSluice(sluice.Kill)
	// The rest needs no restart, and can share the machine.
	t.Parallel()
	s.policy("NAME", thermostat("")+"rampUp: {workloads: 7, per: 1h}\nbackoff: {hold: 0s}")
	s.eventually(s.count(s.held("at most 7"), 13))
	s.eventually(s.count(admitted, 7))
	s.policy("NAME", thermostat("")+"rampUp: {workloads: 7, per: 2s}\nbackoff: {hold: 0s}")
	s.eventually(s.count(admitted, 20))
	for _, wl := range history.In(s.name) {
		if wl.Check(s.name).State == kueue.CheckStateRetry {
			t.Fatal(described(wl, unless(false, "was sent to Retry though it waits only on rampUp")))
		}
	}
}

func TestADeadlineCountsAcrossRetriesAndPassesOnlyThresholds(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.free(1)
	s.policy("NAME", bothGates+"backoff: {hold: 0s, initial: 1s, max: 1s}\ndeadline: {after: 5s, then: Admit}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submit("first")
	s.await("first", s.says("NAME", kueue.CheckStateReady, "temperature: passed by the deadline of 5s"))
	s.await("first", admitted)
	if len(s.delays("first")) == 0 {
		t.Error("the deadline passed it before its first Retry")
	}
	s.submit("second")
	s.await("second", func(wl testbed.Version) error {
		message := wl.Check(s.name).Message
		return unless(strings.HasPrefix(message, "licences: needs 1, 0 free"), "is not held by the pool alone")
	})
	s.must(s.count(admitted, 1)())
}

const bothGates = `gates:
- {name: temperature, provider: NAME, ttl: 1s, promql: {query: 'max(temp{test="NAME"})', threshold: {below: 85}}}
- {name: licences, provider: NAME, ttl: 1s, promql: {query: 'sum(free{test="NAME"})', headroom: {demand: 1, settle: 1h}}}
`

func TestADeadlineRejectsOnlyOnAClosedGateAndTheJobCanBeBroughtBack(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", thermostat("")+"deadline: {after: 1s, then: Reject}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submit("train")
	s.await("train", s.held("the query gives no data"))
	s.remains("train", 3*time.Second, s.held())
	s.heat(91)
	s.awaitEvent("train", "Rejected", "temperature: 91", "deadline of 1s")
	wl := s.await("train", func(wl testbed.Version) error {
		return unless(!*wl.Spec.Active && !wl.Is(kueue.WorkloadQuotaReserved), "is not deactivated")
	})

	s.heat(60)
	s.gateIs(v1alpha1.GateOpen)
	kubectl := func(args ...string) {
		if output, err := bed.Kubectl(t.Context(), "", append([]string{"patch", "workload", wl.Name, "-n", s.name}, args...)...); err != nil {
			t.Fatal(output)
		}
	}
	// The two commands of docs/troubleshooting.md.
	kubectl("--type=merge", "-p", `{"spec":{"active":true}}`)
	s.remains("train", 2*time.Second, func(wl testbed.Version) error { return unless(admitted(wl) != nil, "came back by spec.active alone") })
	if output, err := bed.Kubectl(t.Context(), fmt.Sprintf(`
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: %s, namespace: %s}
status:
  conditions:
  - {type: Requeued, status: "True", reason: Reactivated, message: "", lastTransitionTime: "%s"}
`, wl.Name, s.name, time.Now().UTC().Format(time.RFC3339)), "apply", "--server-side", "--force-conflicts", "--subresource=status", "-f", "-"); err != nil {
		t.Fatal(output)
	}
	s.await("train", admitted)
}

func TestOverrides(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.free(1)
	until := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	s.policy("NAME", thermostat("when: 'false',")+`override: {state: Closed, reason: "100% repair", until: "`+until+`"}`+"\ndeadline: {after: 1s, then: Reject}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submitMany(3, nil)
	s.eventually(s.count(s.held("override: closed by an operator until "+until, "100 percent repair"), 3))
	s.consistently(2*time.Second, s.count(s.held("override"), 3))

	s.policy("NAME", bothGates+"override: {state: Open}")
	s.eventually(s.count(admitted, 1))
	s.eventually(s.count(s.held("licences: needs 1, 0 free"), 2))
	s.policy("NAME", bothGates+"override: {state: Open, gates: [temperature, licences]}\nrampUp: {workloads: 2, per: 1h}")
	s.eventually(s.count(admitted, 2))
	s.eventually(s.count(s.held("rampUp"), 1))
	s.gateIs(v1alpha1.GateClosed)

	s.heat(60)
	s.free(2)
	s.policy("NAME", bothGates+`override: {state: Closed, until: "`+time.Now().Add(3*time.Second).UTC().Format(time.RFC3339)+`"}`)
	s.eventually(s.count(s.held("2 measured, less 2 just granted"), 1))
}

func TestShadowAdmitsAtOnceAndRecordsWhatEnforceWouldHaveDone(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"mode: Shadow")
	s.queue(testbed.Queue{GPUs: 100})
	s.gateIs(v1alpha1.GateClosed)
	s.submit("first")
	s.await("first", admitted)
	s.awaitEvent("first", "ShadowHold", "Enforce would have held it for temperature: 91")
	s.awaitMetric(`sluice_shadow_holds_total{gate="temperature",policy="NAME",state="Closed"} 1`)

	s.must(bed.Client.Delete(t.Context(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
	s.policy("NAME", thermostat("when: 'not CEL',")+"mode: Shadow")
	s.eventually(s.checkIs(metav1.ConditionTrue, "though it is invalid"))
	s.submit("second")
	s.await("second", admitted)
}
