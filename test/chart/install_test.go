package chart

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const freezeValues = `
secrets:
  calendar: {token: "s3cret: {{ .Release.Name }}"}
providers:
  calendar:
    http: {url: %q, auth: {bearerToken: {name: calendar, key: token}}}
policies:
  freeze:
    gates: [{name: freeze, provider: calendar, ttl: 1s, http: {path: /freeze, open: "!response.active"}}]
`

func TestFromInstallToRemoval(t *testing.T) {
	var thawed atomic.Bool
	calendar := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer s3cret: {{ .Release.Name }}" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = fmt.Fprintf(w, `{"active": %t}`, !thawed.Load())
	}))
	defer calendar.Close()
	values := fmt.Sprintf(freezeValues, calendar.URL)
	notes := install(t, bed.Chart(), values)
	replica := startReplica(t)
	createQueue(t, "team")

	t.Run("what NOTES says to add to a queue gates it", func(t *testing.T) {
		_, patch, _ := strings.Cut(notes, "NAME):\n\n")
		patch, _, _ = strings.Cut(patch, "\n\n")
		kubectl(t, "patch", "clusterqueue", "team", "--type=merge", "--patch", patch)
		kubectl(t, "wait", "admissioncheck/freeze", "--for=condition=Active", "--timeout=90s")
		submit(t, "team", "train")
		awaitHold(t, "team", "freeze: ")
		thawed.Store(true)
		awaitStart(t, "team", "train")
	})

	t.Run("the pods meet the restricted level", func(t *testing.T) {
		var deployment appsv1.Deployment
		must(t, get(t.Context(), "sluice", &deployment))
		pod := deployment.Spec.Template.Spec
		must(t, admitPod(t.Context(), pod))
		pod.SecurityContext = nil
		wantRefusal(t, admitPod(t.Context(), pod), "violates PodSecurity")
	})

	t.Run("Secrets can be read in its own namespace only", func(t *testing.T) {
		for question, want := range map[string]string{
			"list secrets -n " + namespace: "yes", "list secrets -n team": "no", "update secrets -n " + namespace: "no",
			"patch customresourcedefinitions/gatepolicies.sluice.dev": "no", "patch gatepolicies": "no", "delete workloads -n team": "no",
		} {
			if !mayDo(t, "sluice", question, want) {
				t.Errorf("can it %s? Want %s", question, want)
			}
		}
	})

	t.Run("a second install is refused", func(t *testing.T) {
		_, err := bed.Helm(t.Context(), "", "install", "other", bed.Chart(), "--namespace", "team", withImage)
		wantRefusal(t, err, "cannot be imported into the current release")
	})

	t.Run("a change of values needs no pod", func(t *testing.T) {
		_, err := helm(t.Context(), "upgrade", bed.Chart(), values, "--set=policies.freeze.override.state=Closed,policies.freeze.override.reason=repairs")
		must(t, err)
		kubectl(t, "wait", "gatepolicy/freeze", "--for=jsonpath={.status.conditions[0].observedGeneration}=2", "--timeout=90s")
		submit(t, "team", "late")
		awaitHold(t, "team", "repairs")
	})

	t.Run("the documented order of removal leaves no queue stuck", func(t *testing.T) {
		kubectl(t, withoutChecks("team")...)
		awaitStart(t, "team", "late")
		replica.Stop()
		_, err := bed.Helm(t.Context(), "", "uninstall", "sluice", "--namespace", namespace, "--wait", "--timeout=90s")
		must(t, err)
		if left := kubectl(t, "get", "gatepolicies,gateproviders,admissionchecks,secrets,deployments,clusterroles", "-l", "app.kubernetes.io/name=sluice", "-o", "name"); left != "" {
			t.Errorf("left behind:\n%s", left)
		}
		kubectl(t, "get", "crd", "gatepolicies.sluice.dev", "gateproviders.sluice.dev")
		submit(t, "team", "after")
		awaitStart(t, "team", "after")
	})
}

func TestUninstallingTooSoonDeletesNothing(t *testing.T) {
	install(t, bed.Chart(), tenantValues)
	startReplica(t)
	createQueue(t, "forgotten", "tenants")
	awaitGuard(t, "gatepolicy/tenants", true)
	_, err := bed.Helm(t.Context(), "", "uninstall", "sluice", "--namespace", namespace)
	wantRefusal(t, err, "ClusterQueue forgotten lists the check tenants")
	kubectl(t, "get", "deployment/sluice", "clusterrole/sluice-on-call", "-n", namespace)
	_, err = bed.Helm(t.Context(), "", "rollback", "sluice", "1", "--namespace", namespace)
	must(t, err)
	_, err = helm(t.Context(), "upgrade", bed.Chart(), tenantValues)
	must(t, err)
	submit(t, "forgotten", "train")
	awaitStart(t, "forgotten", "train")
	runIn(t, t.TempDir(), shellSteps(t, "Removal")[0])
	awaitGuard(t, "gatepolicy/tenants", false)
}

func admitPod(ctx context.Context, spec corev1.PodSpec) error {
	return bed.Client.Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "trial"}, Spec: spec}, client.DryRunAll)
}

// mayDo reports whether `kubectl auth can-i` gives the wanted answer for a ServiceAccount of the release.
func mayDo(t *testing.T, account, question, want string) bool {
	// It exits with 1 to say no.
	answer, _ := bed.Kubectl(t.Context(), "", strings.Fields("auth can-i "+question+" --as system:serviceaccount:"+namespace+":"+account)...)
	return strings.HasSuffix(strings.TrimSpace(answer), want)
}
