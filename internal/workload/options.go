package workload

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"sluice.dev/sluice/providers"
)

// maxOptions bounds the work for one Workload. Their number is a product, over its pod sets and the resource groups.
const maxOptions = 64

// Options lists, in Kueue's order, the assignments that a queue could give a Workload at its smallest size, were it not
// steered. There are none if there would be too many.
func (c Cluster) Options(wl *Digest, queue *Queue) []*Assignment {
	options := []*Assignment{{ClusterQueue: queue.Name}}
	for i := range wl.podSets {
		set := &wl.podSets[i]
		count, each := min(set.minCount, set.unfinished()), wl.perPod(i)
		var longer []*Assignment
		for _, flavors := range c.flavorChoices(set.pod, each, queue) {
			assigned := sized(set.name, count, each, flavors)
			for _, begun := range options {
				longer = append(longer, &Assignment{queue.Name, append(slices.Clip(begun.PodSets), assigned)})
			}
			if len(longer) > maxOptions {
				return nil
			}
		}
		options = longer
	}
	options = slices.DeleteFunc(options, func(a *Assignment) bool {
		return slices.ContainsFunc(a.Uses(), func(use Use) bool { return use.Thousandths > queue.Quotas[use.Of].Most })
	})
	for i := range options {
		options[i] = shared(options[i])
	}
	return options
}

// flavorChoices lists the ways to give each of a pod's resources a flavor. It leaves out those that the queue does not cover.
func (c Cluster) flavorChoices(pod *providers.Pod, requests providers.Resources, queue *Queue) []map[string]string {
	choices := []map[string]string{{}}
	for _, group := range queue.Groups {
		requested := slices.DeleteFunc(slices.Clone(group.Resources), func(name corev1.ResourceName) bool { return requests[name] == 0 })
		if len(requested) == 0 {
			continue
		}
		var longer []map[string]string
		for _, begun := range choices[:min(len(choices), maxOptions+1)] {
			for _, flavor := range group.Flavors {
				if !c.suits(flavor, pod) {
					continue
				}
				choice := maps.Clone(begun)
				for _, name := range requested {
					choice[string(name)] = flavor
				}
				longer = append(longer, choice)
			}
		}
		choices = longer
	}
	return choices
}

// suits is Kueue's test: the pod tolerates the flavor's taints, and its selectors agree with the labels that the flavor has.
func (c Cluster) suits(flavor string, pod *providers.Pod) bool {
	labels, exists := c.Flavors[flavor]
	tolerations := slices.Concat(pod.Tolerations, c.Tolerations[flavor])
	if !exists || slices.ContainsFunc(c.Taints[flavor], func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !scheduling.TolerationsTolerateTaint(logr.Discard(), tolerations, &taint, true)
	}) {
		return false
	}
	for key, wanted := range pod.NodeSelector {
		if value, has := labels[key]; has && value != wanted {
			return false
		}
	}
	terms := cmp.Or(pod.NodeAffinity, &corev1.NodeSelector{}).NodeSelectorTerms
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		known := slices.DeleteFunc(slices.Clone(term.MatchExpressions), func(e corev1.NodeSelectorRequirement) bool {
			_, has := labels[e.Key]
			return !has
		})
		selector := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: known}}})
		matches, _ := selector.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}})
		return len(known) == 0 || matches
	})
}
