package main

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/test/internal/fakecloud"
	"sluice.dev/sluice/test/internal/testbed"
)

const (
	backlog = "backlog"
	// repeats is for what depends on where a timer happens to stand.
	repeats = 3
)

// scale holds a large backlog, and measures what it costs, how it fails over, and what its backoff does to Kueue.
func (r *rig) scale(count int) {
	must(r.prometheus.Set(r.ctx, backlog, 0))
	r.policy(backlog, threshold, "Forever")
	r.queue(backlog, backlog)
	// Sluice has then made the policy's series.
	r.sleep(quiet)
	submitted := 0
	for _, size := range []int{1, count} {
		r.inParallel(size-submitted, func(i int) error { return r.submitLarge(submitted + i) })
		submitted = size
		r.await(func() bool { return int(r.sluice.decisions("Pending")) >= size }, "all are held")
		r.sleep(2 * time.Second)
		r.idle(size)
	}
	r.failOver("stopped cleanly", syscall.SIGTERM)
	r.failOver("killed", syscall.SIGKILL)
	r.backOff()
	r.fleet(count)
}

// submitLarge makes a Job whose pod template is 10 KiB of environment variables.
func (r *rig) submitLarge(i int) error {
	large := job(backlog, i)
	for n := range 10 {
		container := &large.Spec.Template.Spec.Containers[0]
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", n), Value: strings.Repeat("x", 1000)})
	}
	return r.bed.Client.Create(r.ctx, large)
}

func (r *rig) idle(held int) {
	const window = 10 * time.Second
	began, reads := time.Now(), r.reads.Load()
	passes, passTime := r.sluice.metric("sluice_pass_duration_seconds_count"), r.sluice.metric("sluice_pass_duration_seconds_sum")
	r.sleep(window)
	reads = r.reads.Load() - reads
	made, failed := r.writes(backlog, began)
	fmt.Printf("%d held, for ten TTLs: %d reads, %d writes, %.1f ms a pass; %s\n", held, reads, made+failed,
		1000*(r.sluice.metric("sluice_pass_duration_seconds_sum")-passTime)/(r.sluice.metric("sluice_pass_duration_seconds_count")-passes), r.sluice.memory())
}

// failOver counts until the standby has made a pass that it may act on.
func (r *rig) failOver(how string, signal syscall.Signal) {
	var took []float64
	for range repeats {
		standby := r.startReplica()
		r.sleep(2 * time.Second)
		began := time.Now()
		r.sluice.Signal(signal)
		r.await(func() bool { return standby.metric("sluice_leader") == 1 }, "the standby decides")
		r.sluice, took = standby, append(took, time.Since(began).Seconds())
	}
	slices.Sort(took)
	fmt.Printf("leader %s: the standby decides after %.1f s; %s\n", how, took, r.sluice.memory())
}

func (r *rig) fleet(workloads int) {
	cloud := fakecloud.NewAWS("us-east-1")
	defer cloud.Close()
	r.apply("%s", cloud.Manifests("aws"))
	r.policy(backlog, threshold, "Forever", "{name: quota, provider: aws, cloud: {pools: [{flavor: backlog, instanceType: p5.48xlarge}]}}")
	nodes, pods, labels := workloads/5, 2*workloads, map[string]string{corev1.LabelInstanceTypeStable: "p5.48xlarge"}
	for i := range 20 {
		labels[fmt.Sprint("example.com/a-typical-label-", i)] = "a-typical-value"
	}
	r.inParallel(nodes, func(i int) error {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("node-", i), Labels: labels}}
		node.Status.Allocatable = corev1.ResourceList{testbed.GPU: resource.MustParse("8"), corev1.ResourcePods: resource.MustParse("110")}
		return r.bed.Client.Create(r.ctx, node.DeepCopy())
	})
	r.inParallel(pods, func(i int) error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: backlog, Name: fmt.Sprint("pod-", i)}, Spec: job(backlog, i).Spec.Template.Spec}
		pod.Spec.NodeName = fmt.Sprint("node-", i%nodes)
		return r.bed.Client.Create(r.ctx, pod)
	})
	r.sleep(quiet)
	fmt.Printf("with a cloud gate, %d Nodes and %d Pods: %s\n", nodes, pods, r.sluice.memory())
}
