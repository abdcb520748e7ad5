// Package autoscaler plays a node autoscaler and the kubelets, for the GPU pods of one namespace.
package autoscaler

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/test/internal/fakecloud"
	"sluice.dev/sluice/test/internal/testbed"
)

const (
	// groupKey labels and taints a group's Nodes, with the namespace as its value.
	groupKey = "example.com/node-group"
	interval = 250 * time.Millisecond
	bootTime = 500 * time.Millisecond
)

// A Group launches like instances for the pending pods of a namespace.
type Group struct {
	Client    client.Client
	Cloud     *fakecloud.Cloud
	Namespace string
	Template  fakecloud.Instance

	// nodes has when each instance was launched, or the zero time once it has joined.
	nodes map[string]time.Time
}

// Flavor is a ResourceFlavor whose pods go to the group's Nodes, with more node labels if given.
func (g *Group) Flavor(name, labels string) string {
	return fmt.Sprintf(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: %s}, spec: {nodeLabels: {%[2]s: %[3]s, %[4]s}, tolerations: [{key: %[2]s, value: %[3]s}]}}`,
		name, groupKey, g.Namespace, labels)
}

// Run returns nil when ctx ends. The cloud keeps the launches that it refused.
func (g *Group) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
		if err := g.step(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

// Launch adds a machine, which joins the cluster a moment later. It must not be called while Run runs.
func (g *Group) Launch() (string, error) {
	id, err := g.Cloud.Launch(g.Template)
	if err != nil {
		return "", err
	}
	if g.nodes == nil {
		g.nodes = map[string]time.Time{}
	}
	g.nodes[id] = time.Now()
	return id, nil
}

func gpusOf(pod corev1.Pod) int {
	amount := pod.Spec.Containers[0].Resources.Requests[testbed.GPU]
	return int(amount.Value())
}

func (g *Group) step(ctx context.Context) error {
	size, free := g.Cloud.Machine(g.Template.Machine).GPUs, map[string]int{}
	for id, launched := range g.nodes {
		if free[id] = size; !launched.IsZero() && time.Since(launched) > bootTime {
			if err := g.join(ctx, id); err != nil {
				return err
			}
			g.nodes[id] = time.Time{}
		}
	}
	var pods corev1.PodList
	if err := g.Client.List(ctx, &pods, client.InNamespace(g.Namespace)); err != nil {
		return err
	}
	var pending []int
	for _, pod := range pods.Items {
		switch {
		case pod.Status.Phase == corev1.PodSucceeded:
		case pod.Spec.NodeName == "":
			pending = append(pending, gpusOf(pod))
		default:
			free[pod.Spec.NodeName] -= gpusOf(pod)
		}
	}
	slices.SortFunc(pending, func(a, b int) int { return cmp.Compare(b, a) })
	for _, gpus := range pending {
		ids := slices.Sorted(maps.Keys(free))
		if at := slices.IndexFunc(ids, func(id string) bool { return free[id] >= gpus }); at >= 0 {
			free[ids[at]] -= gpus
		} else if id, refusal := g.Launch(); refusal == nil {
			free[id] = size - gpus
		}
	}
	return nil
}

func (g *Group) join(ctx context.Context, id string) error {
	machine := g.Cloud.Machine(g.Template.Machine)
	amount := func(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }
	room := corev1.ResourceList{corev1.ResourceCPU: amount(machine.VCPUs - 1), corev1.ResourceMemory: amount(machine.GiB << 29), corev1.ResourcePods: amount(110), testbed.GPU: amount(machine.GPUs)}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: id, Labels: g.Cloud.NodeLabels(g.Template)},
		Spec:       corev1.NodeSpec{ProviderID: g.Cloud.ProviderID(id)},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}
	node.Labels[groupKey], node.Labels[corev1.LabelHostname] = g.Namespace, id
	if err := g.Client.Create(ctx, node); err != nil {
		return err
	}
	// This replaces the taint that the API server gives a new Node.
	taints := fmt.Sprintf(`{"spec": {"taints": [{"key": %q, "value": %q, "effect": "NoSchedule"}]}}`, groupKey, g.Namespace)
	return g.Client.Patch(ctx, node, client.RawPatch(types.MergePatchType, []byte(taints)))
}

// Running lists the pods that are on a Node and have not ended, by their Job.
func (g *Group) Running(ctx context.Context) (map[string][]corev1.Pod, error) {
	var pods corev1.PodList
	err := g.Client.List(ctx, &pods, client.InNamespace(g.Namespace))
	running := map[string][]corev1.Pod{}
	for _, pod := range pods.Items {
		if job := pod.Labels[batchv1.JobNameLabel]; pod.Spec.NodeName != "" && pod.Status.Phase != corev1.PodSucceeded {
			running[job] = append(running[job], pod)
		}
	}
	return running, err
}

// Succeed ends pods as their kubelet would.
func (g *Group) Succeed(ctx context.Context, pods []corev1.Pod) error {
	for i := range pods {
		if err := g.Client.Status().Patch(ctx, &pods[i], client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Succeeded"}}`))); err != nil {
			return err
		}
	}
	return nil
}
