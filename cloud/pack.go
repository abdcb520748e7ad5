package cloud

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/providers"
)

func nodesFor(count, slots, perNode int) int {
	perNode = max(1, perNode)
	return (max(0, count-slots) + perNode - 1) / perNode
}

// pods counts some that are on no Node yet, by the fit that each is charged by.
type pods map[*fit]int

func (b pods) total() (total int) {
	for _, count := range b {
		total += count
	}
	return total
}

func (b pods) plus(more pods) pods {
	sum := maps.Clone(b)
	for f, count := range more {
		sum[f] += count
	}
	return sum
}

func (b pods) in(p *pool) pods {
	part := pods{}
	for f, count := range b {
		if f.pool == p {
			part[f] = count
		}
	}
	return part
}

func (b pods) pools() (pools []*pool) {
	for f := range b {
		if !slices.Contains(pools, f.pool) {
			pools = append(pools, f.pool)
		}
	}
	slices.SortFunc(pools, choosierFirst)
	return pools
}

// nodes is the most Nodes that the pods of one pool can need. That is exact for one shape. With several, the scheduler may spread
// small pods over the Nodes meant for large ones, so it is the best of three bounds: a Node for each pod; every pod
// as large as the largest; and one shape's pods on Nodes that each keep room for all the others.
func (b pods) nodes() int {
	total := b.total()
	most := total
	for main, count := range b {
		others, smaller, follow := b.besides(main)
		if follow && smaller {
			most = min(most, nodesFor(total, main.slots, main.perNode))
		}
		if follow && len(b) > 1 && b.fitBeside(main, others) {
			most = min(most, nodesFor(count, main.slotsBeside(others), main.perNodeOf(main.room, others)))
		}
	}
	return most
}

// besides sums the pods of the other shapes. It reports whether each is no larger than one of main's, and whether each
// can follow those to any Node.
func (b pods) besides(main *fit) (others providers.Resources, smaller, follow bool) {
	others, smaller = providers.Resources{}, true
	for f, count := range b {
		if f == main {
			continue
		}
		if f.Solitary || main.Solitary || f.nodes != main.nodes && (!f.follows(main.shape) || !f.nodes.covers(main.nodes)) {
			return nil, false, false
		}
		for name, request := range f.Requests {
			others[name] += request * float64(count)
			smaller = smaller && request <= main.Requests[name]
		}
	}
	return others, smaller, true
}

// fitBeside reports whether a Node with one of main's pods has room for all the others.
func (b pods) fitBeside(main *fit, others providers.Resources) bool {
	if main.perNodeOf(main.room, others) == 0 {
		return false
	}
	for f := range b {
		for name, room := range f.room {
			if _, shared := main.Requests[name]; !shared && (others[name] > room || slices.ContainsFunc(main.nodes.freeOf(name), func(free float64) bool { return free < others[name] })) {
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

// covers reports whether a set has every Node of another. Both list theirs in the survey's order.
func (set *nodeSet) covers(other *nodeSet) bool {
	missing := other.list
	for _, n := range set.list {
		if len(missing) > 0 && missing[0].Node == n.Node {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}
