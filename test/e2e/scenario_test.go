package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

// patience bounds waits that are not themselves under test.
const patience = 90 * time.Second

var scenarios atomic.Int32

// A scenario is one test's corner of the cluster. Its name is that of its provider, and by default of its namespace,
// queue, flavor, policy and check. In YAML and series, NAME stands for it.
type scenario struct {
	*testing.T
	name       string
	namespaces []string
	checks     []string
	backend    *backend
	// mayPause is set once a policy has had a pause. Until then, no running Workload may be written to.
	mayPause bool
}

func newScenario(t *testing.T) *scenario {
	s := &scenario{T: t, name: fmt.Sprintf("s%d", scenarios.Add(1)), backend: newBackend(t, prometheus.URL)}
	s.provider(s.backend.URL)
	t.Cleanup(s.finish)
	return s
}

func parallel(t *testing.T) *scenario {
	t.Parallel()
	return newScenario(t)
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

func (s *scenario) provider(url string) {
	s.Helper()
	s.apply(`{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: NAME}, spec: {timeout: 2s, prometheus: {url: "` + url + `"}}}`)
}

func policyManifest(name, spec string) string {
	return "apiVersion: sluice.dev/v1alpha1\nkind: GatePolicy\nmetadata: {name: " + name + "}\nspec:\n  " + strings.ReplaceAll(strings.TrimSpace(spec), "\n", "\n  ") + "\n"
}

// policy applies a policy and its check.
func (s *scenario) policy(name, spec string) {
	s.Helper()
	s.apply(policyManifest(name, spec) + "---" + testbed.CheckManifest(name))
	s.checks = append(s.checks, s.named(name))
	s.mayPause = s.mayPause || strings.Contains(spec, "pause:")
}

// thermostat is a gate on the series that s.heat sets, with more fields if given.
func thermostat(more string) string {
	return `gates: [{name: temperature, provider: NAME, ttl: 1s, ` + more + ` promql: {query: 'max(temp{test="NAME"})', threshold: {below: 85}}}]` + "\n"
}

func (s *scenario) heat(degrees float64) { s.Helper(); s.set(`temp{test="NAME"}`, degrees) }

func (s *scenario) set(series string, value float64) {
	s.Helper()
	s.must(prometheus.Set(s.Context(), s.named(series), value))
}

// queue fills in the scenario's name wherever q leaves one out, and waits until the queue is active.
func (s *scenario) queue(q testbed.Queue) {
	s.Helper()
	name := s.inactiveQueue(q)
	s.eventually(func() error {
		var queue kueue.ClusterQueue
		return errors.Join(s.get(name, &queue), conditionIs(queue.Status.Conditions, kueue.ClusterQueueActive, metav1.ConditionTrue, ""))
	})
}

func (s *scenario) inactiveQueue(q testbed.Queue) string {
	s.Helper()
	all := func(names []string) []string {
		if names == nil {
			return []string{s.name}
		}
		return strings.Fields(s.named(strings.Join(names, " ")))
	}
	if q.Name = s.named(q.Name); q.Name == "" {
		q.Name = s.name
	}
	q.Namespaces, q.Checks = all(q.Namespaces), all(q.Checks)
	s.namespaces = append(s.namespaces, q.Namespaces...)
	s.must(bed.CreateQueue(s.Context(), q))
	return q.Name
}

// otherCheck makes someone else's check, NAME-other, which stays Pending until the test answers for it.
func (s *scenario) otherCheck() {
	s.Helper()
	const name = "NAME-other"
	s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: ` + name + `}, spec: {controllerName: example.com/other}}`)
	s.must(bed.Client.Status().Patch(s.Context(), &kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: s.named(name)}}, merge(
		`{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Test", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`)))
}

func merge(patch string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(patch)) }

func (s *scenario) get(name string, object client.Object) error {
	return bed.Client.Get(s.Context(), client.ObjectKey{Name: s.named(name)}, object)
}

type jobOption func(*batchv1.Job)

func priority(class string) jobOption {
	return func(job *batchv1.Job) { job.Labels["kueue.x-k8s.io/priority-class"] = class }
}

func annotated(key, value string) jobOption {
	return func(job *batchv1.Job) { metav1.SetMetaDataAnnotation(&job.Spec.Template.ObjectMeta, key, value) }
}

func pods(count int32) jobOption { return func(job *batchv1.Job) { job.Spec.Parallelism = &count } }

func (s *scenario) in(namespace, queue string) jobOption {
	return func(job *batchv1.Job) {
		job.Namespace, job.Labels["kueue.x-k8s.io/queue-name"] = s.named(namespace), s.named(queue)
	}
}

