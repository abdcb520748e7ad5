package cloud

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/text"
)

// A pool is machines of one type, bought one way, and the terms on which the cloud adds more.
type pool struct {
	account.PoolSpec
	// id is also that under which machines are counted that can be had neither from a reservation nor from quota.
	id      string
	machine account.Machine
	vCPUs   float64
	// weight is its NodePool's.
	weight int32
	// unknown is set if the pool names something that the cloud does not know.
	unknown string
	// reservations are the usable ones, which are filled first. The rest is charged cost, if the pool may use quota.
	reservations []*account.Reservation
	cost         account.Cost
	// limits are those of its NodePool, which every machine is charged to.
	limits []account.Charge
	// unusable says why a reservation for such machines is not among them.
	unusable string
	// ending are the Blocks whose Nodes are no room, as they would be taken from under the pods.
	ending []*account.Reservation
	// overflows is set if what its reservations lack comes from quota.
	overflows bool
	// line is the ledger's pool in which StrictFIFO keeps places.
	line string
}

func (s *survey) poolOf(spec account.PoolSpec) *pool {
	p := s.pools[spec]
	if p == nil {
		// Two ways to write one pool, as with a zone's name and its ID, must give the same one.
		p = s.newPool(spec)
		p = cmp.Or(s.pools[p.PoolSpec], p)
		s.pools[spec], s.pools[p.PoolSpec] = p, p
	}
	return p
}

func (s *survey) newPool(spec account.PoolSpec) *pool {
	p := &pool{PoolSpec: spec, id: fmt.Sprint(spec), line: s.gate.scope + "/" + text.Fingerprint(s.ID) + "/"}
	if np := s.nodePools[spec.NodePool]; np != nil {
		p.weight = np.Weight
	}
	var err error
	if p.machine, err = s.Machine(spec); err != nil {
		p.unknown, p.cost.Unknown = err.Error(), err.Error()
		return p
	}
	p.vCPUs = p.machine.Size[corev1.ResourceCPU]
	if spec.Zone != "" && s.Zones[spec.Zone] == "" {
		p.unknown = fmt.Sprintf("%s has no zone %q", s.Region, spec.Zone)
		p.cost.Unknown = p.unknown
		return p
	}
	p.Machine, p.Attached, p.Zone = cmp.Or(p.machine.Name, p.Machine), p.machine.Attached, s.Zones[spec.Zone]
	if p.cost = p.machine.OnDemand; p.Spot() {
		p.cost = p.machine.Spot
	}
	ignored := func(c account.Charge) bool { return hasName(s.gate.ignored, c.Quota) }
	p.cost.Charges, p.limits = slices.DeleteFunc(slices.Clone(p.cost.Charges), ignored), slices.DeleteFunc(s.limitsOn(p.NodePool, p.machine), ignored)
	if len(p.machine.Zones) == 0 || p.Zone != "" && !slices.Contains(p.machine.Zones, p.Zone) {
		p.cost.Impossible = fmt.Sprintf("%s is not offered in %s", p.Machine, cmp.Or(spec.Zone, s.Region))
	}
	s.findReservations(p)
	if p.Capacity == v1alpha1.CapacityReserved || len(p.cost.Charges) == 0 {
		p.line += p.Machine + "/" + p.Reservation
	} else {
		p.line += p.cost.Charges[0].Quota
	}
	return p
}

func (p *pool) charges() []account.Charge {
	if len(p.limits) == 0 {
		return p.cost.Charges
	}
	return slices.Concat(p.cost.Charges, p.limits)
}

func (p *pool) mayUseQuota() bool {
	return (p.Capacity != v1alpha1.CapacityReserved || p.overflows) && p.cost.Impossible == "" && p.cost.Unknown == ""
}

func (p *pool) lacksReservation() bool {
	return p.Capacity == v1alpha1.CapacityReserved && len(p.reservations) == 0
}

