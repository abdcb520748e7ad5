package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/test/internal/testbed"
)

func logged(p *testbed.Process, words string) func() error {
	return func() error { return unless(strings.Contains(p.Output(), words), "%s lacks %s", p.Log, words) }
}

func deciding(p *testbed.Process) func() error { return logged(p, `"Deciding"`) }

func TestOneOfTwoReplicasDecidesAndTheOtherTakesOver(t *testing.T) {
	s := newScenario(t)
	if status := sluice.Stop(); status != 0 {
		t.Errorf("Sluice exited with %d on SIGTERM", status)
	}
	defer func() { s.must(sluice.Start(t.Context())) }()
	replica := func() *testbed.Process {
		p, err := bed.StartSluice(t.Context(), bed.SluiceBinary(), "--leader-elect=true")
		s.must(err)
		return p
	}
	leader := replica()
	defer leader.Kill()
	s.eventually(deciding(leader))
	standby := replica()
	defer standby.Stop()

	s.heat(91)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", s.held("temperature: 91"))
	// The standby looks at the Lease more often than the leader, and so is the first to miss it.
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: testbed.Namespace, Name: "sluice"}}
	for range 2 {
		s.must(bed.Client.Delete(t.Context(), lease))
		s.eventually(func() error { return bed.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease) })
	}
	if logged(standby, "Successfully acquired lease")() == nil {
		t.Error("both replicas lead")
	}
	leader.Signal(syscall.SIGINT)
	s.eventually(deciding(standby))
	s.heat(60)
	s.await("train", admitted)
}

// A laggingAPI stands before the API server, and holds the watch of whole Workloads back while lag is locked.
type laggingAPI struct {
	kubeconfig string
	lag        sync.Mutex
}

type laggingBody struct {
	io.ReadCloser
	lag *sync.Mutex
}

func (b laggingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.lag.Lock()
	defer b.lag.Unlock()
	return n, err
}

func (s *scenario) laggingAPI(refused ...string) *laggingAPI {
	path, err := bed.KubeconfigFor(s.Context(), testbed.Namespace, "sluice")
	s.must(err)
	config, err := clientcmd.BuildConfigFromFlags("", path)
	s.must(err)
	transport, err := rest.TransportFor(config)
	s.must(err)
	upstream, err := url.Parse(config.Host)
	s.must(err)
	api := &laggingAPI{kubeconfig: filepath.Join(s.TempDir(), "kubeconfig")}
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(upstream) }, Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ModifyResponse: func(resp *http.Response) error {
			if r := resp.Request; strings.HasSuffix(r.URL.Path, "/workloads") && !strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadata") {
				resp.Body = laggingBody{resp.Body, &api.lag}
			}
			return nil
		},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("sendInitialEvents") && slices.Contains(refused, "streamed lists") {
			http.Error(w, "the WatchList feature gate is off", http.StatusUnprocessableEntity)
			return
		}
		if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/job-job-") && slices.Contains(refused, "writes to numbered Jobs") {
			http.Error(w, "not now", http.StatusUnprocessableEntity)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	s.Cleanup(server.Close)
	s.must(os.WriteFile(api.kubeconfig, fmt.Appendf(nil,
		"{clusters: [{name: a, cluster: {server: %q}}], contexts: [{name: a, context: {cluster: a}}], current-context: a}", server.URL), 0o600))
	return api
}

func TestANewLeaderWhoseCacheLagsDoesNotGrantTheSameRoomAgain(t *testing.T) {
	for _, refused := range [][]string{{}, {"streamed lists"}} {
		t.Run(fmt.Sprint("without ", refused), func(t *testing.T) {
			s := newScenario(t)
			sluice.Stop()
			defer func() { s.must(sluice.Start(t.Context())) }()
			leader, err := bed.StartSluice(t.Context(), bed.SluiceBinary(), "--leader-elect=true")
			s.must(err)
			defer leader.Stop()
			s.free(0)
			s.class("NAME", 100)
			s.policy("NAME", licences("1", "1h"))
			s.queue(testbed.Queue{GPUs: 8})
			s.submit("patient")
			s.await("patient", s.held("0 free"))
			api := s.laggingAPI(refused...)
			standby, err := bed.StartSluice(t.Context(), bed.SluiceBinary(), "--leader-elect=true", "--kubeconfig="+api.kubeconfig)
			s.must(err)
			defer standby.Stop()

			api.lag.Lock()
			catchUp := sync.OnceFunc(api.lag.Unlock)
			defer catchUp()
			s.submit("urgent", priority(s.name))
			s.await("urgent", s.held("0 free"))
			s.free(1)
			s.await("urgent", admitted)
			leader.Stop()
			s.eventually(logged(standby, "Successfully acquired lease"))
			// All that the standby has seen is one free seat, and one Job that waits for it.
			s.remains("patient", 4*time.Second, s.held("0 free"))
			catchUp()
			s.eventually(deciding(standby))
			s.free(2)
			s.await("patient", admitted)
		})
	}
}

func TestALeaderThatMakesNoPassFailsItsProbe(t *testing.T) {
	s := newScenario(t)
	sluice.Stop()
	defer func() { s.must(sluice.Start(t.Context())) }()
	leader, err := bed.StartSluice(t.Context(), bed.SluiceBinary(), "--leader-elect=true")
	s.must(err)
	defer leader.Stop()
	s.heat(91)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1})
	api, probes := s.laggingAPI(), testbed.FreeAddress()
	standby, err := bed.Run(t.Context(), bed.SluiceBinary(), testbed.Answers("http://"+probes+"/readyz", ""),
		"run", "--kubeconfig="+api.kubeconfig, "--health-probe-bind-address="+probes, "--metrics-bind-address=0")
	s.must(err)
	defer standby.Stop()
	probe := func(words string) func() error {
		return func() error {
			answer := s.scrape("http://" + probes + "/healthz?verbose")
			return unless(strings.Contains(answer, words), "the probe says %s", answer)
		}
	}
	s.must(probe("[+]passes ok")())

	// A new leader whose cache never catches up makes no pass.
	api.lag.Lock()
	catchUp := sync.OnceFunc(api.lag.Unlock)
	defer catchUp()
	s.submit("train")
	s.await("train", s.held())
	leader.Stop()
	s.eventually(probe("[-]passes failed"))
	catchUp()
	s.eventually(probe("[+]passes ok"))
}
