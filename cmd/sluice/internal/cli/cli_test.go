package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sluice.dev/sluice/prometheus"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/budget"
	"sluice.dev/sluice/providers/schedule"
	"sluice.dev/sluice/providers/tenantquota"
)

const (
	secret  = "{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: \"open-sesame\\r\\n\"}}\n---\n"
	flavors = "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: a100}}\n---\n" +
		"{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: h100}}\n---\n"
	quota  = "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: quota}, spec: {gates: [{name: tenant, tenantQuota: {limits: {nvidia.com/gpu: 16}}}]}}\n---\n"
	nights = "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: nights}, spec: {gates: [{name: long, when: workload.maxRunSeconds != 60," +
		" schedule: {timeZone: Europe/Berlin, open: [{days: [fri], from: 22:00, to: 06:00}]}}]}}\n---\n"
	maintenance = "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: maintenance}, spec: {gates: [{name: g," +
		" schedule: {closed: [{from: '2200-01-01', to: '2200-01-02'}], mustFinish: {}}}]}}\n---\n"
	gpuQueue = "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: q}," +
		" spec: {resourceGroups: [{coveredResources: [cpu, nvidia.com/gpu]}]}}\n---\n"
	noon = "--at 2027-01-08T12:00+01:00"
)

func testCheck(policy string) string {
	return "{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: c}, spec: {controllerName: sluice.dev/admission-check," +
		" parameters: {apiGroup: sluice.dev, kind: GatePolicy, name: " + policy + "}}}\n---\n"
}

func testOverride(spec string) string {
	return "{apiVersion: sluice.dev/v1alpha1, kind: GateOverride, metadata: {name: o}, spec: {reason: test, by: me, " + spec + "}}\n---\n"
}

func runningFor(seconds string) string {
	return strings.Replace(job("", "1"), "name: train", "name: train, labels: {kueue.x-k8s.io/max-exec-time-seconds: '"+seconds+"'}", 1)
}

// storedJob has pods of 17 GPUs, and a uid.
func storedJob(pods string) string {
	return strings.Replace(job("parallelism: "+pods+",", "17"), "name: train", "name: train, uid: u", 1)
}

func job(spec, gpus string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {" + spec +
		" template: {spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: '" + gpus + "'}}}]}}}}\n---\n"
}

// thermostat returns a policy on a server that wants the token, and has the a100 at 60 and the h100 at 91.
func thermostat(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer open-sesame" {
			http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusUnauthorized)
			return
		}
		_, _ = fmt.Fprint(w, `{"status": "success", "data": {"resultType": "vector", "result": [
			{"metric": {"flavor": "a100"}, "value": [1, "60"]}, {"metric": {"flavor": "h100"}, "value": [1, "91"]}]}}`)
	}))
	t.Cleanup(server.Close)
	return `{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: p}, spec: {prometheus: {url: "` + server.URL + `", auth: {bearerToken: {name: token, key: token}}}}}
---
{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: heat}, spec: {gates: [
  {name: temperature, provider: p, promql: {query: temp, match: {flavor: workload.flavors}, threshold: {below: 85}}}]}}
---
`
}

func enter(t *testing.T, line, stdin string) (string, int) {
	registry := providers.Registry{Backends: []providers.Backend{prometheus.Backend()}, Builtin: []providers.Type{prometheus.Type(), tenantquota.Type(), schedule.Type(), budget.Type()}}
	var out strings.Builder
	status := Execute(t.Context(), registry, strings.Fields(line), Streams{In: strings.NewReader(stdin), Out: &out, Err: &out})
	return out.String(), status
}

func TestCheckGivesEachResourceAFlavorOfItsOwnGroup(t *testing.T) {
	const queue = `{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: gpu}, spec: {resourceGroups: [
  {coveredResources: [cpu], flavors: [{name: a100}, {name: spare}]}, {coveredResources: [nvidia.com/gpu], flavors: [{name: h100}]}]}}
---
`
	heat, gpus := secret+thermostat(t)+queue, job("", "1")
	cpus := strings.Replace(gpus, "nvidia.com/gpu", "cpu", 1)
	for _, c := range []struct {
		flags, job string
		status     int
		words      string
	}{
		{"--flavor h100", cpus, 0, `The flavor of cpu is taken to be "a100"`},
		{"--flavor spare", cpus, 2, "no data"},
		{"--flavor a100", gpus, 1, "91 for"},
		{"", gpus, 1, "91 for"},
		{"", cpus, 3, "a100, spare, h100"},
		{"--flavor t4", gpus, 3, `one of the flavors of ClusterQueue "gpu"`},
	} {
		if output, status := enter(t, "sluice check -f - "+c.flags, heat+c.job); status != c.status || !strings.Contains(output, c.words) {
			t.Errorf("%q: want %d and %q, have %d and\n%s", c.flags, c.status, c.words, status, output)
		}
	}
}

