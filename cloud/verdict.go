package cloud

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

const reasonNodesHaveRoom = "NodesHaveRoom"

func unknown(reason, words string) providers.Verdict {
	return providers.Verdict{Reason: reason, Message: providers.Textf("%s", words)}
}

// verdictOnShape gives one if quota has no part in it: the pods' machines are not known, or none of them would do.
func (s *survey) verdictOnShape(sh *shape) (providers.Verdict, bool) {
	fits := s.candidatesFor(sh).fits
	if len(fits) == 0 {
		return s.uncoveredVerdict(sh), true
	}
	if slices.ContainsFunc(fits, func(f *fit) bool { return f.pool.unknown == "" && f.perNode > 0 }) {
		return providers.Verdict{}, false
	}
	f := slices.MaxFunc(fits, func(a, b *fit) int { return cmp.Compare(a.pool.vCPUs, b.pool.vCPUs) })
	if f.pool.unknown != "" {
		return unknown("UnknownMachine", f.pool.unknown), true
	}
	names := slices.Sorted(maps.Keys(f.Requests))
	name := names[slices.IndexFunc(names, func(name corev1.ResourceName) bool { return f.Requests[name] > f.room[name] })]
	has, ending := "has", "so it can never fit"
	if _, stated := f.allocatable[name]; !stated && len(f.nodes.list) == 0 && f.Requests[name] <= f.pool.machine.Size[name] {
		has, ending = "has about", "so it is not expected to fit; allocatable in the gate's pools corrects that estimate"
	}
	return providers.Verdict{State: providers.Closed, Reason: "PodTooLarge", Own: true, Hopeless: true, Message: providers.Textf(
		"a pod needs %s %s and one %s %s %s for pods, %s", amountOf(name, f.Requests[name]), name, f.pool.Machine, has, amountOf(name, f.room[name]), ending)}, true
}

func amountOf(name corev1.ResourceName, milli float64) fmt.Stringer {
	if name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
		return resource.NewQuantity(int64(milli/account.Milli), resource.BinarySI)
	}
	return text.Number(milli / account.Milli)
}

// verdictOn is Open if the pods need no further Node, or if everything that they add to has room.
func (p *plan) verdictOn(own pods) providers.Verdict {
	c := p.changeFor(own)
	verdict := providers.Verdict{State: providers.Open, Reason: reasonNodesHaveRoom, Message: providers.Textf("needs no further node")}
	// The pools of others count too: these pods may crowd them, or take their reservation.
	for _, each := range c.after.waiting.pools() {
		for i, v := range c.verdictsFor(each) {
			switch {
			case v.State == providers.Open && len(own.in(each)) == 0:
			case verdict.Reason == reasonNodesHaveRoom || severity(v) > severity(verdict):
				verdict = v
			case i == 0 && verdict.State == providers.Open:
				verdict.Message = providers.Textf("%s; and %s", verdict.Message, v.Message)
			}
		}
	}
	if verdict.State == providers.Closed {
		return p.blame(c.after, own, verdict)
	}
	return verdict
}

func severity(v providers.Verdict) int {
	if v.Hopeless {
		return 3
	}
	return slices.Index([]providers.State{providers.Open, providers.Unknown, providers.Closed}, v.State)
}

// blame says so if it is unlike pods that are in the way, which passes once they are on their Nodes.
func (p *plan) blame(after *plan, own pods, verdict providers.Verdict) providers.Verdict {
	for _, each := range own.pools() {
		if !after.crowded[each] {
			continue
		}
		if len(p.waiting) == 0 {
			verdict.Message = providers.Textf("has pods of several sizes, and at worst %s", verdict.Message)
			return verdict
		}
		if alone := p.planFor(pods{}).verdictOn(own); alone.State != providers.Open {
			return alone
		}
		return providers.Verdict{State: providers.Closed, Reason: "OtherPodsFirst", Message: providers.Textf(
			"waits until pods of another size or placement, admitted earlier, are on their %s nodes; at worst the lot %s", each.Machine, verdict.Message)}
	}
	return verdict
}

func (c change) verdictsFor(of *pool) (verdicts []providers.Verdict) {
	more := c.after.machines[of] - c.machines[of]
	if c.added(of.id) > 0 {
		return append(verdicts, c.beyondReservations(of, max(1, more)))
	}
	if len(c.own.in(of)) == 0 && more <= 0 && len(of.reservations) == 0 {
		return nil
	}
	for _, charge := range c.tightestFirst(of.charges()) {
		if c.added(charge.Quota) > 0 && (more > 0 || len(c.own.in(of)) == 0) {
			verdicts = append(verdicts, c.onQuota(of, charge, max(1, more)))
		}
	}
	if len(verdicts) == 0 && more > 0 {
		words := providers.Textf("needs %d more %s, and no quota limits them", more, of.Machine)
		if len(of.reservations) > 0 {
			words = providers.Textf("needs %d more %s; %s", more, of.Machine, c.reservedRoom(of))
		}
		verdicts = append(verdicts, providers.Verdict{State: providers.Open, Reason: "HasRoom", Message: words})
	}
	return verdicts
}

