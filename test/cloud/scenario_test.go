package cloud

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/autoscaler"
	"sluice.dev/sluice/test/internal/fakecloud"
	"sluice.dev/sluice/test/internal/testbed"
)

// patience bounds waits that are not themselves under test.
const patience = 2 * time.Minute

// A vendor has one machine of 8 GPUs, which takes perMachine of one quota.
type vendor struct {
	name, region, machine string
	open                  func(region string) *fakecloud.Cloud
	onDemand, spot        string
	perMachine            int
	// lastCall is the last of every read.
	lastCall string
}

var (
	aws   = vendor{"aws", "us-east-%d", "p5.48xlarge", fakecloud.NewAWS, fakecloud.OnDemandP, fakecloud.SpotP, 192, "ec2:DescribeCapacityReservations"}
	gcp   = vendor{"gcp", "us-central%d", "a3-highgpu-8g", fakecloud.NewGCP, fakecloud.H100s, fakecloud.SpotH100s, 8, "compute.projects.get"}
	azure = vendor{"azure", "eastus%d", fakecloud.ND96, fakecloud.NewAzure, fakecloud.H100Family, fakecloud.SpotCores, 96, fakecloud.ReadUsages}

	scenarios atomic.Int32
)

// A scenario is one test's cloud, and its corner of the cluster.
type scenario struct {
	*testing.T
	vendor
	cloud *fakecloud.Cloud
	// name is that of the provider, and begins those of the lanes.
	name string
}

func newScenario(t *testing.T, v vendor) *scenario {
	number := scenarios.Add(1)
	s := &scenario{T: t, vendor: v, name: fmt.Sprintf("%s%d", v.name, number), cloud: v.open(fmt.Sprintf(v.region, number))}
	t.Cleanup(func() {
		if refused := s.cloud.Refused(); len(refused) > 0 {
			t.Errorf("%d launches were refused, the first as %v", len(refused), refused[0])
		}
		s.cloud.Close()
	})
	s.must(bed.Apply(t.Context(), s.cloud.Manifests(s.name)))
	return s
}

func onEveryCloud(t *testing.T, test func(*scenario)) {
	t.Parallel()
	for _, v := range []vendor{aws, gcp, azure} {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			test(newScenario(t, v))
		})
	}
}

func (s *scenario) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scenario) eventually(check func() error) {
	s.Helper()
	s.must(testbed.Await(s.Context(), patience, func(context.Context) error { return check() }))
}

func (s *scenario) allow(quota string, machines int) {
	s.cloud.Edit(func(state *fakecloud.State) { state.Limits[quota] = machines * s.perMachine })
}

// reread returns once Sluice has decided on a reading begun after now.
func (s *scenario) reread() {
	s.Helper()
	want := s.cloud.Calls(s.lastCall) + 3
	s.eventually(func() error {
		if s.cloud.Calls(s.lastCall) < want {
			return fmt.Errorf("%s is not being called", s.lastCall)
		}
		return nil
	})
}

func (s *scenario) restart() {
	s.Helper()
	restarting.Lock()
	defer restarting.Unlock()
	sluice.Kill()
	// From here on it lists Nodes and Pods in pages, as it must where the API server cannot stream them.
	sluice.Env = append(bed.Env(), "KUBE_FEATURE_WatchListClient=false")
	s.must(sluice.Start(context.WithoutCancel(s.Context())))
}

// A lane is a namespace, queue, flavor, policy, check and node group of one name.
type lane struct {
	*scenario
	*autoscaler.Group
}

// lane lists its pool with the given fields. With none, the flavor's node labels are all that the gate has.
func (s *scenario) lane(suffix string, template fakecloud.Instance, fields string, idle int) lane {
	s.Helper()
	l := s.idleLane(suffix, template, fields)
	for range idle {
		_, err := l.Launch()
		s.must(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- l.Run(s.Context()) }()
	s.Cleanup(func() { s.must(<-ended) })
	return l
}

// idleLane has no autoscaler.
func (s *scenario) idleLane(suffix string, template fakecloud.Instance, fields string) lane {
	s.Helper()
	name := s.name + suffix
	template.Machine = s.machine
	l := lane{s, &autoscaler.Group{Client: bed.Client, Cloud: s.cloud, Namespace: name, Template: template}}
	pools, labels := "", "node.kubernetes.io/instance-type: "+s.machine
	if fields != "" {
		pools, labels = fmt.Sprintf("pools: [{flavor: %s, instanceType: %s, %s}]", name, s.machine, fields), ""
	}
	s.must(bed.CreateQueue(s.Context(), testbed.Queue{Name: name, Namespaces: []string{name}, Checks: []string{name}, GPUs: 1000}))
	s.must(bed.Apply(s.Context(), fmt.Sprintf(`
%[2]s
---
{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: %[1]s}, spec: {backoff: {hold: Forever}, gates: [{name: quota, provider: %[3]s, ttl: 1s, cloud: {%[4]s}}]}}
---`, name, l.Flavor(name, labels), s.name, pools)+testbed.CheckManifest(name)))
	return l
}

func (l lane) submit(name string, pods int32, gpus int) {
	l.Helper()
	job := testbed.NewJob(l.Namespace, name, l.Namespace, gpus)
	job.Spec.Parallelism, job.Spec.Completions = &pods, &pods
	l.must(bed.Client.Create(l.Context(), job))
}

// held waits until so many Jobs are Pending with the words in their message.
func (l lane) held(want int, words string) {
	l.Helper()
	l.eventually(func() error {
		count, last := 0, ""
		for _, wl := range history.Latest(l.Namespace) {
			if entry := wl.Check(l.Namespace); entry.State == kueue.CheckStatePending {
				if last = entry.Message; strings.Contains(last, words) {
					count++
				}
			}
		}
		if count != want {
			return fmt.Errorf("%d Jobs are held with %q, not %d; one says %q", count, words, want, last)
		}
		return nil
	})
}

// runs waits until so many Jobs have pods on Nodes.
func (l lane) runs(want int) {
	l.Helper()
	l.eventually(func() error {
		running, err := l.Running(l.Context())
		if err == nil && len(running) != want {
			return fmt.Errorf("%d Jobs run, not %d", len(running), want)
		}
		return err
	})
}

func (l lane) onlyStarted(want int) {
	l.Helper()
	l.reread()
	started, err := bed.Started(l.Context(), l.Namespace)
	if l.must(err); len(started) != want {
		l.Fatalf("%v have started, and should be %d", started, want)
	}
}

// drain ends each Job once all its pods are on Nodes, until so many are complete.
func (l lane) drain(want int) {
	l.Helper()
	l.eventually(func() error {
		var jobs batchv1.JobList
		l.must(bed.Client.List(l.Context(), &jobs, client.InNamespace(l.Namespace)))
		running, err := l.Running(l.Context())
		l.must(err)
		complete := 0
		for _, job := range jobs.Items {
			if slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobComplete }) {
				complete++
			} else if len(running[job.Name]) == int(*job.Spec.Parallelism) {
				l.must(l.Succeed(l.Context(), running[job.Name]))
			}
		}
		if complete != want {
			return fmt.Errorf("%d Jobs are complete, not %d", complete, want)
		}
		return nil
	})
}
