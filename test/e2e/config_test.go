package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

// check runs `sluice check` on one file, and returns its output and exit status.
func (s *scenario) check(manifests string, flags ...string) (string, int) {
	s.Helper()
	file := filepath.Join(s.TempDir(), "input.yaml")
	s.must(os.WriteFile(file, []byte(s.named(manifests)), 0o600))
	cmd := exec.CommandContext(s.Context(), bed.SluiceBinary(), append([]string{"check", "-f", file}, flags...)...)
	cmd.Env = []string{}
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.must(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

func providerManifest(spec string) string {
	return "apiVersion: sluice.dev/v1alpha1\nkind: GateProvider\nmetadata: {name: NAME}\nspec: " + spec + "\n---\n"
}

func gateManifest(fields string) string {
	return policyManifest("NAME", "gates: [{name: g, "+fields+"}]")
}

func promQLManifest(fields string) string {
	return gateManifest("provider: NAME, promql: {query: up, " + fields + "}")
}

func TestKubectlAndCheckRefuseTheSameMistakes(t *testing.T) {
	s := parallel(t)
	const valid = "provider: NAME, promql: {query: up, threshold: {below: 1}}"
	endpoint := func(fields string) string { return providerManifest("{prometheus: {" + fields + "}}") }
	// Where kubectl prints a pattern and check has plain words, only the field is compared.
	for _, mistake := range []struct{ manifest, field, words string }{
		{promQLManifest("treshold: {below: 1}"), "spec.gates[0].promql.treshold", "unknown field"},
		{promQLManifest("threshold: {hysteresis: 1}"), "spec.gates[0].promql.threshold", "needs a bound"},
		{promQLManifest("threshold: {above: 5, below: 5}"), "spec.gates[0].promql.threshold", "no value is within"},
		{promQLManifest("threshold: {below: 1, atMost: 2.5}"), "spec.gates[0].promql.threshold", "not both"},
		{promQLManifest(`threshold: {below: "85"}`), "spec.gates[0].promql.threshold.below", "number"},
		{promQLManifest("headroom: {demand: 1}"), "spec.gates[0].promql.headroom.settle", "Required"},
		{promQLManifest("headroom: {demand: 99999999999, settle: 1m}"), "spec.gates[0].promql.headroom.demand", "in quotes"},
		{gateManifest(valid + ", ttl: 15 seconds"), "spec.gates[0].ttl", "must be a duration"},
		{gateManifest(valid + ", ttl: 500ms"), "spec.gates[0].ttl", "at least 1s"},
		{gateManifest(valid + ", hold: never"), "spec.gates[0].hold", "must be Forever or a duration"},
		{gateManifest(valid + ", onUnknown: admit"), "spec.gates[0].onUnknown", "Unsupported value"},
		{gateManifest(valid + ", when: " + strings.Repeat("x", 16385)), "spec.gates[0].when", "Too long"},
		{gateManifest("promql: {query: up, threshold: {below: 1}}"), "spec.gates[0]", "needs a provider"},
		{gateManifest("tenantQuota: {limits: {cpu: 1}}, pause: {jobs: 'true'}"), "spec.gates[0]", "only a promql, schedule or budget gate can pause"},
		{gateManifest(valid + ", pause: {after: 1m}"), "spec.gates[0].pause.jobs", "Required"},
		{gateManifest("provider: NAME"), "spec.gates[0]", "exactly one of"},
		{gateManifest("tenantQuota: {limits: {cpu: 1e1.5}}"), "spec.gates[0].tenantQuota.limits.cpu", ""},
		{policyManifest("NAME", "gates: [{name: g, "+valid+"}, {name: g, "+valid+"}]"), "spec.gates[1]", "Duplicate"},
		{policyManifest("NAME", "gates: []"), "spec.gates", "at least 1"},
		{policyManifest("gpu.training", thermostat("")), "metadata.name", "an AdmissionCheck cannot refer to it"},
		{policyManifest("NAME", thermostat("")+"override: {state: Open, gates: [other]}"), "spec", "must name gates of this policy"},
		{policyManifest("NAME", thermostat("")+"deadline: {after: 1h, then: Admit, gates: [other]}"), "spec", "deadline.gates must name gates"},
		{policyManifest("NAME", thermostat("")+"deadline: {after: 1h, then: Reject, gates: [temperature]}"), "spec.deadline", "only with then Admit"},
		{policyManifest("NAME", thermostat("")+`override: {state: Closed, until: "2027-01-05t09:00:00z"}`), "spec.override.until", ""},
		{policyManifest("NAME", thermostat("")+`override: {state: Closed, until: "2027-02-30T09:00:00Z"}`), "spec.override.until", "date-time"},
		{endpoint("url: 'prometheus:9090'"), "spec.prometheus.url", "must be a URL"},
		{endpoint("url: 'https://me:pw@prometheus'"), "spec.prometheus.url", "must not hold credentials"},
		{endpoint("url: 'https://prometheus?token=x'"), "spec.prometheus.url", "use queryParams"},
		{endpoint("url: 'https://prometheus', tls: {caFile: /etc/ca.crt}"), "spec.prometheus.tls.caFile", "unknown field"},
		{endpoint("url: 'https://prometheus', tls: {cert: {name: a, key: b}}"), "spec.prometheus.tls", "go together"},
		{endpoint("url: 'https://prometheus', auth: {bearerToken: {name: a, key: b, namespace: c}}"), "spec.prometheus.auth.bearerToken.namespace", "unknown field"},
		{endpoint("url: 'https://prometheus', auth: {bearerToken: {name: a, key: b}, google: {}}"), "spec.prometheus.auth", "at most 1"},
		{providerManifest("{timeout: 5s}"), "spec", "exactly one of"},
	} {
		manifest := strings.ReplaceAll(s.named(mistake.manifest), "{name: "+s.name+"}", "{name: refused}")
		if output, err := bed.Kubectl(t.Context(), manifest, "create", "--dry-run=server", "-f", "-"); err == nil || !containsAll(output, mistake.field, mistake.words) {
			t.Errorf("kubectl should say %s: %s, and says %.500s", mistake.field, mistake.words, output)
		}
		if output, status := s.check(manifest, "--offline"); status != 3 || !containsAll(output, "input.yaml", mistake.field, mistake.words) {
			t.Errorf("check should say %s: %s, and exits %d with %s", mistake.field, mistake.words, status, output)
		}
	}
}

func TestWhatTheSchemaCannotTellShowsInTheReadyConditionAndInCheck(t *testing.T) {
	s := parallel(t)
	provider := providerManifest(`{prometheus: {url: "` + s.backend.URL + `/"}}`)
	s.apply(testbed.CheckManifest("NAME"))
	s.checks = append(s.checks, s.name)
	for manifest, words := range map[string]string{
		promQLManifest("threshold: {below: 1}, match: {a: workload.namespce}"):           "spec.gates[0].promql.match.a: line 1, column 9: undefined field 'namespce'",
		promQLManifest("threshold: {above: 1, below: 5, hysteresis: 2}"):                 "spec.gates[0].promql.threshold.hysteresis: is so large",
		gateManifest("when: workload.pods, tenantQuota: {limits: {cpu: 1}}"):             "spec.gates[0].when: must give true or false, not int",
		gateManifest("hold: 999y, tenantQuota: {limits: {cpu: 1}}"):                      `spec.gates[0].hold: "999y" is not a duration`,
		gateManifest("provider: absent, promql: {query: up, threshold: {below: 1}}"):     `spec.gates[0].provider: GateProvider "absent" does not exist`,
		gateManifest("provider: NAME, http: {open: 'true'}"):                             "is of type prometheus, and this gate needs http",
		gateManifest("plugin: {name: promql}"):                                           `spec.gates[0].plugin.name: this build of Sluice has no gate type "promql"`,
		gateManifest("provider: NAME, promql: {query: 'up[5m]', threshold: {below: 1}}"): "spec.gates[0] (g): the query gives a range",
		gateManifest("provider: NAME, promql: {query: 'max(up', threshold: {below: 1}}"): "parse error: unclosed left parenthesis",
	} {
		s.apply(manifest)
		s.eventually(s.policyIs("NAME", metav1.ConditionFalse, words))
		if output, status := s.check(provider + manifest); status != 3 || !containsAll(output, "input.yaml: GatePolicy "+s.name, words) {
			t.Errorf("check should say %s, and exits %d with %s", words, status, output)
		}
	}
}

func TestAPolicyWithNoValidVersionMakesTheCheckInactiveUntilItIsMended(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.apply(testbed.CheckManifest("NAME"))
	s.eventually(s.checkIs(metav1.ConditionFalse, "no GatePolicy of that name exists"))
	s.policy("NAME", thermostat(""))
	s.eventually(s.checkIs(metav1.ConditionTrue))
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", s.held("temperature: 91"))

	s.must(bed.Client.Delete(t.Context(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
	s.policy("NAME", thermostat("when: 'workload.pods >',")+"backoff: {hold: 0s}")
	s.eventually(s.checkIs(metav1.ConditionFalse, "spec.gates[0].when", "Syntax error"))
	s.await("train", s.held("cannot be applied", "spec.gates[0].when"))
	s.remains("train", 2*time.Second, s.held("cannot be applied"))

	s.policy("NAME", thermostat(""))
	s.apply(providerManifest(`{prometheus: {url: "` + s.backend.URL + `", headers: {Authorization: x}}}`))
	s.eventually(s.providerIs(metav1.ConditionFalse, "spec.prometheus.headers"))
	s.eventually(s.checkIs(metav1.ConditionFalse, "GateProvider", "is invalid"))

	s.heat(60)
	s.provider(s.backend.URL)
	s.eventually(s.checkIs(metav1.ConditionTrue))
	s.await("train", admitted)
}

func TestAPolicyWithATypoGoesOnAsItsLastValidVersionAlsoAfterARestart(t *testing.T) {
	s := newScenario(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: Forever}")
	s.queue(testbed.Queue{GPUs: 2})
	s.submit("train")
	s.await("train", s.held("temperature: 91"))
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue))

	typo := strings.Replace(thermostat("when: 'workload.pods >',"), "temperature", "renamed", 1)
	s.restartSluice(func() { sluice.Kill(); s.policy("NAME", typo) })
	s.eventually(s.policyIs("NAME", metav1.ConditionFalse, "Invalid", "Generation 1 is in force", "spec.gates[0].when"))
	s.eventually(s.checkIs(metav1.ConditionTrue, "Generation 1 is in force"))
	s.awaitMetric(`sluice_last_valid_in_force{policy="NAME"} 1`)
	s.remains("train", time.Second, s.held("temperature: 91"))
	s.asOnCall().reads("pass train -n NAME --gate temperature --reason urgent", 0)
	s.await("train", admitted)

	s.heat(60)
	s.policy("NAME", typo+"override: {state: Closed}")
	s.eventually(s.policyIs("NAME", metav1.ConditionFalse, "Generation 1 is in force"))
	s.submit("next")
	s.await("next", s.held("closed by an operator"))

	s.policy("NAME", thermostat(""))
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue))
	s.awaitMetric(`sluice_last_valid_in_force{policy="NAME"} 0`)
	s.await("next", admitted)
}

func TestALimitOnAResourceThatNoQueueCoversHoldsJobsUntilOneDoes(t *testing.T) {
	s := parallel(t)
	const misspelt = "nvidia.com/gpu-NAME"
	s.policy("NAME", "gates: [{name: team, hold: Forever, tenantQuota: {limits: {"+misspelt+": 16}}}]")
	s.queue(testbed.Queue{GPUs: 1})
	s.eventually(s.policyIs("NAME", metav1.ConditionFalse, "spec.gates[0].tenantQuota.limits", `does is "nvidia.com/gpu"`))
	s.gateIs(v1alpha1.GateUnknown, "no ClusterQueue covers")
	s.submit("train")
	s.await("train", s.held("team: unknown", "no ClusterQueue covers"))

	s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: NAME-new}, spec: {resourceGroups: [
  {coveredResources: [` + misspelt + `], flavors: [{name: NAME, resources: [{name: ` + misspelt + `, nominalQuota: 1}]}]}]}}`)
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue))
	s.await("train", admitted)
}

func TestACheckWithWrongParametersIsInactive(t *testing.T) {
	s := parallel(t)
	s.apply(strings.Replace(testbed.CheckManifest("NAME"), "GatePolicy", "GateProvider", 1))
	s.eventually(s.checkIs(metav1.ConditionFalse, "kind GatePolicy"))
}

func TestAnObjectThatDoesNotDecodeAffectsNoOther(t *testing.T) {
	s := parallel(t)
	s.apply(policyManifest("NAME-odd", thermostat("")))
	s.eventually(s.policyIs("NAME-odd", metav1.ConditionTrue))
	// The API server takes this for a date-time, and Go does not.
	output, err := bed.Kubectl(t.Context(), "", "patch", "gatepolicy", s.named("NAME-odd"), "--subresource=status", "--type=merge", "-p",
		`{"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "Odd", "message": "", "lastTransitionTime": "2027-01-05t09:00:00z"}]}}`)
	if err != nil {
		t.Fatal(output)
	}
	s.heat(60)
	s.policy("NAME", thermostat(""))
	s.gateIs(v1alpha1.GateOpen)
	s.eventually(s.policyIs("NAME-odd", metav1.ConditionTrue))
}

func TestACheckThatIsBeingDeletedIsStillServed(t *testing.T) {
	s := parallel(t)
	s.heat(60)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1})
	s.must(bed.Client.Delete(t.Context(), &kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
	s.submit("train")
	s.await("train", admitted)
}

func TestAPoolOnAFlavorThatDoesNotExistShowsInTheReadyCondition(t *testing.T) {
	s := parallel(t)
	// No check uses the policy, so the provider is never asked.
	s.apply(providerManifest(`{aws: {region: us-east-1, endpoint: "` + s.backend.URL + `", accessKeyID: {name: a, key: a}, secretAccessKey: {name: a, key: b}}}`))
	s.apply(gateManifest("provider: NAME, cloud: {pools: [{flavor: NAME, instanceType: p5.48xlarge}]}"))
	s.eventually(s.policyIs("NAME", metav1.ConditionFalse, "spec.gates[0].cloud.pools[0].flavor", "does not exist"))
	s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: NAME}}`)
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue))
}
