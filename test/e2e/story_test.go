package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/internal/story"
	"sluice.dev/sluice/test/internal/testbed"
)

// The engine's tests play the same stories on the simulated Kueue.
func TestStoriesEndOnTheRealKueueAsOnTheSimulatedOne(t *testing.T) {
	t.Parallel()
	for _, each := range slices.Concat(story.OfKueue, story.OfOrder, story.OfPreemption, story.OfThePreemptionGate) {
		if !each.Long {
			t.Run(each.Name, func(t *testing.T) { each.Play(newPlayer(parallel(t))) })
		}
	}
}

// A player plays a story on the test bed.
type player struct {
	*scenario
	prefix string
	setup  story.Setup
	jobs   map[string]story.Job
}

func newPlayer(s *scenario) *player {
	p := &player{scenario: s, prefix: s.name + "-", jobs: map[string]story.Job{}}
	for _, team := range story.Teams {
		s.namespaces = append(s.namespaces, p.prefix+team)
		s.apply(fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", p.prefix+team))
	}
	s.class(p.prefix+story.Urgent, story.UrgentPriority)
	p.Heat()
	return p
}

func (p *player) Configure(setup story.Setup) {
	p.Helper()
	if setup.PreemptionGate && !bed.KueueKnows(testbed.PreemptionGateFeature) {
		p.Skip("this Kueue has no preemption gates")
	}
	before := p.setup.Objects(p.prefix, p.name)
	p.setup, p.setup.Queues = setup, slices.Clone(setup.Queues)
	if len(setup.Gates) > 0 {
		p.policy(p.name, setup.Policy(p.name))
		p.eventually(p.policyIs(p.name, metav1.ConditionTrue))
		p.awaitReading()
	}
	if setup.PreemptionGate {
		for _, team := range story.Teams {
			p.must(bed.GatePreemption(p.Context(), p.prefix+team))
		}
	}
	if setup.NoUrgentClass {
		p.must(bed.Client.Delete(p.Context(), &kueue.WorkloadPriorityClass{ObjectMeta: metav1.ObjectMeta{Name: p.prefix + story.Urgent}}))
	}
	objects := setup.Objects(p.prefix, p.name)
	for _, flavor := range objects.Flavors {
		p.applyKueue("ResourceFlavor", flavor.ObjectMeta, flavor.Spec)
	}
	for _, queue := range objects.ClusterQueues {
		p.applyKueue("ClusterQueue", queue.ObjectMeta, queue.Spec)
	}
	for _, queue := range before.LocalQueues {
		if !slices.ContainsFunc(objects.LocalQueues, func(kept kueue.LocalQueue) bool { return kept.Name == queue.Name }) {
			p.must(bed.Client.Delete(p.Context(), &queue))
		}
	}
	for _, queue := range objects.LocalQueues {
		p.applyKueue("LocalQueue", queue.ObjectMeta, queue.Spec)
	}
	for _, queue := range objects.LocalQueues {
		want := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[*queue.Spec.StopPolicy == kueue.None]
		p.eventually(func() error {
			p.must(bed.Client.Get(p.Context(), client.ObjectKeyFromObject(&queue), &queue))
			return conditionIs(queue.Status.Conditions, kueue.LocalQueueActive, want)
		})
	}
}

func (p *player) applyKueue(kind string, metadata metav1.ObjectMeta, spec any) {
	p.Helper()
	manifest, err := yaml.Marshal(map[string]any{"apiVersion": kueue.GroupVersion.String(), "kind": kind, "metadata": metadata, "spec": spec})
	p.must(err)
	p.apply(string(manifest))
}

func (p *player) Submit(job story.Job) {
	p.Helper()
	p.jobs[job.Name] = job
	p.submit(job.Name, p.in(p.prefix+job.Team, p.prefix+cmp.Or(job.Queue, story.Shared)), pods(job.Pods), func(made *batchv1.Job) {
		made.Spec.Template.Spec.Containers[0].Resources = job.Requests()
		if job.Urgent {
			priority(p.prefix + story.Urgent)(made)
		}
		if job.Least > 0 {
			made.Annotations = map[string]string{"kueue.x-k8s.io/job-min-parallelism": fmt.Sprint(job.Least)}
		}
	})
	p.workload(job.Name)
	if job.StopTime > 0 {
		p.stopSlowly(job)
	}
	// Ages are told by the second.
	time.Sleep(time.Second)
}

// stopSlowly plays the Job's controller, for a job that starts at once.
func (p *player) stopSlowly(job story.Job) {
	p.Helper()
	target := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: p.prefix + job.Team, Name: job.Name}}
	setActive := func(pods int32) error {
		return bed.Client.Status().Patch(p.Context(), target, merge(fmt.Sprintf(`{"status": {"active": %d}}`, pods)))
	}
	p.await(job.Name, admitted)
	p.must(setActive(job.Pods))
	go func() {
		for p.Context().Err() == nil && !p.workloads()[job.Name].Is(kueue.WorkloadEvicted) {
			time.Sleep(100 * time.Millisecond)
		}
		time.Sleep(job.StopTime)
		// If this fails, the job keeps its quota, and the story says so.
		_ = setActive(0)
	}()
}

