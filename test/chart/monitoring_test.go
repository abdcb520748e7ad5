package chart

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/test/internal/testbed"
)

const monitoringValues = `
serviceMonitor: {enabled: true, interval: 1s}
prometheusRule: {enabled: true}
providers:
  prometheus: {prometheus: {url: %q}}
  down: {prometheus: {url: %q}}
policies:
  cooling:
    backoff: {hold: Forever}
    gates: [{name: heat, provider: prometheus, ttl: 1s, promql: {query: max(temp), threshold: {below: 85}}}]
  licences:
    backoff: {hold: Forever}
    gates: [{name: seats, provider: prometheus, ttl: 1s, promql: {query: max(seats), headroom: {demand: workload.pods, settle: 1h}},
      pause: {jobs: "false", after: 0s}}]
  trial:
    mode: Shadow
    override: {state: Open, gates: [spare]}
    gates: [{name: cold, provider: prometheus, ttl: 1s, promql: {query: max(temp), threshold: {below: 0}}}, {name: spare, tenantQuota: {limits: {pods: 9}}},
      {name: hours, budget: {limits: {pods: 1m}, per: Month, assume: 1s}}]
  blind:
    gates: [{name: lost, provider: down, ttl: 1s, maxStale: 1s, onUnknown: Admit, promql: {query: up, threshold: {above: 0}}}]
`

type serviceMonitor struct {
	Spec struct {
		Selector struct {
			MatchLabels map[string]string `json:"matchLabels"`
		} `json:"selector"`
		Endpoints []struct {
			Port      string `json:"port"`
			Path      string `json:"path"`
			Scheme    string `json:"scheme"`
			Interval  string `json:"interval"`
			TLSConfig struct {
				InsecureSkipVerify bool `json:"insecureSkipVerify"`
			} `json:"tlsConfig"`
			Authorization struct {
				Credentials corev1.SecretKeySelector `json:"credentials"`
			} `json:"authorization"`
		} `json:"endpoints"`
	} `json:"spec"`
}

// scrapeConfig does the Prometheus Operator's job. The token is the one that Kubernetes puts in the chart's Secret.
func scrapeConfig(t *testing.T, monitor serviceMonitor, targets ...string) string {
	endpoint := monitor.Spec.Endpoints[0]
	for label, value := range monitor.Spec.Selector.MatchLabels {
		if ports := kubectl(t, "get", "services", "-l", label+"="+value, "-o", "jsonpath={.items[*].spec.ports[*].name}"); ports != endpoint.Port {
			t.Errorf("the ServiceMonitor wants port %s, and selects %q", endpoint.Port, ports)
		}
	}
	var secret corev1.Secret
	credentials := endpoint.Authorization.Credentials
	tokens, err := bed.Run(t.Context(), "kube-controller-manager", func(ctx context.Context) error {
		return errors.Join(get(ctx, credentials.Name, &secret), unless(len(secret.Data[credentials.Key]) > 0, "the Secret has no token"))
	}, "--kubeconfig="+bed.Kubeconfig, "--controllers=serviceaccount-token", "--secure-port=0", "--leader-elect=false",
		"--service-account-private-key-file="+filepath.Join(bed.Dir, "signing.key"))
	must(t, err)
	tokens.Kill()
	return fmt.Sprintf(`- {job_name: sluice, scheme: %s, metrics_path: %s, scrape_interval: %s, scrape_timeout: %[3]s, tls_config: {insecure_skip_verify: %t}, authorization: {credentials: %s}, static_configs: [{targets: ["%s"]}]}`,
		endpoint.Scheme, endpoint.Path, endpoint.Interval, endpoint.TLSConfig.InsecureSkipVerify, secret.Data[credentials.Key], strings.Join(targets, `", "`))
}

type monitoring struct{ *testbed.Prometheus }

// await waits until a query, with Grafana's variables filled in, gives samples that are as wanted.
func (m monitoring) await(t *testing.T, query string, wanted func(model.Vector) error) {
	t.Helper()
	query = strings.NewReplacer("$policy", ".*", "$gate", "heat", "$__rate_interval", "5m", "$__range", "1h").Replace(query)
	eventually(t, func(ctx context.Context) error {
		value, err := m.query(ctx, query)
		if err == nil {
			err = wanted(value)
		}
		return unless(err == nil, "%s: %w", query, err)
	})
}

func (m monitoring) query(ctx context.Context, query string) (model.Vector, error) {
	value, _, _, err := m.API.Query(ctx, query, time.Time{})
	samples, _ := value.(model.Vector)
	return samples, err
}

func is(want model.SampleValue) func(model.Vector) error {
	return func(samples model.Vector) error {
		return unless(len(samples) == 1 && samples[0].Value == want, "want %v, have %v", want, samples)
	}
}

func namesPolicy(policy string) func(model.Vector) error {
	return func(samples model.Vector) error {
		return unless(slices.ContainsFunc(samples, func(s *model.Sample) bool { return string(s.Metric["policy"]) == policy }), "no policy %q in %v", policy, samples)
	}
}

