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

// refuse turns away pods that no amount of quota would run.
func refuse(f *fit) (providers.Verdict, bool) {
	o := f.site.offer
	if o.unknown != "" {
		return unknown("UnknownMachine", o.unknown), true
	}
	if f.perNode > 0 {
		return providers.Verdict{}, false
	}
	names := slices.Sorted(maps.Keys(f.Requests))
	name := names[slices.IndexFunc(names, func(name corev1.ResourceName) bool { return f.Requests[name] > f.room[name] })]
	has, ending := "has", "so it can never fit"
	if _, stated := f.allocatable[name]; !stated && !f.site.measured && f.Requests[name] <= o.machine.Size[name] {
		has, ending = "has about", "so it is not expected to fit; allocatable in the gate's pools corrects that estimate"
	}
	return providers.Verdict{State: providers.Closed, Reason: "PodTooLarge", Own: true, Hopeless: true, Message: providers.Textf(
		"a pod needs %s %s and one %s %s %s for pods, %s", amountOf(name, f.Requests[name]), name, o.pool.machine, has, amountOf(name, f.room[name]), ending)}, true
}

func amountOf(name corev1.ResourceName, milli float64) fmt.Stringer {
	if name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
		return resource.NewQuantity(int64(milli/account.Milli), resource.BinarySI)
	}
	return text.Number(milli / account.Milli)
}

// A change is what granting some pods would do to the plan.
type change struct {
	*tally
	own           batches
	before, after *plan
}

// changeFor charges a crowded pool afresh. Its machines are only a bound, and pods that do not raise the bound may
// still need a Node that was never granted.
func (t *tally) changeFor(own batches) change {
	all := t.waiting.plus(own)
	c := change{tally: t, own: own, after: t.planFor(all)}
	for o := range t.waiting {
		for mine := range own {
			if !c.after.crowded[o] || !o.overlaps(mine) {
				continue
			}
			if c.tally == t {
				c.tally, c.own = &tally{survey: t.survey, waiting: maps.Clone(t.waiting)}, maps.Clone(own)
			}
			delete(c.waiting, o)
			c.own[o] = all[o]
		}
	}
	c.before = c.standing()
	return c
}

