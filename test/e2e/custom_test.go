package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/test/internal/testbed"
)

func TestAnHTTPGateJudgesAJSONReply(t *testing.T) {
	s := parallel(t)
	var frozen atomic.Bool
	frozen.Store(true)
	s.backend.misbehave(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.RequestURI() != "/calendar/v1/freeze?env=prod" || r.Header.Get("X-Api-Key") != "k3y" {
			return false
		}
		_, _ = fmt.Fprintf(w, `{"active": %t, "exempt": ["hotfix"]}`, frozen.Load())
		return true
	})
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: NAME, namespace: sluice-system}, stringData: {key: k3y}}`)
	s.apply(providerManifest(`{http: {url: "` + s.backend.URL + `/calendar/", secretHeaders: {X-Api-Key: {name: NAME, key: key}}}}`))
	s.policy("NAME", `gates: [{name: freeze, provider: NAME, ttl: 1s, http: {path: "/v1/freeze?env=prod",
  open: "!response.active || workload.podSets[0].annotations['kind'] in response.exempt"}}]`)
	s.queue(testbed.Queue{GPUs: 8})
	s.submit("routine", annotated("kind", "routine"))
	s.submit("hotfix", annotated("kind", "hotfix"))
	s.await("hotfix", admitted)
	s.await("routine", s.held("freeze: the backend's reply", "does not allow it"))
	frozen.Store(false)
	s.await("routine", admitted)
}

func TestAGateFromAnotherModuleWorksAndItsHangHarmsNothingElse(t *testing.T) {
	s := newScenario(t)
	sluice.Stop()
	defer func() { s.must(sluice.Start(t.Context())) }()
	custom, err := bed.StartSluice(t.Context(), "sluice-with-switch")
	s.must(err)
	defer custom.Stop()

	dir := t.TempDir()
	file, pipe := filepath.Join(dir, "off"), filepath.Join(dir, "pipe")
	s.must(os.WriteFile(file, []byte(s.name+"\n"), 0o600))
	// Opening a pipe that nobody writes to hangs, and ignores the context.
	s.must(syscall.Mkfifo(pipe, 0o600))
	gate := `gates: [{name: switch, ttl: 1s, plugin: {name: example.com/switch, config: {%s: %q}}}]`
	s.policy("NAME", fmt.Sprintf(gate, "flie", file))
	s.eventually(s.policyIs("NAME", metav1.ConditionFalse, "spec.gates[0].plugin.config.file: must be"))
	s.policy("NAME", fmt.Sprintf(gate, "file", file))
	s.policy("NAME-hung", fmt.Sprintf(gate, "file", pipe))
	s.queue(testbed.Queue{GPUs: 8})
	s.queue(testbed.Queue{Name: "NAME-hung", GPUs: 8, Checks: []string{"NAME-hung"}})
	s.submit("stuck", s.in("NAME", "NAME-hung"))
	s.submit("train")
	s.await("stuck", anyHeld("switch: unknown"))
	s.await("train", s.held("switch: namespace "+s.name+" is switched off"))
	s.must(os.WriteFile(file, nil, 0o600))
	s.await("train", admitted)
}
