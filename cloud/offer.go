package cloud

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// An offer is the terms on which the cloud adds machines to a pool.
type offer struct {
	pool    pool
	machine account.Machine
	// unknown is set if the pool names something that the cloud does not know.
	unknown string
	// reservations are the usable ones, which are filled first. The rest is charged cost, if the pool may use quota.
	reservations []*account.Reservation
	cost         account.Cost
	// unusable says why a reservation that the pool asks for is not among them.
	unusable string
	// line is the ledger's pool in which StrictFIFO keeps places.
	line string
	// overflow is the ID under which machines are counted that can be had neither way.
	overflow string
}

func slotsOf(r *account.Reservation) string { return r.Zone + "/" + r.ID }

func (s *survey) offerOf(p pool) *offer {
	o := s.offers[p]
	if o == nil {
		o = s.newOffer(p)
		s.offers[p] = o
	}
	return o
}

func (s *survey) newOffer(p pool) *offer {
	o := &offer{pool: p, overflow: fmt.Sprint(p), line: s.gate.scope + "/" + text.Fingerprint(s.ID) + "/"}
	var err error
	if o.machine, err = s.Machine(p.machine, p.attached); err != nil {
		o.unknown = err.Error()
		return o
	}
	if o.pool.zone, o.pool.attached = s.Zones[p.zone], o.machine.Attached; p.zone != "" && o.pool.zone == "" {
		o.unknown = fmt.Sprintf("%s has no zone %q", s.Region, p.zone)
		return o
	}
	if o.cost = o.machine.OnDemand; p.spot() {
		o.cost = o.machine.Spot
	}
	o.cost.Charges = slices.DeleteFunc(slices.Clone(o.cost.Charges), func(c account.Charge) bool { return slices.Contains(s.gate.ignored, c.Quota) })
	if len(o.machine.Zones) == 0 || p.zone != "" && !slices.Contains(o.machine.Zones, o.pool.zone) {
		o.cost.Impossible = fmt.Sprintf("%s is not offered in %s", p.machine, cmp.Or(p.zone, s.Region))
	}
	if !p.spot() {
		s.findReservations(o)
	}
	if p.capacity == v1alpha1.CapacityReserved || len(o.cost.Charges) == 0 {
		o.line += p.machine + "/" + p.reservation
	} else {
		o.line += o.cost.Charges[0].Quota
	}
	return o
}

func (s *survey) findReservations(o *offer) {
	p := o.pool
	for i := range s.Reservations {
		r := &s.Reservations[i]
		matches := r.Machine == p.machine && r.Attached == p.attached && (p.zone == "" || p.zone == r.Zone)
		why := s.whyUnusable(r)
		switch {
		case p.reservation != "" && p.reservation != r.ID:
		case p.reservation != "" && !matches:
			o.unusable = cmp.Or(o.unusable, fmt.Sprintf("%s is for other machines: %s in %s", nameOf(r), r.Machine, r.Zone))
		case !matches:
		case p.reservation == "" && p.zone == "" && p.capacity == v1alpha1.CapacityOnDemand:
			// The autoscaler may pick another zone.
		case p.reservation == "" && !r.Open && (!p.block || !r.Block):
			o.unusable = cmp.Or(o.unusable, nameOf(r)+" counts only if the gate's pools name it")
		case why != "":
			o.unusable = nameOf(r) + " " + why
		default:
			o.reservations = append(o.reservations, r)
		}
	}
	switch {
	case len(o.reservations) > 0 || o.unusable != "":
	case p.reservation != "":
		o.unusable = fmt.Sprintf("%s has no reservation %q", s.Region, p.reservation)
	default:
		o.unusable = "there is no reservation for it in " + cmp.Or(p.zone, s.Region)
	}
}

func nameOf(r *account.Reservation) string {
	if r.Block {
		return "Capacity Block " + r.ID
	}
	return "reservation " + r.ID
}

// whyUnusable goes by the time of the reading, and allows for the TTL that the reading is used for.
func (s *survey) whyUnusable(r *account.Reservation) string {
	switch {
	case s.at.Before(r.Start):
		return "begins at " + r.Start.UTC().Format(time.RFC3339)
	case r.Inactive != "":
		return "is " + r.Inactive
	case !r.End.IsZero() && !s.at.Add(s.gate.endMargin).Add(s.gate.ttl).Before(r.End):
		return "loses its machines at " + r.End.UTC().Format(time.RFC3339)
	default:
		return ""
	}
}

func (o *offer) mayUseQuota() bool {
	return o.pool.capacity != v1alpha1.CapacityReserved && o.cost.Impossible == "" && o.cost.Unknown == ""
}

// spend charges new machines to reservations while those have room, and then to quota.
func (o *offer) spend(machines int, spent, late spending) {
	for _, r := range o.reservations {
		id := slotsOf(r)
		taken := min(machines, max(0, r.Free-int(spent[id]+late[id])))
		spent[id] += float64(taken)
		if machines -= taken; r.UsesQuota {
			spent.add(o.cost.Charges, taken)
		}
	}
	if o.mayUseQuota() {
		spent.add(o.cost.Charges, machines)
	} else {
		spent[o.overflow] += float64(machines)
	}
}

// choosierFirst lets the pools with the fewest reservations to choose from have theirs first.
func choosierFirst(a, b *offer) int {
	return cmp.Or(cmp.Compare(len(a.reservations), len(b.reservations)), cmp.Compare(b.pool.capacity, a.pool.capacity), cmp.Compare(a.overflow, b.overflow))
}

// holds reports whether a Node is one of the pool's.
func (o *offer) holds(n node, zones map[string]string) bool {
	p := o.pool
	return n.pool.spot() == p.spot() && (p.zone == "" || zones[n.pool.zone] == p.zone) && (p.attached.Type == "" || n.pool.attached.Type == p.attached.Type) &&
		(p.reservation == "" || n.pool.reservation == "" || n.pool.reservation == p.reservation)
}

// overlaps reports whether two pools may have Nodes in common.
func (o *offer) overlaps(other *offer) bool {
	same := func(a, b string) bool { return a == "" || b == "" || a == b }
	a, b := o.pool, other.pool
	return a.machine == b.machine && a.spot() == b.spot() && same(a.zone, b.zone) && same(a.attached.Type, b.attached.Type) && same(a.reservation, b.reservation)
}

func unknown(reason, words string) providers.Verdict {
	return providers.Verdict{Reason: reason, Message: providers.Textf("%s", words)}
}
