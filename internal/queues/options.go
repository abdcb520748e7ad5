package queues

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// maxOptions bounds the work for one Workload. Their number is a product, over its pod sets and the resource groups.
const maxOptions = 64

// Flavors are the ResourceFlavors, by name.
type Flavors struct {
	Labels      map[string]map[string]string
	Tolerations map[string][]corev1.Toleration
	Taints      map[string][]corev1.Taint
	HasTopology map[string]bool
}

// FlavorsOf picks them out.
func FlavorsOf(cluster workload.Cluster) Flavors {
	return Flavors{Labels: cluster.Flavors, Tolerations: cluster.Tolerations, Taints: cluster.Taints, HasTopology: cluster.HasTopology}
}

// Options lists, in Kueue's order, the assignments that a queue could give these pod sets, were they not steered.
// It reports false if there would be too many.
func (f Flavors) Options(queue *Queue, demands []workload.Demand) ([]*workload.Assignment, bool) {
	options := []*workload.Assignment{{ClusterQueue: queue.Name}}
	for i, demand := range demands {
		// Kueue gives all the pod sets of a group the flavors of its first.
		leader := slices.IndexFunc(demands[:i], func(d workload.Demand) bool { return d.Group != "" && d.Group == demand.Group })
		choices := f.flavorChoices(demand, queue)
		var longer []*workload.Assignment
		for _, begun := range options {
			for _, flavors := range choices {
				if leader >= 0 && !agree(flavors, begun.PodSets[leader].Flavors) {
					continue
				}
				sets := append(slices.Clip(begun.PodSets), demand.On(flavors))
				longer = append(longer, &workload.Assignment{ClusterQueue: queue.Name, PodSets: sets})
			}
			if len(longer) > maxOptions {
				return nil, false
			}
		}
		options = longer
	}
	options = slices.DeleteFunc(options, func(a *workload.Assignment) bool {
		return slices.ContainsFunc(a.Uses(), func(use workload.Use) bool { return use.Thousandths > queue.Quotas[use.Of].Most })
	})
	for i := range options {
		options[i] = options[i].Shared()
	}
	return options, true
}

func agree(a, b map[string]string) bool {
	for resource, flavor := range a {
		if other, has := b[resource]; has && other != flavor {
			return false
		}
	}
	return true
}

// flavorChoices lists the ways to give each of a pod's resources a flavor. It leaves out those that the queue does not cover.
func (f Flavors) flavorChoices(demand workload.Demand, queue *Queue) []map[string]string {
	choices := []map[string]string{{}}
	for _, group := range queue.Groups {
		requested := slices.DeleteFunc(slices.Clone(group.Resources), func(name corev1.ResourceName) bool { return demand.Each[name] == 0 })
		if len(requested) == 0 {
			continue
		}
		var longer []map[string]string
		for _, begun := range choices[:min(len(choices), maxOptions+1)] {
			for _, flavor := range group.Flavors {
				if !f.suits(flavor, demand.Pod) || !f.suitsTopology(flavor, demand, group, queue) {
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
func (f Flavors) suits(flavor string, pod *providers.Pod) bool {
	labels, exists := f.Labels[flavor]
	tolerations := slices.Concat(pod.Tolerations, f.Tolerations[flavor])
	if !exists || slices.ContainsFunc(f.Taints[flavor], func(taint corev1.Taint) bool {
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