// hasData wants a number, and on every sample each of the labels that a legend names.
func hasData(legend string) func(model.Vector) error {
	return func(samples model.Vector) error {
		for _, label := range regexp.MustCompile(`{{(\w+)}}`).FindAllStringSubmatch(legend, -1) {
			if slices.ContainsFunc(samples, func(s *model.Sample) bool { return s.Metric[model.LabelName(label[1])] == "" }) {
				return fmt.Errorf("no label %s in %v", label[1], samples)
			}
		}
		return unless(slices.ContainsFunc(samples, func(s *model.Sample) bool { return !math.IsNaN(float64(s.Value)) }), "no data")
	}
}

func TestTheDashboardAndAlertsSeeAScenario(t *testing.T) {
	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	backend, err := bed.StartPrometheus(t.Context())
	must(t, err)
	defer backend.Kill()
	values := fmt.Sprintf(monitoringValues, backend.URL, down.URL)
	install(t, bed.Chart(), values)
	objects, first, second := render(t, values), testbed.FreeAddress(), testbed.FreeAddress()
	server, err := bed.StartPrometheus(t.Context(), scrapeConfig(t, as[serviceMonitor](t, objects["ServiceMonitor/sluice"]), first, second))
	must(t, err)
	defer server.Kill()
	must(t, backend.SetAll(t.Context(), map[string]float64{"temp": 91, "seats": 1}))
	replicas := []*testbed.Process{startReplica(t, "--metrics-bind-address="+first), startReplica(t, "--metrics-bind-address="+second)}
	m := monitoring{server}
	m.await(t, `count(sluice_leader)`, is(2))
	wantRefusal(t, testbed.Answers("https://"+first+"/metrics", "")(t.Context()), "401")
	// A counter must be scraped at zero for its first step to show.
	m.await(t, `count(sluice_policy_info)`, is(4))
	playScenario(t, backend)

	board := renderDashboard(t)
	known := map[string]model.SampleValue{"Workloads held": 2, "Gates not open": 4, "Inactive checks": 1, "Leader": 1}
	for _, panel := range board.Panels {
		for _, target := range panel.Targets {
			m.await(t, target.Expr, hasData(target.LegendFormat))
		}
		if want, listed := known[panel.Title]; listed {
			m.await(t, panel.Targets[0].Expr, is(want))
			delete(known, panel.Title)
		}
	}
	if len(known) > 0 {
		t.Error("no such panels:", known)
	}
	for _, variable := range board.Templating.List {
		if variable.Type == "query" {
			parts := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(variable.Query)
			m.await(t, parts[1], hasData("{{"+parts[2]+"}}"))
		}
	}

	// promtool's cases use written series. This shows that the rules also match the real ones.
	var noLeader string
	culprit := map[string]string{"SluiceCheckInactive": "orphan", "SluiceGateUnknown": "blind", "SluiceGateClosedTooLong": "licences", "SluiceAdmittingBlind": "blind",
		"SluiceOverrideForgotten": "trial", "SluicePolicyInvalid": "cooling", "SluicePauseFallsShort": "licences", "SluiceBudgetRunningOut": "trial"}
	for _, rule := range as[prometheusRule](t, objects["PrometheusRule/sluice"]).Spec.Groups[0].Rules {
		switch rule.Alert {
		case "SluiceNoLeader":
			noLeader = rule.Expr
		case "SluiceQueueBypassed":
			m.await(t, "absent("+rule.Expr+")", is(1))
			runIn(t, t.TempDir(), "sluice bypass --reason drill")
			m.await(t, rule.Expr, hasData("{{cluster_queue}}"))
		default:
			m.await(t, rule.Expr, namesPolicy(culprit[rule.Alert]))
		}
	}
	m.await(t, "absent("+noLeader+")", is(1))
	for _, replica := range replicas {
		replica.Kill()
	}
	m.await(t, noLeader, hasData(""))
}

// playScenario leaves two jobs held by licences. One has waited for cooling, one started blind, and one in Shadow.
// It ends with a typo in cooling.
func playScenario(t *testing.T, backend *testbed.Prometheus) {
	must(t, bed.Apply(t.Context(), testbed.CheckManifest("orphan")))
	for _, policy := range []string{"cooling", "licences", "trial", "blind"} {
		createQueue(t, policy, policy)
		submit(t, policy, "first")
	}
	awaitHold(t, "cooling", "heat: 91")
	must(t, backend.Set(t.Context(), "temp", 60))
	for _, policy := range []string{"cooling", "licences", "trial", "blind"} {
		awaitStart(t, policy, "first")
	}
	submit(t, "licences", "second")
	submit(t, "licences", "third")
	must(t, backend.Set(t.Context(), "seats", -1))
	kubectl(t, "patch", "gatepolicy", "cooling", "--type=merge", "-p", `{"spec": {"backoff": {"hold": "999y"}}}`)
}
