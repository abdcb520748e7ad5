package e2e

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func TestAnOutageHoldsOrAdmitsAsThePolicySaysAndEndsUnaided(t *testing.T) {
	t.Parallel()
	type outage struct{ begin, end func() }
	viaProxy := func(fault func(http.ResponseWriter, *http.Request) bool) func(*scenario) outage {
		return func(s *scenario) outage {
			s.heat(91)
			return outage{func() { s.backend.misbehave(fault) }, func() { s.heat(60); s.backend.misbehave(nil) }}
		}
	}
	for words, prepare := range map[string]func(*scenario) outage{
		"answered 503":           viaProxy(unavailable),
		"did not answer in time": viaProxy(hanging),
		"refused the connection": func(s *scenario) outage {
			own, err := bed.StartPrometheus(s.Context())
			s.must(err)
			s.Cleanup(own.Kill)
			series := s.named(`temp{test="NAME"}`)
			s.must(own.Set(s.Context(), series, 91))
			s.provider(own.URL)
			return outage{func() { own.Stop() }, func() { s.must(own.Start(s.Context())); s.must(own.Set(s.Context(), series, 60)) }}
		},
	} {
		t.Run(words, func(t *testing.T) {
			s := parallel(t)
			o := prepare(s)
			s.policy("NAME", thermostat("maxStale: 4s,"))
			s.policy("NAME-admit", thermostat("maxStale: 4s, onUnknown: Admit,"))
			s.queue(testbed.Queue{GPUs: 8})
			s.queue(testbed.Queue{Name: "NAME-admit", GPUs: 8, Checks: []string{"NAME-admit"}})
			s.submit("careful")
			s.submit("bold", s.in("NAME", "NAME-admit"))
			s.await("careful", s.held("temperature: 91"))
			s.await("bold", s.says("NAME-admit", kueue.CheckStatePending, "temperature: 91"))

			o.begin()
			s.await("bold", s.says("NAME-admit", kueue.CheckStateReady, "onUnknown", words))
			s.await("bold", admitted)
			for _, few := range []string{"0", "1"} {
				if strings.Contains(s.scrape(metricsURL), s.named(`sluice_provider_errors_total{provider="NAME"} `)+few+"\n") {
					t.Errorf("admitted after %s failed reads", few)
				}
			}
			s.await("careful", s.held("temperature: unknown", words))
			s.gateIs(v1alpha1.GateUnknown, words)
			s.eventually(s.providerIs(metav1.ConditionFalse, "ReadsFailing", words))
			s.must(s.checkIs(metav1.ConditionTrue)())

			o.end()
			s.await("careful", admitted)
			s.eventually(s.providerIs(metav1.ConditionTrue))
			s.eventually(func() error {
				const columns = "-o=jsonpath={range .items[*]}{.involvedObject.kind} {.reason},{end}"
				told, err := bed.Kubectl(s.Context(), "", "get", "events", "-n=default", "--field-selector=involvedObject.name="+s.name, columns)
				all := containsAll(told, "GateProvider BackendDown", "GateProvider BackendUp", "GatePolicy BackendDown", "GatePolicy BackendUp")
				return errors.Join(err, unless(all, "the events are %q", told))
			})
			if !containsAll(sluice.Output(), "Every read from provider "+s.name+" fails", "Provider "+s.name+" answers again") {
				t.Error("the log does not tell of the outage")
			}
		})
	}
}

func TestASingleErrorReleasesNothing(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("maxStale: 0s, onUnknown: Admit,"))
	s.queue(testbed.Queue{GPUs: 8})
	s.submit("train")
	s.await("train", s.held("temperature: 91"))
	var failed atomic.Bool
	s.backend.misbehave(func(w http.ResponseWriter, r *http.Request) bool { return !failed.Swap(true) && unavailable(w, r) })
	s.eventually(func() error { return unless(failed.Load(), "no read has failed") })
	s.remains("train", 4*time.Second, s.held())
}

func TestAHungBackendDelaysNoOtherPolicy(t *testing.T) {
	hung, s := newScenario(t), newScenario(t)
	hung.backend.misbehave(hanging)
	hung.apply(`{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: NAME}, spec: {timeout: 1h, prometheus: {url: "` + hung.backend.URL + `"}}}`)
	s.heat(91)
	for _, each := range []*scenario{hung, s} {
		each.policy("NAME", thermostat(""))
		each.queue(testbed.Queue{GPUs: 8})
		each.submit("train")
	}
	hung.await("train", hung.held("has not answered yet"))
	s.await("train", s.held("temperature: 91"))
	s.heat(60)
	s.await("train", admitted)
	// The other read still hangs.
	hung.await("train", hung.held("has not answered yet"))
}

func TestSecretsRotateAndNeverShow(t *testing.T) {
	s := parallel(t)
	const oldToken, newToken = "first-s3cr3t-token", "second-s3cr3t-token"
	s.heat(60)
	s.backend.misbehave(func(w http.ResponseWriter, r *http.Request) bool {
		if got := r.Header.Get("Authorization"); got != "Bearer "+newToken {
			http.Error(w, "bad credentials: "+got, http.StatusUnauthorized)
			return true
		}
		return false
	})
	secret := func(namespace, token string) {
		s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: NAME, namespace: ` + namespace + `}, stringData: {token: "` + token + `\r\n"}}`)
	}
	s.apply(`{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: NAME},
  spec: {prometheus: {url: "` + s.backend.URL + `", auth: {bearerToken: {name: NAME, key: token}}}}}`)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 8})
	secret("NAME", newToken)
	s.submit("train")
	s.await("train", s.held("credentials are missing"))
	s.eventually(s.providerIs(metav1.ConditionFalse, "does not exist in Sluice's namespace"))
	s.must(s.checkIs(metav1.ConditionTrue)())

	secret(testbed.Namespace, oldToken)
	s.await("train", s.held("refused Sluice's credentials with 401"))
	s.gateIs(v1alpha1.GateUnknown, "bad credentials: Bearer [redacted]")
	shown, err := bed.Kubectl(t.Context(), "", "get", "gatepolicies,gateproviders,admissionchecks,workloads,events", "-n", s.name, "-o", "json")
	s.must(err)

	secret(testbed.Namespace, newToken)
	s.await("train", admitted)
	if strings.Contains(shown+sluice.Output(), "s3cr3t") {
		t.Error("a token shows in a status, an event or the log")
	}
}
