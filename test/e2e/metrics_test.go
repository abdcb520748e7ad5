package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

func (s *scenario) scrape(url string) string {
	s.Helper()
	resp, err := http.Get(url)
	s.must(err)
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	s.must(err)
	return string(body)
}

func (s *scenario) awaitMetric(lines ...string) {
	s.Helper()
	for _, line := range lines {
		line = s.named(line)
		s.eventually(func() error {
			return unless(strings.Contains(s.scrape(metricsURL), "\n"+line+"\n"), "no metric reads %s", line)
		})
	}
}

func TestMetricsFollowAPolicyAndGoWithIt(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.free(1)
	s.policy("NAME", bothGates)
	s.queue(testbed.Queue{GPUs: 8})
	s.submitMany(3, nil)
	s.awaitMetric(
		`sluice_decisions_total{policy="NAME",reason="GateClosed",state="Pending"} 3`,
		`sluice_held_workloads{policy="NAME",stage="Reserved"} 3`,
		`sluice_held_resources{policy="NAME",resource="nvidia.com/gpu"} 3`,
		`sluice_gate_state{gate="temperature",policy="NAME",state="Closed"} 1`,
		`sluice_gate_value{gate="temperature",policy="NAME"} 91`,
		`sluice_gate_bound{gate="temperature",policy="NAME",side="upper"} 85`,
		`sluice_pool_headroom{gate="licences",policy="NAME"} 1`,
		`sluice_check_active{check="NAME",policy="NAME"} 1`,
		`sluice_provider_errors_total{provider="NAME"} 0`,
		`sluice_leader 1`)
	s.policy("NAME", bothGates+"override: {state: Open}")
	s.awaitMetric(
		`sluice_waived_admissions_total{by="Override",policy="NAME"} 1`,
		`sluice_held_seconds_count{policy="NAME"} 1`,
		`sluice_pool_claimed{gate="licences",policy="NAME"} 1`,
		`sluice_gate_held_workloads{gate="licences",policy="NAME"} 2`)
	page := s.scrape(metricsURL)
	problems, err := promlint.New(strings.NewReader(page)).Lint()
	s.must(err)
	for _, problem := range problems {
		if strings.HasPrefix(problem.Metric, "sluice_") {
			t.Errorf("%+v", problem)
		}
	}
	if strings.Contains(page, "job-00") {
		t.Error("a metric names a Workload")
	}

	s.queue(testbed.Queue{GPUs: 0, Checks: []string{}})
	s.must(bed.Client.Delete(t.Context(), &kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
	s.eventually(func() error {
		return unless(!strings.Contains(s.scrape(metricsURL), `"`+s.name+`"`), "the policy's series remain")
	})
}
