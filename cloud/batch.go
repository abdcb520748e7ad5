package cloud

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/providers"
)

func nodesFor(pods, slots, perNode int) int {
	perNode = max(1, perNode)
	return (max(0, pods-slots) + perNode - 1) / perNode
}

// A batch is the pods of one pool that are granted and on no Node yet.
type batch map[*fit]int

func (b batch) pods() (total int) {
	for _, pods := range b {
		total += pods
	}
	return total
}

// nodes is the most Nodes that the batch can need. That is exact for one shape. With several, the scheduler may spread
// small pods over the Nodes meant for large ones, so it is the best of three bounds: a Node for each pod; every pod
// as large as the largest; and one shape's pods on Nodes that each keep room for all the others.
func (b batch) nodes() int {
	total := b.pods()
	most := total
	for main, pods := range b {
		others, smaller, follow := b.besides(main)
		if follow && smaller {
			most = min(most, nodesFor(total, main.slots, main.perNode))
		}
		if follow && len(b) > 1 && b.fitBeside(main, others) {
			most = min(most, nodesFor(pods, main.slotsBeside(others), main.perNodeBeside(others)))
		}
	}
	return most
}

// besides sums the pods of the other shapes. It reports whether each is no larger than one of main's, and whether each
// can follow those to any Node.
func (b batch) besides(main *fit) (others providers.Resources, smaller, follow bool) {
	others, smaller = providers.Resources{}, true
	for f, pods := range b {
		if f == main {
			continue
		}
		if f.Solitary || main.Solitary || f.site != main.site && (!f.follows(main.shape) || !f.site.covers(main.site)) {
			return nil, false, false
		}
		for name, request := range f.Requests {
			others[name] += request * float64(pods)
			smaller = smaller && request <= main.Requests[name]
		}
	}
	return others, smaller, true
}

// fitBeside reports whether a Node with one of main's pods has room for all the others.
func (b batch) fitBeside(main *fit, others providers.Resources) bool {
	if main.perNodeBeside(others) == 0 {
		return false
	}
	for f := range b {
		for name, room := range f.room {
			if _, shared := main.Requests[name]; !shared && (others[name] > room || slices.ContainsFunc(main.site.freeOf(name), func(free float64) bool { return free < others[name] })) {
				return false
			}
		}
	}
	return true
}

// follows reports whether the pods ask no more of a new Node than those of another shape do.
func (sh *shape) follows(other *shape) bool {
	for label, value := range sh.NodeSelector {
		if theirs, set := other.NodeSelector[label]; !set || theirs != value {
			return false
		}
	}
	return (sh.NodeAffinity == nil || reflect.DeepEqual(sh.NodeAffinity, other.NodeAffinity)) &&
		!slices.ContainsFunc(other.Tolerations, func(theirs corev1.Toleration) bool {
			// A taint for a device is taken not to be there, or pods without the device could not use this flavor at all.
			return other.Requests[corev1.ResourceName(theirs.Key)] == 0 && !slices.ContainsFunc(sh.Tolerations, func(own corev1.Toleration) bool { return own.MatchToleration(&theirs) })
		})
}

// covers reports whether a site has every Node of another. Both list theirs in the survey's order.
func (st *site) covers(other *site) bool {
	missing := other.nodes
	for _, n := range st.nodes {
		if len(missing) > 0 && missing[0].Node == n.Node {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}