// whyUncountable is empty if the gate can tell what another machine takes.
func (p *pool) whyUncountable() string {
	if p.Capacity == v1alpha1.CapacityReserved || len(p.reservations) > 0 {
		return cmp.Or(p.Uncovered, p.unknown)
	}
	return cmp.Or(p.Uncovered, p.unknown, p.cost.Impossible, p.cost.Unknown)
}

// costsNoMore reports whether so many of this pool's machines have room whenever so many of another's do.
func (p *pool) costsNoMore(machines int, other *pool, others int) bool {
	within := func(mine, theirs []account.Charge) bool {
		return !slices.ContainsFunc(mine, func(c account.Charge) bool {
			return !slices.ContainsFunc(theirs, func(t account.Charge) bool {
				return t.Quota == c.Quota && c.Amount*float64(machines) <= t.Amount*float64(others)
			})
		})
	}
	return p.Capacity == other.Capacity && p.NodePool == other.NodePool && p.mayUseQuota() && p.unknown == "" && len(other.reservations) == 0 &&
		within(p.cost.Charges, other.cost.Charges) && within(p.limits, other.limits)
}

// room is how many more machines can be had, with so much free of each quota and reservation.
func (p *pool) room(free func(id string) float64) (machines float64) {
	within := func(charges []account.Charge) float64 {
		most := math.Inf(1)
		for _, charge := range charges {
			most = min(most, math.Floor(max(0, free(charge.Quota))/charge.Amount))
		}
		return most
	}
	for _, r := range p.reservations {
		machines += max(0, free(slotsOf(r)))
	}
	if p.mayUseQuota() {
		machines += within(p.cost.Charges)
	}
	return min(machines, within(p.limits))
}

// spend charges new machines to reservations while those have room, and then to quota.
func (p *pool) spend(machines int, spent amounts, free func(id string) float64) {
	spent.add(p.limits, machines)
	for _, r := range p.reservations {
		id := slotsOf(r)
		taken := min(machines, max(0, int(free(id))))
		spent[id] += float64(taken)
		if machines -= taken; r.UsesQuota {
			spent.add(p.cost.Charges, taken)
		}
	}
	if p.mayUseQuota() {
		spent.add(p.cost.Charges, machines)
	} else {
		spent[p.id] += float64(machines)
	}
}

// choosierFirst lets the pools with the fewest reservations to choose from have theirs first.
func choosierFirst(a, b *pool) int {
	return cmp.Or(cmp.Compare(len(a.reservations), len(b.reservations)), cmp.Compare(b.Capacity, a.Capacity), cmp.Compare(a.id, b.id))
}

// hasName ignores case, as the clouds do.
func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(each string) bool { return strings.EqualFold(each, name) })
}

func agree(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }

// holds reports whether a Node of the pool's type is one of the pool's.
func (p *pool) holds(n node, zones map[string]string) bool {
	mayBeIn := func(r *account.Reservation) bool {
		return agree(n.spec.Reservation, r.ID) && agree(zones[n.spec.Zone], r.Zone)
	}
	if n.spec.Block && !p.Block && p.Reservation == "" || slices.ContainsFunc(p.ending, mayBeIn) {
		return false
	}
	return n.spec.Spot() == p.Spot() && (p.Zone == "" || zones[n.spec.Zone] == p.Zone) && (p.Attached.Type == "" || n.spec.Attached.Type == p.Attached.Type) &&
		agree(p.Reservation, n.spec.Reservation) && (p.NodePool == "" || p.NodePool == n.spec.NodePool)
}

// overlaps reports whether two pools may have Nodes in common.
func (p *pool) overlaps(other *pool) bool {
	return p.Machine == other.Machine && p.Spot() == other.Spot() && agree(p.Zone, other.Zone) && agree(p.Attached.Type, other.Attached.Type) &&
		agree(p.Reservation, other.Reservation) && agree(p.NodePool, other.NodePool)
}
