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
// machines for all, else to several.
func (p *plan) place(sh *shape, count int, own pods) pods {
	ranked := p.rank(sh, count)
	best, bestScore := pods{ranked[0]: count}, -1
	if len(ranked) > 1 {
		scoreOf := func(choice pods) int { return preference(p.verdictOn(own.plus(choice))) }
		spread := p.spread(ranked, count, own)
		spreadScore := scoreOf(spread)
		for _, f := range ranked {
			score := spreadScore
			if spread[f] != count {
				score = scoreOf(pods{f: count})
			}
			if score > bestScore {
				best, bestScore = pods{f: count}, score
			}
		}
		// Pods that must wait are spread too: if they are granted, the autoscaler gives them all the room that there is.
		if spreadScore > bestScore || spreadScore == bestScore && bestScore < mayLaunch {
			best = spread
		}
	}
	for f := range best {
		p.chosen[f.pool] = true
	}
	return own.plus(best)
}

// The preferences among verdicts, from the least.
const (
	hopeless = iota
	mustWait
	mayLaunch
	needsNoNode
)

func preference(v providers.Verdict) int {
	switch {
	case v.Reason == reasonNodesHaveRoom:
		return needsNoNode
	case v.State == providers.Open:
		return mayLaunch
	case !v.Hopeless:
		return mustWait
	default:
		return hopeless
	}
}

// spread fills the pools in turn, as autoscalers launch for each pod: their Nodes, then what is free, then what could
// become free. Any pods that are left go to the last pool that can grow, whose limit is thus the one to raise.
func (p *plan) spread(fits []*fit, count int, own pods) pods {
	if len(own) > 0 {
		p = p.planFor(p.waiting.plus(own))
	}
	choice, spent, grown := pods{}, amounts{}, []*fit{}
	last := fits[0]
	overlaps := func(f *fit) bool { return choice[f] == 0 && slices.ContainsFunc(choice.pools(), f.pool.overlaps) }
	for _, f := range fits {
		if taken := min(count, f.slots-p.waiting[f]); taken > 0 && !overlaps(f) {
			choice[f], count = taken, count-taken
		}
	}
	for _, available := range []func(string) float64{p.free, p.limit} {
		free := func(id string) float64 { return available(id) - spent[id] }
		for _, f := range fits {
			// A second type under the same limits adds no room worth having.
			rival := func(g *fit) bool { return g != f && g.pool.NodePool == f.pool.NodePool && g.pool.line == f.pool.line }
			if count == 0 || f.unfit || slices.ContainsFunc(grown, rival) || overlaps(f) {
				continue
			}
			if machines := int(min(float64(nodesFor(count, 0, f.perNode)), f.pool.room(free))); machines > 0 {
				f.pool.spend(machines, spent, free)
				taken := min(count, machines*f.perNode)
				choice[f], count, grown = choice[f]+taken, count-taken, append(grown, f)
				last = f
			}
		}
	}
	if count > 0 {
		choice[last] += count
	}
	return choice
}