func TestCheckGivesTheVerdictAsItsExitStatusAndInBothFormats(t *testing.T) {
	heat := thermostat(t)
	pass := testOverride("state: Open, gates: ['*'], job: {namespace: default, kind: Job, name: train, uid: u, size: {pods: 1, requests: {nvidia.com/gpu: 17}}}")
	closure := strings.Replace(testOverride("state: Closed"), "name: o", "name: closure", 1)
	elsewhere := strings.Replace(secret, "name: token", "name: token, namespace: gates", 1)
	for name, c := range map[string]struct {
		flags, input string
		status       int
		words        string
	}{
		"with no Job a gate is at its worst":  {"", secret + heat, 1, "91 for"},
		"a cool flavor":                       {"--flavor a100", secret + heat + flavors + job("", "1"), 0, "60 for"},
		"a hot flavor":                        {"--flavor h100", secret + heat + flavors + job("", "1"), 1, "needs below 85"},
		"a flavor with no series":             {"--flavor t4", secret + heat + job("", "1"), 2, "no data"},
		"several flavors and none chosen":     {"", secret + heat + flavors + job("", "1"), 3, "a100, h100"},
		"a flavor and no Job":                 {"--flavor a100", quota, 3, "no Job"},
		"a missing Secret":                    {"", heat, 2, "does not exist"},
		"a Secret of another namespace":       {"", elsewhere + heat, 2, "does not exist"},
		"a Secret of the namespace given":     {"--namespace gates", elsewhere + heat, 1, "91 for"},
		"a wrong token is not repeated":       {"", strings.Replace(secret, "open-", "shut-", 1) + heat, 2, "[redacted]"},
		"Closed outranks Unknown":             {"", heat + quota + job("", "17"), 1, "tenant"},
		"offline needs no Secret":             {"--offline", heat, 0, "Valid"},
		"offline says that it judged no job":  {"--offline", quota + job("", "17"), 0, "No job was judged"},
		"a zone in place of a region":         {"--offline", "{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: p}, spec: {aws: {region: us-east-1a}}}", 3, "such as us-east-1."},
		"a name with a capital":               {"--offline", strings.Replace(quota, "tenant,", "Tenant,", 1), 3, "lower-case letters"},
		"pods that just fit":                  {"", quota + job("parallelism: 4,", "4"), 0, "Job default/train"},
		"one pod too many":                    {"", quota + job("parallelism: 5,", "4"), 1, "20"},
		"completions cap the pods":            {"", quota + job("parallelism: 5, completions: 4,", "4"), 0, "fits"},
		"a misspelt field of a Job":           {"", quota + job("paralelism: 5,", "4"), 3, "paralelism"},
		"a misspelt kind":                     {"", quota + strings.Replace(job("", "4"), "Job", "job", 1), 3, "kind Job"},
		"a negative count":                    {"", quota + job("parallelism: -1,", "4"), 3, "negative"},
		"an amount that takes hours to parse": {"", quota + job("", "1e-999999999"), 3, "out of range"},
		"a policy given twice":                {"", quota + quota, 3, "defined twice"},
		"a schedule by day":                   {noon, nights + job("", "1"), 1, "opens Fri 22:00 Europe/Berlin"},
		"and by night":                        {"--at 2027-01-09T04:59Z", nights, 0, "it is open"},
		"a Job's run time":                    {noon, nights + runningFor("60"), 0, "does not apply"},
		"a run time that Kueue refuses":       {noon, nights + runningFor("1h"), 3, "not a number of seconds"},
		"an unknown zone":                     {"", strings.Replace(nights, "Europe/", "", 1), 3, "schedule.timeZone"},
		"a fraction with no quotes":           {"", strings.Replace(quota, "16", "2.5", 1), 3, "put a fraction in quotes"},
		"no data shows the query":             {"--flavor t4", secret + strings.Replace(heat, "query: ", "query: no_such_metric + ", 1) + job("", "1"), 2, "no_such_metric"},
		"a query that is not PromQL":          {"--offline", strings.Replace(heat, "query: ", "query: max(", 1), 0, "is not PromQL"},
		"a check of a missing policy":         {"--offline", quota + testCheck("qouta"), 3, "qouta"},
		"a check of a policy that is there":   {"--offline", testCheck("quota") + quota, 0, "Valid"},
		"a misspelt controller":               {"--offline", quota + strings.Replace(testCheck("quota"), "sluice.dev/", "sluice.io/", 1), 3, "spec.controllerName"},
		"another's check":                     {"--offline", quota + strings.ReplaceAll(testCheck("other"), "sluice.dev", "example.com"), 0, "Valid"},
		"a Closed override":                   {"", quota + testOverride("state: Closed") + job("", "1"), 1, "closed by an operator"},
		"an Open override":                    {"", quota + testOverride("state: Open, gates: [tenant]") + job("", "17"), 0, "override"},
		"an override that has ended":          {noon, quota + testOverride("state: Closed, until: '2027-01-08T10:00:00Z'"), 0, "has ended"},
		"an override of a missing policy":     {"--offline", quota + testOverride("state: Closed, policy: qouta"), 0, "qouta"},
		"an override of a missing gate":       {"--offline", quota + testOverride("state: Open, gates: [tennant]"), 0, "tennant"},
		"a pass":                              {"", quota + testOverride("state: Open, gates: ['*'], job: {namespace: default, kind: Job, name: train, uid: u}") + job("", "17"), 1, "not applied"},
		"a pass for the job at its size":      {"", quota + pass + storedJob("1"), 0, "override"},
		"a job that has outgrown its pass":    {"", quota + pass + storedJob("2"), 1, "its pass is for 1 pod, and it now asks for 2 pods"},
		"a pass of a closure and not a gate":  {"", quota + closure + strings.Replace(pass, "'*'", "other", 1) + storedJob("1"), 1, "whole limit"},
		"a misspelt resource":                 {"--offline", gpuQueue + strings.Replace(quota, "gpu", "gpus", 1), 3, "tenantQuota.limits: no ClusterQueue covers"},
		"a resource that a queue covers":      {"", strings.Replace(gpuQueue, "beta2", "beta1", 1) + quota + job("", "1"), 0, "fits"},
		"no queue to check resources by":      {"--offline", quota, 0, "names of resources were not checked"},
		"no run time before maintenance":      {"", maintenance + job("", "1"), 1, "max-exec-time-seconds"},
		"a deadline that names a quota":       {"--offline", strings.Replace(quota, "spec: {", "spec: {deadline: {after: 1h, then: Admit, gates: [tenant]}, ", 1), 3, "spec.deadline.gates[0]"},
		"a missing Namespace":                 {"", strings.Replace(quota, "{limits", "{tenant: workload.namespaceLabels.team, limits", 1) + job("", "1"), 2, "taken to have no labels"},
		"nothing":                             {"", "# empty\n", 3, "no GatePolicy"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, format := range []string{"text", "json"} {
				output, status := enter(t, "sluice check -f - -o "+format+" "+c.flags, c.input)
				if status != c.status || !strings.Contains(output, c.words) || strings.Contains(output, "sesame") {
					t.Errorf("want %d with %q, have %d with\n%s", c.status, c.words, status, output)
				}
				var result struct{ State string }
				if want := []string{"Open", "Closed", "Unknown", "Invalid"}[c.status]; format == "json" &&
					(json.Unmarshal([]byte(output), &result) != nil || result.State != want && (want != "Open" || result.State != "Valid")) {
					t.Errorf("want JSON with state %s, have\n%s", want, output)
				}
			}
		})
	}
}

