package cloud

import (
	"maps"
	"slices"
)

// A plan is the machines to add for some waiting pods, and what they take. It never changes.
type plan struct {
	*survey
	waiting  pods
	machines map[*pool]int
	// crowded holds the pools whose machines are a worst case, as unlike pods wait for the same Nodes.
	crowded map[*pool]bool
	spent   amounts
}

func (s *survey) planFor(waiting pods) *plan {
	p := &plan{survey: s, waiting: waiting, machines: map[*pool]int{}, crowded: map[*pool]bool{}, spent: amounts{}}
	pools := waiting.pools()
	for _, each := range pools {
		if own := waiting.in(each); slices.ContainsFunc(pools, func(other *pool) bool { return other != each && each.overlaps(other) }) {
			// Two pools must not both count on one Node's room.
			p.machines[each], p.crowded[each] = own.total(), true
		} else {
			p.machines[each], p.crowded[each] = own.nodes(), len(own) > 1
		}
		each.spend(p.machines[each], p.spent, p.free)
	}
	return p
}

// free is what is left of a quota after the plan.
func (p *plan) free(id string) float64 {
	return p.quotas[id].Limit - p.quotas[id].Used - p.late[id] - p.spent[id]
}

func (p *plan) limit(id string) float64 { return p.quotas[id].Limit }

// A change is what granting some more pods would do to a plan.
type change struct {
	*plan
	own   pods
	after *plan
}

// changeFor charges a crowded pool afresh. Its machines are only a bound, and pods that do not raise the bound may
// still need a Node that was never granted.
func (p *plan) changeFor(own pods) change {
	c := change{plan: p, own: own, after: p.planFor(p.waiting.plus(own))}
	afresh := pods{}
	for f, count := range p.waiting {
		if c.after.crowded[f.pool] && slices.ContainsFunc(own.pools(), f.pool.overlaps) {
			afresh[f] = count
		}
	}
	if len(afresh) > 0 {
		rest := maps.Clone(p.waiting)
		maps.DeleteFunc(rest, func(f *fit, _ int) bool { return afresh[f] > 0 })
		c.plan, c.own = p.planFor(rest), own.plus(afresh)
	}
	return c
}

func (c change) added(id string) float64 { return c.after.spent[id] - c.spent[id] }