func (p *player) End(job string) {
	p.Helper()
	p.await(job, admitted)
	p.finishJob(job)
}

func (p *player) Move(job, queue string) {
	p.Helper()
	target := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: p.prefix + p.jobs[job].Team, Name: job}}
	p.must(bed.Client.Patch(p.Context(), target, merge(fmt.Sprintf(`{"metadata": {"labels": {%q: %q}}}`, testbed.QueueLabel, p.prefix+queue))))
}

func (p *player) Heat(flavors ...string) {
	p.Helper()
	for _, flavor := range []string{story.H100, story.A100} {
		degrees := map[bool]float64{true: 91, false: 60}[slices.Contains(flavors, flavor)]
		p.set(fmt.Sprintf(`temp{test="NAME",flavor=%q}`, p.prefix+flavor), degrees)
	}
	p.awaitReading()
}

// awaitReading waits for a second query, by which time Sluice has the answer to the first.
func (p *player) awaitReading() {
	p.Helper()
	if since := time.Now(); strings.Contains(fmt.Sprint(p.setup.Gates), "promql") {
		p.eventually(func() error { return unless(p.backend.queriesSince(since) > 1, "Sluice has not read the heat") })
	}
}

func (p *player) Wait(d time.Duration) { time.Sleep(d) }

func (p *player) Want(_ time.Duration, running ...string) {
	p.Helper()
	justThese := func() error {
		var have []string
		for name, wl := range p.workloads() {
			if wl.Is(kueue.WorkloadAdmitted) && !wl.Is(kueue.WorkloadFinished) {
				given := wl.Status.Admission.PodSetAssignments[0]
				have = append(have, story.Describe(name, strings.TrimPrefix(string(given.Flavors[story.GPU]), p.prefix), *given.Count, p.jobs[name].Pods))
			}
		}
		slices.Sort(have)
		return unless(slices.Equal(have, running), "%q run, want %q", have, running)
	}
	p.eventually(justThese)
	p.consistently(time.Second, justThese)
}

func (p *player) WantNoQuota(jobs ...string) {
	p.Helper()
	for _, job := range jobs {
		p.await(job, backingOff)
	}
}

func (p *player) WantEvictions(count int) {
	p.Helper()
	have, beingEvicted := 0, map[string]bool{}
	for _, wl := range history.In(p.namespaces...) {
		evicted := wl.Is(kueue.WorkloadAdmitted) && wl.Is(kueue.WorkloadEvicted)
		if evicted && !beingEvicted[wl.Name] {
			have++
		}
		beingEvicted[wl.Name] = evicted
	}
	p.must(unless(have == count, "%d evictions, want %d", have, count))
}

func (p *player) WantRest(d time.Duration) {
	p.Helper()
	since := time.Now()
	time.Sleep(d)
	writes := p.writes(since)
	p.must(unless(len(writes) == 0, "%d more writes", len(writes)))
}