func TestMistakesOnTheCommandLineAreNamed(t *testing.T) {
	heat := thermostat(t)
	for line, words := range map[string]string{
		"check":                                       "give the files",
		"check -f - -o yaml":                          "must be text or json",
		"check -f - --at 2027-01-08T12:00":            "with its zone",
		"explain":                                     "give the name",
		"explain research/job/train":                  "give the namespace with -n",
		"bypass -n research --reason x":               "all namespaces",
		"close --all --namespace= --reason x":         "give the name of one",
		"top-up teams red":                            "either the hours or --end",
		"top-up teams red 200h --reason x":            "not a number of hours",
		"top-up teams red 200":                        "say why",
		"usage --since 1.12.2026":                     "not a date",
		"usage --since 2026-12-01 --until 2026-12-01": "must be after",
		"usage -o yaml":                               "must be text, csv or json",
		"bypass training --reason x":                  "takes no name",
		"open training --gate= --reason x":            "the name of a gate",
		"pass train --gate a, --reason x":             "the name of a gate",
		"backtest -f - --since yesterday":             "--since",
		"backtest -f - --since 0s":                    "must be before",
		"backtest -f - --until 2999-01-01":            "future",
		"backtest -f - --step 500ms":                  "whole number of seconds",
		"backtest -f - --since 1y --step 1s":          "1,000,000",
		"backtest -f - --gate absent":                 `no threshold gate "absent"`,
	} {
		if output, status := enter(t, "sluice "+line, heat); status != exitInvalid || !strings.Contains(output, words) {
			t.Errorf("%s: want %q, have %d with %s", line, words, status, output)
		}
	}
}

func TestBacktestFailsWithItsBackend(t *testing.T) {
	for input, words := range map[string]string{thermostat(t): "credentials are missing", secret + thermostat(t): "not a Prometheus query result"} {
		if output, status := enter(t, "sluice backtest -f -", input); status != 1 || !strings.Contains(output, words) {
			t.Errorf("want %q, have %d with %s", words, status, output)
		}
	}
}

func TestItWorksAsAPluginOfKubectl(t *testing.T) {
	for line, words := range map[string]string{"/bin/kubectl-sluice explain --help": "kubectl sluice explain", "kubectl_complete-sluice back": "backtest"} {
		if output, status := enter(t, line, ""); status != 0 || !strings.Contains(output, words) {
			t.Errorf("%s: want %q, have %d with %s", line, words, status, output)
		}
	}
}