// tightestFirst orders quotas by how many more machines they allow, so that a verdict names the one that matters.
func (p *plan) tightestFirst(charges []account.Charge) []account.Charge {
	if len(charges) <= 1 {
		return charges
	}
	allows := func(charge account.Charge) float64 {
		if p.quotas[charge.Quota].Unknown != "" {
			// Its figures mean nothing, so it ranks with a quota that is not listed.
			return 0
		}
		return p.free(charge.Quota) / charge.Amount
	}
	return slices.SortedStableFunc(slices.Values(charges), func(a, b account.Charge) int { return cmp.Compare(allows(a), allows(b)) })
}

func (c change) beyondReservations(of *pool, more int) providers.Verdict {
	closed := func(reason, why string) providers.Verdict {
		return providers.Verdict{State: providers.Closed, Reason: reason, Message: providers.Textf("needs %d more %s; %s", more, of.Machine, why)}
	}
	switch reserved := of.Capacity == v1alpha1.CapacityReserved; {
	case !reserved && of.cost.Impossible == "":
		return unknown("UnknownQuota", of.cost.Unknown)
	case len(of.reservations) > 0 && c.outgrowsReservations(of):
		verdict := closed("ReservationFull", c.reservedRoom(of)+", so it cannot start unless more is reserved, or its pool may use quota")
		verdict.Own, verdict.Hopeless = true, true
		return verdict
	case len(of.reservations) > 0:
		return closed("ReservationFull", c.reservedRoom(of))
	case reserved:
		verdict := closed("NoReservation", c.whyNoReservation(of))
		// Shorter jobs can use what is left of the Block.
		verdict.Own, verdict.Hopeless = of.Outlasts > 0, of.Outlasts > 0
		return verdict
	default:
		verdict := closed("NotOffered", of.cost.Impossible)
		verdict.Own, verdict.Hopeless = true, true
		return verdict
	}
}

func (p *plan) reservedRoom(of *pool) string {
	free, total, names := 0, 0, []string{}
	for _, r := range of.reservations {
		free += max(0, int(p.free(slotsOf(r))))
		total, names = total+r.Total, append(names, nameOf(r))
	}
	return fmt.Sprintf("%d of %d are free in %s, %s", free, total, text.Line(strings.Join(names, " and "), 200), cmp.Or(of.Zone, p.Region))
}

func (p *plan) roomIn(id string) fmt.Stringer {
	quota := p.quotas[id]
	if math.IsInf(quota.Limit, 1) {
		return providers.Textf("there is no limit in %s", quota.Name)
	}
	return providers.Textf("%s of %s are free in %s%s", text.Number(max(0, p.free(id))), text.Number(quota.Limit), quota.Name, quota.Caveat)
}

func (c change) onQuota(of *pool, charge account.Charge, more int) providers.Verdict {
	quota, listed := c.quotas[charge.Quota]
	if !listed || quota.Unknown != "" {
		verdict := unknown("UnknownQuota", cmp.Or(quota.Unknown, "the cloud does not report quota "+charge.Quota))
		// One answer with a gap must not release a backlog, any more than one failed read.
		if since := c.unknownSince[charge.Quota]; since.Before(c.at) {
			verdict.UnknownSince = since
		}
		return verdict
	}
	added, reserved := c.added(charge.Quota), ""
	if len(of.reservations) > 0 {
		reserved = ", and " + c.reservedRoom(of)
	}
	verdict := providers.Verdict{State: providers.Open, Reason: "HasRoom", Message: providers.Textf(
		"needs %d more %s (%s %s); %s%s", more, of.Machine, text.Number(added), quota.Unit, c.roomIn(charge.Quota), reserved)}
	switch {
	case added <= c.free(charge.Quota):
	case c.outgrows(charge.Quota):
		verdict.State, verdict.Reason, verdict.Own, verdict.Hopeless = providers.Closed, "LargerThanQuota", true, true
		if np := c.nodePools[of.NodePool]; np == nil || np.Halted == "" {
			verdict.Message = providers.Textf("%s, so it cannot start unless that is raised", verdict.Message)
		}
	default:
		verdict.State, verdict.Reason = providers.Closed, "QuotaFull"
	}
	if verdict.State == providers.Closed && of.unusable != "" {
		verdict.Message = providers.Textf("%s; %s", verdict.Message, of.unusable)
	} else if verdict.State == providers.Closed && len(c.own.in(of)) > 0 && len(c.nodesOfType(of)) > 0 && !c.hasNodes(of) {
		verdict.Message = providers.Textf("%s; the %s Nodes that exist do not match its selectors, tolerations or pool", verdict.Message, of.Machine)
	}
	return verdict
}

// outgrows reports whether the pods need more than a whole quota, and more machines than exist.
func (c change) outgrows(id string) bool {
	needed, lacking := 0.0, false
	for f, count := range c.own {
		// A crowded pool's machines are only a bound, and a reservation may spare the quota.
		charges := f.pool.charges()
		if len(f.pool.reservations) > 0 {
			charges = f.pool.limits
		}
		at := slices.IndexFunc(charges, func(charge account.Charge) bool { return charge.Quota == id })
		if machines := nodesFor(count, 0, f.perNode); at >= 0 && !c.after.crowded[f.pool] {
			needed, lacking = needed+float64(machines)*charges[at].Amount, lacking || machines > len(f.nodes.list)
		}
	}
	return lacking && needed > c.limit(id)
}

// hasNodes reports whether Nodes that are busy now could run some of the pods later.
func (c change) hasNodes(of *pool) bool {
	for f := range c.own.in(of) {
		if len(f.nodes.list) > 0 {
			return true
		}
	}
	return false
}
