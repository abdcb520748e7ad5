package multikueue

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

const (
	// patience bounds waits that are not themselves under test.
	patience = 90 * time.Second
	// gated and dispatching are the checks of Sluice and MultiKueue.
	gated, dispatching = "NAME", "NAME-workers"
	// thermostat holds jobs on each flavor that s.heat has made hot. The flavors are NAME and NAME-spare.
	thermostat = `gates: [{name: temperature, provider: NAME, ttl: 1s, promql: {query: 'max by (flavor) (temp{test="NAME"})',
  match: {flavor: "workload.flavorsByResource['nvidia.com/gpu']"}, threshold: {below: 85}}}]`
	hot, cool = 91, 60
)

var scenarios atomic.Int32

// A scenario is one test's corner of every cluster. In YAML and series, NAME stands for its name.
type scenario struct {
	*testing.T
	name string
}

// newScenario gives the manager a check that dispatches to the given workers.
func newScenario(t *testing.T, workers ...*cluster) *scenario {
	s := &scenario{t, fmt.Sprintf("s%d", scenarios.Add(1))}
	var names []string
	for _, worker := range workers {
		names = append(names, worker.name)
	}
	s.apply(manager, testbed.MultiKueueCheckManifest(dispatching, names...))
	return s
}

func parallel(t *testing.T, workers ...*cluster) *scenario {
	t.Parallel()
	return newScenario(t, workers...)
}

func needsAManagerThatWaits(t *testing.T) {
	if !managerWaits {
		t.Skip("this Kueue dispatches whatever other checks say")
	}
}

func (s *scenario) named(text string) string { return strings.ReplaceAll(text, "NAME", s.name) }

func (s *scenario) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scenario) apply(on *cluster, manifests string) {
	s.Helper()
	s.must(on.Apply(s.Context(), s.named(manifests)))
}

// gate applies a policy named NAME, with its provider and its check.
func (s *scenario) gate(on *cluster, policy string) {
	s.Helper()
	provider := `{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: NAME}, spec: {prometheus: {url: "%s"}}}`
	s.apply(on, fmt.Sprintf(provider, prometheus.URL)+"\n---\n"+policy+"\n---"+testbed.CheckManifest(gated))
}

func (s *scenario) thermostat(on *cluster, settings string) {
	s.Helper()
	s.gate(on, "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: NAME}, spec: {"+thermostat+", "+settings+"}}")
}

func (s *scenario) set(series string, value float64) {
	s.Helper()
	s.must(prometheus.Set(s.Context(), s.named(series), value))
}

func (s *scenario) heat(flavor string, degrees float64) {
	s.Helper()
	s.set(`temp{test="NAME",flavor="`+flavor+`"}`, degrees)
}

// queue makes or changes the scenario's queue, and waits until it is active.
func (s *scenario) queue(on *cluster, q testbed.Queue, checks ...string) {
	s.Helper()
	q.Name, q.Namespaces, q.SecondFlavor = s.name, []string{s.name}, s.named(q.SecondFlavor)
	q.Checks = strings.Fields(s.named(strings.Join(checks, " ")))
	s.must(on.CreateQueue(s.Context(), q))
	s.eventually(func() error {
		var queue kueue.ClusterQueue
		err := on.Client.Get(s.Context(), client.ObjectKey{Name: s.name}, &queue)
		active := meta.IsStatusConditionTrue(queue.Status.Conditions, kueue.ClusterQueueActive)
		return errors.Join(err, unless(active, "the queue on %s is %+v", on.name, queue.Status.Conditions))
	})
}

func (s *scenario) newJob(name string) *batchv1.Job { return testbed.NewJob(s.name, name, s.name, 1) }

// submit gives a Job to the manager.
func (s *scenario) submit(job *batchv1.Job) {
	s.Helper()
	// Kueue's webhook would set this, but only once its cache has the queue.
	job.Spec.ManagedBy = new(kueue.MultiKueueControllerName)
	s.must(manager.Client.Create(s.Context(), job))
}

func (s *scenario) eventually(check func() error) {
	s.Helper()
	s.must(testbed.Await(s.Context(), patience, func(context.Context) error { return check() }))
}

func (s *scenario) consistently(period time.Duration, check func() error) {
	s.Helper()
	for end := time.Now().Add(period); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		s.must(check())
	}
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// versions is the history of a Job's Workloads on one cluster. A copy has no owner, so this goes by their names.
func (s *scenario) versions(on *cluster, job string) []testbed.Version {
	return slices.DeleteFunc(on.history.In(s.name), func(wl testbed.Version) bool { return !strings.HasPrefix(wl.Name, "job-"+job+"-") })
}

// is checks the newest version of a Job's Workload.
func (s *scenario) is(on *cluster, job string, wanted func(testbed.Version) bool) func() error {
	return func() error {
		versions := s.versions(on, job)
		if len(versions) == 0 {
			return fmt.Errorf("%s has no Workload on %s", job, on.name)
		}
		wl := versions[len(versions)-1]
		return unless(!wl.Deleted && wanted(wl), "%s on %s is not as wanted: %+v", job, on.name, wl.Status)
	}
}

func queued(wl testbed.Version) bool { return !wl.Is(kueue.WorkloadQuotaReserved) }

func backingOff(wl testbed.Version) bool {
	state := wl.Status.RequeueState
	return queued(wl) && wl.Status.Admission == nil && state != nil && state.RequeueAt != nil
}

func (s *scenario) says(state kueue.CheckState) func(testbed.Version) bool {
	return func(wl testbed.Version) bool { return !queued(wl) && wl.Check(s.name).State == state }
}

func (s *scenario) held(wl testbed.Version) bool {
	return s.says(kueue.CheckStatePending)(wl) && strings.Contains(wl.Check(s.name).Message, "temperature: 91")
}

func (s *scenario) started(on *cluster) []string {
	s.Helper()
	jobs, err := on.Started(s.Context(), s.name)
	s.must(err)
	return jobs
}

func (s *scenario) runs(on *cluster, job string) func() error {
	return func() error {
		return unless(slices.Contains(s.started(on), job), "%s does not run on %s", job, on.name)
	}
}

// wasCopiedOnce fails if the manager has had to make a Job's copy again, or its spec was changed.
func (s *scenario) wasCopiedOnce(on *cluster, job string) {
	s.Helper()
	versions := s.versions(on, job)
	changed := func(wl testbed.Version) bool {
		return wl.UID != versions[0].UID || wl.Generation != versions[0].Generation
	}
	s.must(unless(!slices.ContainsFunc(versions, changed), "the copy of %s was edited or made again", job))
}

// command runs Sluice's command line as a cluster's administrator, and returns its words on one line.
func (s *scenario) command(on *cluster, line string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), on.SluiceBinary(), strings.Fields(s.named(line))...)
	cmd.Env = append(on.Env(), "KUBECONFIG="+on.Kubeconfig)
	output, err := cmd.CombinedOutput()
	s.must(unless(err == nil, "sluice %s: %v\n%s", line, err, output))
	return strings.Join(strings.Fields(string(output)), " ")
}
