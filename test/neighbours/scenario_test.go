package neighbours

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

// patience is far shorter than the delays that the tests' policies ask for.
const patience = time.Minute

var scenarios atomic.Int32

// A scenario is one test's corner of the cluster. Its name is that of its namespace, queue, provider, policy and check, and its
// flavors are NAME-h100 and NAME-a100. In YAML and series, NAME stands for it.
type scenario struct {
	*testing.T
	name string
}

func parallel(t *testing.T) *scenario {
	t.Parallel()
	s := &scenario{T: t, name: fmt.Sprintf("s%d", scenarios.Add(1))}
	s.apply(`{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: NAME}, spec: {prometheus: {url: "` + prometheus.URL + `"}}}`)
	return s
}

func (s *scenario) named(text string) string { return strings.ReplaceAll(text, "NAME", s.name) }

func (s *scenario) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scenario) apply(manifests string) {
	s.Helper()
	s.must(bed.Apply(s.Context(), s.named(manifests)))
}

func (s *scenario) eventually(check func() error) {
	s.Helper()
	s.must(testbed.Await(s.Context(), patience, func(context.Context) error { return check() }))
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// heatGate is closed on the flavors that s.heat makes hot.
const heatGate = `{name: temperature, provider: NAME, ttl: 1s, promql: {query: 'temp{test="NAME"}',
  match: {flavor: "workload.flavorsByResource['nvidia.com/gpu']"}, threshold: {below: 85}}}`

const hot, cool = 91, 60

func (s *scenario) heat(h100, a100 float64) {
	s.Helper()
	s.must(prometheus.SetAll(s.Context(), map[string]float64{
		s.named(`temp{test="NAME",flavor="NAME-h100"}`): h100, s.named(`temp{test="NAME",flavor="NAME-a100"}`): a100,
	}))
}

func teamGate(gpus int) string {
	return fmt.Sprintf("{name: team, tenantQuota: {limits: {%s: %d}}}", testbed.GPU, gpus)
}

// policy applies the policy and its check, and waits until that version is in force.
func (s *scenario) policy(settings string, gates ...string) {
	s.Helper()
	s.apply(fmt.Sprintf("{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: NAME}, spec: {gates: [%s], %s}}\n---%s",
		strings.Join(gates, ", "), settings, testbed.CheckManifest("NAME")))
	s.eventually(func() error {
		var policy v1alpha1.GatePolicy
		s.must(bed.Client.Get(s.Context(), client.ObjectKey{Name: s.name}, &policy))
		ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady)
		return unless(ready != nil && ready.Status == "True" && ready.ObservedGeneration == policy.Generation, "the policy is %+v", ready)
	})
}

// queue has so many GPUs of each flavor, Sluice's check first, and what else q says.
func (s *scenario) queue(gpus int, q testbed.Queue) {
	s.Helper()
	q.Name, q.Namespaces, q.Checks = s.name, []string{s.name}, append([]string{s.name}, q.Checks...)
	q.GPUs, q.Flavor, q.SecondFlavor = gpus, s.named("NAME-h100"), s.named("NAME-a100")
	s.must(bed.CreateQueue(s.Context(), q))
	s.awaitQueue()
}

func (s *scenario) awaitQueue() {
	s.Helper()
	s.eventually(func() error {
		var queue kueue.ClusterQueue
		s.must(bed.Client.Get(s.Context(), client.ObjectKey{Name: s.name}, &queue))
		return unless(meta.IsStatusConditionTrue(queue.Status.Conditions, kueue.ClusterQueueActive), "the queue is %+v", queue.Status.Conditions)
	})
}

type jobOption func(*batchv1.Job)

func pods(count int32) jobOption { return func(job *batchv1.Job) { job.Spec.Parallelism = &count } }

// submit makes a Job of one GPU, and waits for its Workload.
func (s *scenario) submit(name string, options ...jobOption) {
	s.Helper()
	job := testbed.NewJob(s.name, name, s.name, 1)
	for _, option := range options {
		option(job)
	}
	s.must(bed.Client.Create(s.Context(), job))
	s.await(name, func(testbed.Version) error { return nil })
}

func (s *scenario) finish(job string) {
	s.Helper()
	s.must(bed.Finish(s.Context(), s.name, job))
}

func (s *scenario) explains(job, words string) {
	s.Helper()
	output, err := exec.CommandContext(s.Context(), bed.SluiceBinary(), "explain", job, "-n", s.name, "--kubeconfig", bed.Kubeconfig).CombinedOutput()
	if err != nil || !strings.Contains(string(output), words) {
		s.Errorf("explain does not say %q: %v\n%s", words, err, output)
	}
}
