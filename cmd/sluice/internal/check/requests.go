package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/workload"
)

// podRequests works out what Kueue counts for one pod, in Kueue's order. The notes say what it could not count.
func podRequests(b *manifest.Bundle, namespace string, template *corev1.PodSpec) (requests corev1.ResourceList, notes []string) {
	pod := template.DeepCopy()
	if name := pod.RuntimeClassName; name != nil && len(pod.Overhead) == 0 {
		if at := slices.IndexFunc(b.RuntimeClasses, func(class nodev1.RuntimeClass) bool { return class.Name == *name }); at < 0 {
			notes = append(notes, fmt.Sprintf("RuntimeClass %q is not in the files, so its overhead is not counted.", *name))
		} else if overhead := b.RuntimeClasses[at].Overhead; overhead != nil {
			pod.Overhead = overhead.PodFixed
		}
	}
	if len(pod.ResourceClaims) > 0 {
		notes = append(notes, "Devices in resourceClaims are not counted. To count them, pass a Workload that has its quota.")
	}
	defaults := defaultRequests(b.LimitRanges, namespace)
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			resources := &containers[i].Resources
			resources.Requests = merged(defaults, resources.Requests)
			if len(resources.Requests)+len(resources.Limits) == 0 && pod.Resources == nil {
				notes = append(notes, "A container requests nothing. If a LimitRange of its namespace gives it defaults, add that to the files.")
			}
		}
	}
	requests = workload.PodRequests(pod)
	for _, config := range b.KueueConfigs {
		requests = transformed(requests, config)
	}
	return roundedUp(requests), notes
}

// roundedUp counts as Kueue does: cpu in thousandths, and all else in whole units.
func roundedUp(requests corev1.ResourceList) corev1.ResourceList {
	for name, amount := range requests {
		scale := resource.Scale(0)
		if name == corev1.ResourceCPU {
			scale = resource.Milli
		}
		amount.RoundUp(scale)
		requests[name] = amount
	}
	return requests
}

// defaultRequests fills in a LimitRange as the API server does. Of several, Kueue takes the first that has a value.
func defaultRequests(ranges []corev1.LimitRange, namespace string) (defaults corev1.ResourceList) {
	for _, limitRange := range ranges {
		for _, item := range limitRange.Spec.Limits {
			// One with no namespace is meant to be applied beside the job.
			if item.Type == corev1.LimitTypeContainer && cmp.Or(limitRange.Namespace, namespace) == namespace {
				defaults = merged(item.Min, item.Max, item.Default, item.DefaultRequest, defaults)
			}
		}
	}
	return defaults
}

// merged lets later lists win.
func merged(lists ...corev1.ResourceList) corev1.ResourceList {
	all := corev1.ResourceList{}
	for _, list := range lists {
		maps.Copy(all, list)
	}
	return all
}

func transformed(requests corev1.ResourceList, config manifest.KueueConfig) corev1.ResourceList {
	maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return slices.ContainsFunc(config.Resources.ExcludeResourcePrefixes, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) })
	})
	result, outputs := maps.Clone(requests), map[corev1.ResourceName]float64{}
	for _, rule := range config.Resources.Transformations {
		input, requested := requests[rule.Input]
		if !requested {
			continue
		}
		amount := input.AsApproximateFloat64()
		if factor, has := requests[rule.MultiplyBy]; has {
			amount *= factor.AsApproximateFloat64()
			result[rule.Input] = quantityOf(amount)
		}
		if rule.Strategy == "Replace" {
			delete(result, rule.Input)
		}
		for name, factor := range rule.Outputs {
			outputs[name] += amount * factor.AsApproximateFloat64()
		}
	}
	for name, amount := range outputs {
		before := result[name]
		result[name] = quantityOf(amount + before.AsApproximateFloat64())
	}
	return result
}

func quantityOf(amount float64) resource.Quantity {
	return *resource.NewMilliQuantity(int64(math.Round(min(amount, 1e15)*1000)), resource.DecimalSI)
}
