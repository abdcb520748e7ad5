package workload

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podresource "k8s.io/component-helpers/resource"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/providers"
)

const (
	podSetLabel = "kueue.x-k8s.io/podset"
	// largestAmount is beyond any machine. Adding to a Quantity such as 1e999999999 all but hangs.
	largestAmount = 1e17
)

// PodRequests is what one pod takes. A limit stands in for a missing request, as it does for the API server and Kueue.
func PodRequests(spec *corev1.PodSpec) corev1.ResourceList {
	requestsOf := func(containers []corev1.Container) []corev1.Container {
		lean := make([]corev1.Container, len(containers))
		for i := range containers {
			c := &containers[i]
			lean[i].RestartPolicy, lean[i].Resources.Requests = c.RestartPolicy, bounded(c.Resources.Limits, c.Resources.Requests)
		}
		return lean
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers: requestsOf(spec.Containers), InitContainers: requestsOf(spec.InitContainers), Overhead: bounded(spec.Overhead),
	}}
	if whole := spec.Resources; whole != nil {
		limits, summed := maps.Clone(whole.Limits), podresource.AggregateContainerRequests(pod, podresource.PodResourcesOptions{})
		maps.DeleteFunc(limits, func(name corev1.ResourceName, _ resource.Quantity) bool { _, set := summed[name]; return set })
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: bounded(limits, whole.Requests)}
	}
	return podresource.PodRequests(pod, podresource.PodResourcesOptions{})
}

// bounded merges lists, of which the later win.
func bounded(lists ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, list := range lists {
		for name, amount := range list {
			if amount.Sign() <= 0 {
				amount = resource.Quantity{}
			} else if amount.AsApproximateFloat64() > largestAmount {
				amount = *resource.NewQuantity(largestAmount, amount.Format)
			}
			merged[name] = amount
		}
	}
	return merged
}

// ResourcesOf leaves out what is zero.
func ResourcesOf(list corev1.ResourceList) providers.Resources {
	resources := make(providers.Resources, len(list))
	for name, amount := range list {
		if amount.Sign() > 0 {
			resources[name] = math.Round(min(amount.AsApproximateFloat64(), largestAmount) * 1000)
		}
	}
	return resources
}

// needsOf cuts a pod template down to what decides where its pods can run.
func needsOf(spec *corev1.PodSpec) *providers.Pod {
	return &providers.Pod{
		Requests: ResourcesOf(PodRequests(spec)), NodeSelector: spec.NodeSelector, NodeAffinity: requiredAffinity(spec.Affinity),
		Tolerations: spec.Tolerations, Solitary: solitary(spec),
	}
}

func requiredAffinity(affinity *corev1.Affinity) *corev1.NodeSelector {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	return affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func solitary(spec *corev1.PodSpec) bool {
	if a := spec.Affinity; a != nil && a.PodAntiAffinity != nil && len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 {
		return true
	}
	return slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 || spec.HostNetwork })
	})
}

// A podRecipe is a pod template's needs, and what its admission adds to them.
type podRecipe struct {
	template    *providers.Pod
	count       int32
	totals      corev1.ResourceList
	flavors     map[corev1.ResourceName]string
	tolerations map[string][]corev1.Toleration
}

func (r podRecipe) pod() providers.Pod {
	pod := *r.template
	pod.Requests, pod.Tolerations = maps.Clone(pod.Requests), slices.Clip(pod.Tolerations)
	// Kueue's totals have what a LimitRange or RuntimeClass adds, which the template lacks.
	for name, total := range ResourcesOf(r.totals) {
		if r.count > 0 && (name == corev1.ResourceCPU || name == corev1.ResourceMemory) {
			pod.Requests[name] = max(pod.Requests[name], math.Floor(total/float64(r.count)))
		}
	}
	pod.Requests[corev1.ResourcePods] = 1000
	for _, flavor := range slices.Compact(slices.Sorted(maps.Values(r.flavors))) {
		pod.Tolerations = append(pod.Tolerations, r.tolerations[flavor]...)
	}
	return pod
}

func groupsOf(wl *Digest) []string {
	name := cmp.Or(wl.Annotations[kueue.WorkloadSliceNameAnnotation], wl.Name)
	if wl.Job == "" {
		return []string{name}
	}
	return []string{name, string(wl.Job)}
}

// MemberOf says which pod set a Pod belongs to. Kueue names the Workload on it unless topology-aware scheduling is
// turned off; a Pod is then known by its owner.
func MemberOf(pod *corev1.Pod) (providers.Member, bool) {
	group := cmp.Or(pod.Annotations[kueue.WorkloadSliceNameAnnotation], pod.Annotations[kueue.WorkloadAnnotation])
	if owner := metav1.GetControllerOfNoCopy(pod); group == "" && owner != nil && (owner.Kind == "Job" || pod.Labels[podSetLabel] != "") {
		group = string(owner.UID)
	}
	return providers.Member{Namespace: pod.Namespace, Group: group, PodSet: cmp.Or(pod.Labels[podSetLabel], string(kueue.DefaultPodSetName))}, group != ""
}
