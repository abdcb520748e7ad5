package cloud

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// describe shows the pool that the fewest machines can be added to: of those that the gate lists, or Workloads use.
// It is Closed if that is none, unless one of the pool's Nodes is idle.
func (t *tally) describe() providers.Description {
	listed := map[*offer]bool{}
	for _, entry := range t.gate.pools {
		if entry.InstanceType != "" {
			listed[t.offerOf(pool{}.with(entry))] = true
		}
	}
	worst := providers.Description{State: providers.Open, Message: fmt.Sprintf("%s has %d instances; the verdict depends on the Workload", t.Region, len(t.Instances))}
	fewest := math.Inf(1)
	for _, o := range slices.SortedFunc(maps.Values(t.offers), choosierFirst) {
		// A pool that only a mistake in some Job's selectors names says nothing about the gate.
		if !listed[o] && (o.unknown != "" || o.cost.Impossible != "") {
			continue
		}
		description, machines := t.describeOffer(o)
		if description.State == providers.Unknown {
			return description
		}
		if machines < fewest {
			worst, fewest = description, machines
		}
	}
	return worst
}

func (t *tally) describeOffer(o *offer) (providers.Description, float64) {
	if o.unknown != "" {
		return providers.Description{Message: o.unknown}, 0
	}
	description := providers.Description{State: providers.Open}
	machines, words := 0.0, cmp.Or(o.cost.Impossible, o.unusable)
	if o.mayUseQuota() {
		machines = math.Inf(1)
		for _, charge := range o.cost.Charges {
			quota, listed := t.Quotas[charge.Quota]
			if !listed || quota.Unknown != "" {
				return providers.Description{Message: cmp.Or(quota.Unknown, "the cloud does not report quota "+charge.Quota)}, 0
			}
			if fit := math.Floor(max(0, t.free(charge.Quota)) / charge.Amount); fit < machines {
				machines, words = fit, t.roomIn(charge.Quota).String()
				description.Value, description.Bound = new(quota.Used), fmt.Sprintf("at most %s %s", text.Number(quota.Limit), quota.Unit)
				description.Headroom, description.Upper = new(t.free(charge.Quota)), new(quota.Limit)
				description.Claimed = new(t.late[charge.Quota] + t.standing().spent[charge.Quota])
			}
		}
	} else if len(o.reservations) > 0 {
		words = t.reservedRoom(o)
	} else if o.cost.Unknown != "" {
		return providers.Description{Message: o.cost.Unknown}, 0
	}
	for _, r := range o.reservations {
		machines += max(0, float64(r.Free)-t.late[slotsOf(r)]-t.standing().spent[slotsOf(r)])
	}
	if machines == 0 && !t.hasIdleNode(o) {
		description.State = providers.Closed
	}
	description.Message = fmt.Sprintf("room for %s more %s; %s", text.Number(machines), o.pool.machine, words)
	return description, machines
}

func (t *tally) hasIdleNode(o *offer) bool {
	return len(t.waiting[o]) == 0 && slices.ContainsFunc(t.nodes[o.pool.machine], func(n node) bool { return len(n.Members) == 0 && o.holds(n, t.Zones) })
}
