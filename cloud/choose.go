package cloud

import (
	"cmp"
	"slices"
	"unique"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

type podCount struct {
	shape unique.Handle[string]
	count int
}

// karpentersOrder is that in which it tries the capacity types.
var karpentersOrder = []v1alpha1.CapacityType{v1alpha1.CapacityReserved, v1alpha1.CapacitySpot, v1alpha1.CapacityOnDemand}

// rank orders the pools for so many pods as an autoscaler would try them, and drops those that cannot fit if an earlier
// one does not.
func (s *survey) rank(sh *shape, count int) []*fit {
	all := s.candidatesFor(sh).fits
	if len(all) <= 1 {
		return all
	}
	ranked, known := s.ranked[podCount{sh.key, count}]
	if known {
		return ranked
	}
	machines := func(f *fit) int { return nodesFor(count, 0, f.perNode) }
	all = slices.Clone(all)
	slices.SortFunc(all, func(a, b *fit) int {
		return cmp.Or(
			falseFirst(a.unfit, b.unfit), cmp.Compare(b.pool.weight, a.pool.weight), falseFirst(a.wastesDevices, b.wastesDevices),
			slices.Index(karpentersOrder, a.pool.Capacity)-slices.Index(karpentersOrder, b.pool.Capacity),
			machines(a)-machines(b), cmp.Compare(a.pool.vCPUs, b.pool.vCPUs), cmp.Compare(a.pool.id, b.pool.id),
		)
	})
	for _, f := range all {
		cheaper := func(earlier *fit) bool { return earlier.pool.costsNoMore(machines(earlier), f.pool, machines(f)) }
		if len(ranked) == 0 || f.slots > 0 || !f.unfit && !slices.ContainsFunc(ranked, cheaper) {
			ranked = append(ranked, f)
		}
	}
	s.ranked[podCount{sh.key, count}] = ranked
	return ranked
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// place adds pods of one shape to a job's own. They go where Nodes have room, else to the first pool that can add
// machines, else to the first that could do so later.
func (p *plan) place(sh *shape, count int, own pods) pods {
	ranked := p.rank(sh, count)
	best, bestScore := pods{ranked[0]: count}, -1
	if len(ranked) > 1 {
		for _, choice := range append(wholly(ranked, count), p.spread(ranked, count)...) {
			if score := preference(p.verdictOn(own.plus(choice))); score > bestScore {
				best, bestScore = choice, score
			}
		}
	}
	for f := range best {
		p.chosen[f.pool] = true
	}
	return own.plus(best)
}

func preference(v providers.Verdict) int {
	switch {
	case v.Reason == reasonNodesHaveRoom:
		return 3
	case v.State == providers.Open:
		return 2
	case !v.Hopeless:
		return 1
	default:
		return 0
	}
}

func wholly(fits []*fit, count int) (choices []pods) {
	for _, f := range fits {
		choices = append(choices, pods{f: count})
	}
	return choices
}

// spread gives a choice only if the Nodes of several pools together have room for all the pods.
func (p *plan) spread(fits []*fit, count int) []pods {
	choice := pods{}
	for _, f := range fits {
		if taken := min(count, f.slots-p.waiting[f]); taken > 0 && !slices.ContainsFunc(choice.pools(), f.pool.overlaps) {
			choice[f], count = taken, count-taken
		}
	}
	if count > 0 {
		return nil
	}
	return []pods{choice}
}
