package cloud

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// describe shows the pool that the fewest machines can be added to: of those that the gate lists, or Workloads use.
// It is Closed if that is none, unless one of the pool's Nodes is idle.
func (p *plan) describe() providers.Description {
	worst := providers.Description{State: providers.Open, Message: p.Region + " has been read; the verdict depends on the Workload"}
	fewest := math.Inf(1)
	for _, each := range p.poolsInUse() {
		description, machines := p.describePool(each)
		if description.State == providers.Unknown {
			return description
		}
		if machines < fewest {
			worst, fewest = description, machines
		}
	}
	return worst
}

func (p *plan) poolsInUse() []*pool {
	// A pool that only a mistake in some Job's selectors names, or only its run time, says nothing about the gate.
	pools := slices.DeleteFunc(slices.Collect(maps.Keys(p.chosen)), func(each *pool) bool {
		return each.unknown != "" || each.Outlasts > 0 || each.cost.Impossible != "" && len(each.reservations) == 0
	})
	chosen := len(pools)
	for _, entry := range p.gate.pools {
		spec := specOf(entry)
		spec.Machine, spec.Capacity = entry.InstanceType, cmp.Or(spec.Capacity, v1alpha1.CapacityOnDemand)
		// Where the entry gives no capacity type, the Workloads' pools tell better.
		toldBetter := specOf(entry).Capacity == "" && slices.ContainsFunc(pools[:chosen], func(each *pool) bool { return strings.EqualFold(each.Machine, spec.Machine) })
		if spec.Machine != "" && !toldBetter {
			pools = append(pools, p.poolOf(spec))
		}
	}
	slices.SortFunc(pools, choosierFirst)
	return pools
}

func (p *plan) describePool(of *pool) (providers.Description, float64) {
	if of.unknown != "" {
		return providers.Description{Message: of.unknown}, 0
	}
	description := providers.Description{State: providers.Open}
	machines, words := of.room(p.free), cmp.Or(of.cost.Impossible, p.whyNoReservation(of))
	if of.mayUseQuota() {
		words = "no quota limits them"
		for _, charge := range slices.Backward(p.tightestFirst(of.charges())) {
			quota, listed := p.quotas[charge.Quota]
			if !listed || quota.Unknown != "" {
				return providers.Description{Message: cmp.Or(quota.Unknown, "the cloud does not report quota "+charge.Quota)}, 0
			}
			if !math.IsInf(quota.Limit, 1) {
				words = p.roomIn(charge.Quota).String()
				description.Value, description.Bound = new(quota.Used), fmt.Sprintf("at most %s %s", text.Number(quota.Limit), quota.Unit)
				description.Headroom, description.Upper = new(p.free(charge.Quota)), new(quota.Limit)
				description.Claimed = new(p.late[charge.Quota] + p.spent[charge.Quota])
			}
		}
	} else if len(of.reservations) > 0 {
		words = p.reservedRoom(of)
	} else if of.cost.Unknown != "" {
		return providers.Description{Message: of.cost.Unknown}, 0
	}
	if machines == 0 && !p.hasIdleNode(of) {
		description.State = providers.Closed
	}
	description.Message = fmt.Sprintf("room for %s more %s; %s", text.Number(machines), of.Machine, words)
	return description, machines
}

func (p *plan) hasIdleNode(of *pool) bool {
	return len(p.waiting.in(of)) == 0 && slices.ContainsFunc(p.nodesOfType(of), func(n node) bool { return len(n.Members) == 0 && of.holds(n, p.Zones) })
}
