package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func (s *scenario) unsuspended(job string) func() error {
	return func() error {
		started, err := bed.Started(s.Context(), s.name)
		s.must(err)
		return unless(slices.Contains(started, job), "%s is suspended", job)
	}
}

func TestAClosedGateHoldsAJobAndAnOpenOneAdmitsIt(t *testing.T) {
	s := newScenario(t)
	s.set(`temp{test="NAME",flavor="NAME"}`, 91)
	s.set(`temp{test="NAME",flavor="another"}`, 99)
	s.policy("NAME", `
gates:
- name: temperature
  provider: NAME
  ttl: 2s
  promql:
    query: max by (flavor) (temp{test="NAME"})
    match: {flavor: "workload.flavorsByResource['nvidia.com/gpu']"}
    threshold: {below: 85, hysteresis: 7}`)
	s.queue(testbed.Queue{GPUs: 8})
	s.submit("train")
	s.await("train", s.held(s.named(`temperature: 91 for {flavor="NAME"} at `), "needs below 78", "backs off after 2m"))
	s.awaitEvent("train", "Held", "temperature: 91")
	s.eventually(func() error {
		table, err := bed.Kubectl(t.Context(), "", "get", "gatepolicy", s.name)
		s.must(err)
		return unless(regexp.MustCompile(`Enforce +True +temperature Closed +1 `).MatchString(table), "kubectl prints %s", table)
	})
	if gate := s.gateIs(v1alpha1.GateClosed); *gate.Value != 99 || gate.Bound != "below 78" || gate.ReadAt == nil || gate.Waiting != 1 {
		t.Errorf("the status shows %+v", gate)
	}

	s.set(`temp{test="NAME",flavor="NAME"}`, 80)
	s.remains("train", 3*time.Second, s.held("temperature: 91"))
	if s.unsuspended("train")() == nil {
		t.Fatal("the Job started while it was held")
	}

	s.set(`temp{test="NAME",flavor="NAME"}`, 70)
	s.await("train", admitted)
	writes := slices.DeleteFunc(s.writes(time.Time{}), func(w testbed.Write) bool { return w.Response.Code != http.StatusOK })
	if len(writes) != 2 {
		t.Errorf("holding and admitting it took %d writes", len(writes))
	}
	s.eventually(s.unsuspended("train"))
}

func TestManyWaitingJobsCostOneQueryPerTTLAndNoWrites(t *testing.T) {
	s := newScenario(t)
	var namespaces []string
	spend := func(dollars float64) {
		series := map[string]float64{}
		for _, namespace := range namespaces {
			series[fmt.Sprintf(`spend{test=%q,namespace=%q}`, s.name, namespace)] = dollars
		}
		s.must(prometheus.SetAll(t.Context(), series))
	}
	for i := range 20 {
		namespaces = append(namespaces, fmt.Sprintf("%s-%d", s.name, i))
	}
	spend(600)
	gate := `{name: spend, provider: NAME, ttl: 1s, promql: {query: 'sum by (namespace) (spend{test="NAME"})', match: {namespace: workload.namespace}, threshold: {below: %d}}}`
	s.policy("NAME", "backoff: {hold: Forever}\ngates: ["+fmt.Sprintf(gate, 500)+"]")
	s.policy("NAME-b", "gates: ["+fmt.Sprintf(gate, 900)+"]")
	s.queue(testbed.Queue{GPUs: 1000, Namespaces: namespaces})
	s.submitMany(200, func(i int) []jobOption { return []jobOption{s.in(namespaces[i%20], "NAME")} })
	s.eventually(s.count(s.held("spend: 600 for {namespace="), 200))

	quiet := time.Now()
	spend(650)
	time.Sleep(time.Until(quiet.Add(5 * time.Second)))
	if queries := s.backend.queriesSince(quiet); queries < 4 || queries > 6 {
		t.Errorf("%d queries in five TTLs", queries)
	}
	s.restartSluice(func() { sluice.Stop() })
	s.gateIs(v1alpha1.GateClosed, "650")
	time.Sleep(3 * time.Second)
	if writes := s.writes(quiet); len(writes) > 0 {
		t.Errorf("%d writes while only the value moved and Sluice restarted, the first %+v", len(writes), writes[0])
	}
}

func TestNothingPollsForAPolicyThatNoCheckUses(t *testing.T) {
	s := parallel(t)
	s.heat(60)
	s.apply(policyManifest("NAME", thermostat("")))
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue, "No AdmissionCheck uses"))
	if queries := s.backend.queriesSince(time.Time{}); queries > 0 {
		t.Fatalf("%d queries before any check used the policy", queries)
	}
	s.policy("NAME", thermostat(""))
	s.gateIs(v1alpha1.GateOpen)

	s.must(bed.Client.Delete(t.Context(), &kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue, "No AdmissionCheck uses"))
	unused := time.Now()
	s.consistently(3*time.Second, func() error { return unless(s.backend.queriesSince(unused) == 0, "still polling") })
}

func TestAJobThatPassesAtOnceCostsOneWrite(t *testing.T) {
	s := parallel(t)
	s.heat(60)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1})
	s.gateIs(v1alpha1.GateOpen)
	s.submit("train")
	s.await("train", admitted)
	s.awaitEvent("train", "Passed")
	if made := slices.DeleteFunc(s.writes(time.Time{}), func(w testbed.Write) bool { return w.Response.Code != 200 }); len(made) != 1 {
		t.Errorf("writes: %+v", made)
	}
}

func TestAnExpressionThatFailsHoldsOnlyItsOwnJob(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat(`onUnknown: Admit, maxStale: 0s, when: "workload.podSets[0].annotations['cooled'] != 'water'",`)+"backoff: {park: false}")
	s.queue(testbed.Queue{GPUs: 8})
	s.submit("exempt", annotated("cooled", "water"))
	s.submit("gated", annotated("cooled", "air"))
	s.submit("broken")
	s.await("exempt", admitted)
	s.await("gated", s.held("temperature: 91"))
	s.heat(60)
	s.await("gated", admitted)
	s.await("broken", s.held("when failed: no such key: cooled"))
}