func (s *scenario) newJob(name string, options ...jobOption) *batchv1.Job {
	job := testbed.NewJob(s.name, name, s.name, 1)
	for _, option := range options {
		option(job)
	}
	return job
}

func (s *scenario) submit(name string, options ...jobOption) {
	s.Helper()
	s.must(s.createJob(name, options))
}

// createJob tries again when the API server's call to Kueue's webhook meets a connection that has just been closed.
func (s *scenario) createJob(name string, options []jobOption) error {
	return retry.OnError(retry.DefaultBackoff, apierrors.IsInternalError, func() error { return bed.Client.Create(s.Context(), s.newJob(name, options...)) })
}

// submitMany submits job-000 and so on, several at a time.
func (s *scenario) submitMany(count int, optionsOf func(i int) []jobOption) {
	s.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		var options []jobOption
		if optionsOf != nil {
			options = optionsOf(i)
		}
		group.Go(func() error { return s.createJob(fmt.Sprintf("job-%03d", i), options) })
	}
	s.must(group.Wait())
}

func (s *scenario) finishJob(job string) {
	s.Helper()
	s.must(bed.Finish(s.Context(), s.workload(job).Namespace, job))
}

// editWorkload changes the status of a Job's Workload, and returns the API server's answer.
func (s *scenario) editWorkload(job string, edit func(*kueue.Workload)) (err error) {
	s.Helper()
	s.eventually(func() error {
		wl := s.workload(job).DeepCopy()
		edit(wl)
		if err = bed.Client.Status().Update(s.Context(), wl); err != nil && strings.Contains(err.Error(), "the object has been modified") {
			return err
		}
		return nil
	})
	return err
}