// verdictOn is Open if the pods need no further Node, or if everything that they add to has room.
func (t *tally) verdictOn(own batches) providers.Verdict {
	c := t.changeFor(own)
	verdict := providers.Verdict{State: providers.Open, Reason: "NodesHaveRoom", Message: providers.Textf("needs no further node")}
	// The pools of others count too: these pods may crowd them, or take their reservation.
	for _, o := range slices.SortedFunc(maps.Keys(c.after.machines), choosierFirst) {
		for _, v := range c.verdictsFor(o) {
			if v.State == providers.Open && own[o] == nil {
				continue
			}
			if verdict.Reason == "NodesHaveRoom" || severity(v) > severity(verdict) {
				verdict = v
			}
		}
	}
	if verdict.State == providers.Closed {
		return c.blame(own, verdict)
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
func (c change) blame(own batches, verdict providers.Verdict) providers.Verdict {
	for _, o := range slices.SortedFunc(maps.Keys(own), choosierFirst) {
		if !c.after.crowded[o] {
			continue
		}
		if len(c.waiting) == 0 && c.own[o].pods() == own[o].pods() && len(c.own) == len(own) {
			verdict.Message = providers.Textf("has pods of several sizes, and at worst %s", verdict.Message)
			return verdict
		}
		alone := tally{survey: c.survey, waiting: batches{}}
		if v := alone.verdictOn(own); v.State != providers.Open {
			return v
		}
		return providers.Verdict{State: providers.Closed, Reason: "OtherPodsFirst", Message: providers.Textf(
			"waits until pods of another size or placement, admitted earlier, are on their %s nodes; at worst the lot %s", o.pool.machine, verdict.Message)}
	}
	return verdict
}

func (c change) added(id string) float64 { return c.after.spent[id] - c.before.spent[id] }

func (c change) verdictsFor(o *offer) (verdicts []providers.Verdict) {
	more := c.after.machines[o] - c.before.machines[o]
	if c.added(o.overflow) > 0 {
		return append(verdicts, c.beyondReservations(o, max(1, more)))
	}
	if c.own[o] == nil && more <= 0 && len(o.reservations) == 0 {
		return nil
	}
	for _, charge := range o.cost.Charges {
		if c.added(charge.Quota) > 0 && (more > 0 || c.own[o] == nil) {
			verdicts = append(verdicts, c.onQuota(o, charge, max(1, more)))
		}
	}
	if len(verdicts) == 0 && more > 0 {
		words := providers.Textf("needs %d more %s, and no quota limits them", more, o.pool.machine)
		if len(o.reservations) > 0 {
			words = providers.Textf("needs %d more %s; %s", more, o.pool.machine, c.reservedRoom(o))
		}
		verdicts = append(verdicts, providers.Verdict{State: providers.Open, Reason: "HasRoom", Message: words})
	}
	return verdicts
}

func (c change) beyondReservations(o *offer, more int) providers.Verdict {
	closed := func(reason, why string) providers.Verdict {
		return providers.Verdict{State: providers.Closed, Reason: reason, Message: providers.Textf("needs %d more %s; %s", more, o.pool.machine, why)}
	}
	switch reserved := o.pool.capacity == v1alpha1.CapacityReserved; {
	case !reserved && o.cost.Impossible == "":
		return unknown("UnknownQuota", o.cost.Unknown)
	case len(o.reservations) > 0:
		return closed("ReservationFull", c.reservedRoom(o))
	case reserved:
		return closed("NoReservation", o.unusable)
	default:
		verdict := closed("NotOffered", o.cost.Impossible)
		verdict.Own, verdict.Hopeless = true, true
		return verdict
	}
}

func (t *tally) reservedRoom(o *offer) string {
	free, total, names := 0, 0, []string{}
	for _, r := range o.reservations {
		free += max(0, r.Free-int(t.late[slotsOf(r)]+t.standing().spent[slotsOf(r)]))
		total, names = total+r.Total, append(names, nameOf(r))
	}
	return fmt.Sprintf("%d of %d are free in %s, %s", free, total, text.Line(strings.Join(names, " and "), 200), cmp.Or(o.pool.zone, t.Region))
}

// free is what is left of a quota after all that was granted.
func (t *tally) free(id string) float64 {
	return t.Quotas[id].Limit - t.Quotas[id].Used - t.late[id] - t.standing().spent[id]
}

func (t *tally) roomIn(id string) fmt.Stringer {
	quota := t.Quotas[id]
	if math.IsInf(quota.Limit, 1) {
		return providers.Textf("there is no limit in %s", quota.Name)
	}
	return providers.Textf("%s of %s are free in %s", text.Number(max(0, t.free(id))), text.Number(quota.Limit), quota.Name)
}

func (c change) onQuota(o *offer, charge account.Charge, more int) providers.Verdict {
	quota, listed := c.Quotas[charge.Quota]
	if !listed || quota.Unknown != "" {
		verdict := unknown("UnknownQuota", cmp.Or(quota.Unknown, "the cloud does not report quota "+charge.Quota))
		// One answer with a gap must not release a backlog, any more than one failed read.
		if since := c.unknownSince[charge.Quota]; since.Before(c.at) {
			verdict.UnknownSince = since
		}
		return verdict
	}
	added, reserved := c.added(charge.Quota), ""
	if len(o.reservations) > 0 {
		reserved = ", and " + c.reservedRoom(o)
	}
	verdict := providers.Verdict{State: providers.Open, Reason: "HasRoom", Message: providers.Textf(
		"needs %d more %s (%s %s); %s%s", more, o.pool.machine, text.Number(added), quota.Unit, c.roomIn(charge.Quota), reserved)}
	switch {
	case added <= c.free(charge.Quota):
	case !c.after.crowded[o] && len(o.reservations) == 0 && c.outgrows(o, quota.Limit/charge.Amount):
		verdict.State, verdict.Reason, verdict.Own, verdict.Hopeless = providers.Closed, "LargerThanQuota", true, true
		verdict.Message = providers.Textf("%s, so it cannot start unless that is raised", verdict.Message)
	default:
		verdict.State, verdict.Reason = providers.Closed, "QuotaFull"
	}
	if verdict.State == providers.Closed && len(c.own[o]) > 0 && len(c.nodes[o.pool.machine]) > 0 && !c.hasNodes(o) {
		verdict.Message = providers.Textf("%s; the %s Nodes that exist do not match its selectors, tolerations or pool", verdict.Message, o.pool.machine)
	}
	return verdict
}

// outgrows reports whether the pods need more machines than the whole quota allows, and than exist.
func (c change) outgrows(o *offer, allowed float64) bool {
	for f, pods := range c.own[o] {
		if needed := math.Ceil(float64(pods) / float64(f.perNode)); needed > max(allowed, float64(len(f.site.nodes))) {
			return true
		}
	}
	return false
}

// hasNodes reports whether Nodes that are busy now could run some of the pods later.
func (c change) hasNodes(o *offer) bool {
	for f := range c.own[o] {
		if len(f.site.nodes) > 0 {
			return true
		}
	}
	return false
}