// answer plays the controller of someone else's check.
func (s *scenario) answer(job string, state kueue.CheckState, delay *int32) {
	s.Helper()
	s.must(s.editWorkload(job, func(wl *kueue.Workload) {
		for i := range wl.Status.AdmissionChecks {
			if entry := &wl.Status.AdmissionChecks[i]; string(entry.Name) == s.named("NAME-other") {
				entry.State, entry.Message, entry.LastTransitionTime, entry.RequeueAfterSeconds = state, "said by another", metav1.Now(), delay
			}
		}
	}))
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

func (s *scenario) workloads() map[string]testbed.Version { return history.Latest(s.namespaces...) }

func (s *scenario) workload(job string) testbed.Version {
	s.Helper()
	return s.await(job, func(testbed.Version) error { return nil })
}

// await returns the Job's Workload once it is as wanted.
func (s *scenario) await(job string, wanted func(testbed.Version) error) (wl testbed.Version) {
	s.Helper()
	s.eventually(func() error {
		var exists bool
		if wl, exists = s.workloads()[job]; !exists {
			return fmt.Errorf("%s has no Workload", job)
		}
		return described(wl, wanted(wl))
	})
	return wl
}

func (s *scenario) remains(job string, period time.Duration, wanted func(testbed.Version) error) {
	s.Helper()
	s.consistently(period, func() error { wl := s.workload(job); return described(wl, wanted(wl)) })
}

func described(wl testbed.Version, err error) error {
	if err == nil {
		return nil
	}
	var state []string
	for _, condition := range wl.Status.Conditions {
		state = append(state, fmt.Sprintf("%s=%s (%s)", condition.Type, condition.Status, condition.Reason))
	}
	for _, entry := range wl.Status.AdmissionChecks {
		state = append(state, fmt.Sprintf("%s is %s: %q", entry.Name, entry.State, entry.Message))
	}
	return fmt.Errorf("%s %w; %s", testbed.JobOf(wl.Workload), err, strings.Join(state, ", "))
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// admitted is also true once it has finished, when Kueue v0.15.0 takes the condition back.
func admitted(wl testbed.Version) error {
	condition := meta.FindStatusCondition(wl.Status.Conditions, kueue.WorkloadAdmitted)
	return unless(wl.Is(kueue.WorkloadAdmitted) || condition != nil && condition.Reason == kueue.WorkloadFinished, "is not admitted")
}

func backingOff(wl testbed.Version) error {
	state := wl.Status.RequeueState
	return unless(!wl.Is(kueue.WorkloadQuotaReserved) && state != nil && state.RequeueAt != nil, "is not backing off")
}

// says wants a reserved Workload whose check is in a state, with all the given words in its message.
func (s *scenario) says(check string, state kueue.CheckState, words ...string) func(testbed.Version) error {
	return func(wl testbed.Version) error {
		entry := wl.Check(s.named(check))
		return unless(wl.Is(kueue.WorkloadQuotaReserved) && entry.State == state && containsAll(entry.Message, words...), "is not reserved and %s with %q", state, words)
	}
}

func (s *scenario) held(words ...string) func(testbed.Version) error {
	return s.says("NAME", kueue.CheckStatePending, append(words, ": ")...)
}

func containsAll(text string, words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// matching lists, in order, the Jobs whose Workloads are as wanted.
func (s *scenario) matching(wanted func(testbed.Version) error) []string {
	var jobs []string
	for job, wl := range s.workloads() {
		if wanted(wl) == nil {
			jobs = append(jobs, job)
		}
	}
	slices.Sort(jobs)
	return jobs
}

func (s *scenario) count(wanted func(testbed.Version) error, count int) func() error {
	return func() error {
		jobs := s.matching(wanted)
		return unless(len(jobs) == count, "want %d such Jobs, have %d: %.200s", count, len(jobs), strings.Join(jobs, " "))
	}
}

// versions is the history of one Job's Workloads.
func (s *scenario) versions(job string) []testbed.Version {
	return slices.DeleteFunc(history.In(s.namespaces...), func(wl testbed.Version) bool { return testbed.JobOf(wl.Workload) != job })
}

// writes lists Sluice's attempts to write to this scenario's Workloads since a time.
func (s *scenario) writes(since time.Time) []testbed.Write {
	s.Helper()
	writes, err := bed.SluiceWrites()
	s.must(err)
	return slices.DeleteFunc(writes, func(w testbed.Write) bool {
		return w.At.Before(since) || !slices.Contains(s.namespaces, w.Object.Namespace)
	})
}

func conditionIs(conditions []metav1.Condition, kind string, status metav1.ConditionStatus, words ...string) error {
	found := meta.FindStatusCondition(conditions, kind)
	return unless(found != nil && found.Status == status && containsAll(found.Reason+" "+found.Message, words...), "want %s=%s with %q, have %+v", kind, status, words, found)
}

func (s *scenario) checkIs(status metav1.ConditionStatus, words ...string) func() error {
	return func() error {
		var check kueue.AdmissionCheck
		return errors.Join(s.get(s.name, &check), conditionIs(check.Status.Conditions, kueue.AdmissionCheckActive, status, words...))
	}
}

func (s *scenario) policyIs(name string, status metav1.ConditionStatus, words ...string) func() error {
	return func() error {
		var policy v1alpha1.GatePolicy
		if err := errors.Join(s.get(name, &policy), conditionIs(policy.Status.Conditions, v1alpha1.ConditionReady, status, words...)); err != nil {
			return err
		}
		return unless(policy.Status.Conditions[0].ObservedGeneration == policy.Generation, "the condition is of an earlier generation")
	}
}

func (s *scenario) providerIs(status metav1.ConditionStatus, words ...string) func() error {
	return func() error {
		var provider v1alpha1.GateProvider
		return errors.Join(s.get(s.name, &provider), conditionIs(provider.Status.Conditions, v1alpha1.ConditionReady, status, words...))
	}
}

// gateIs waits until the policy's status shows its first gate in a state.
func (s *scenario) gateIs(state v1alpha1.GateState, words ...string) (gate v1alpha1.GateStatus) {
	s.Helper()
	s.eventually(func() error {
		var policy v1alpha1.GatePolicy
		if err := s.get(s.name, &policy); err != nil || len(policy.Status.Gates) == 0 {
			return errors.Join(err, errors.New("the policy shows no gates"))
		}
		gate = policy.Status.Gates[0]
		return unless(gate.State == state && containsAll(gate.Message, words...), "want %s with %q, have %+v", state, words, gate)
	})
	return gate
}

func (s *scenario) awaitEvent(job, reason string, words ...string) {
	s.Helper()
	wl := s.workload(job)
	s.eventually(func() error {
		events, err := bed.Kubectl(s.Context(), "", "get", "events", "-n", wl.Namespace, "--field-selector", "involvedObject.name="+wl.Name+",reason="+reason, "-o", "jsonpath={.items[*].message}")
		return errors.Join(err, unless(events != "" && containsAll(events, words...), "want a %s event with %q, have %q", reason, words, events))
	})
}

func (s *scenario) restartSluice(stop func()) {
	s.Helper()
	stop()
	s.must(sluice.Start(s.Context()))
}

// needsNoConversion skips a test on a Kueue that stores v1beta1, since every write then goes through Kueue.
func (s *scenario) needsNoConversion() {
	s.Helper()
	stored, err := bed.Kubectl(s.Context(), "", "get", "crd", "workloads.kueue.x-k8s.io", "-o", "jsonpath={.status.storedVersions}")
	s.must(err)
	if !strings.Contains(stored, kueue.GroupVersion.Version) {
		s.Skip("this Kueue stores", stored)
	}
}
