package cloud

import (
	"cmp"
	"slices"
	"sync"
	"time"
	"unique"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// A reading is the cloud's answer, and since when each of its gaps has been there.
type reading struct {
	*account.Snapshot
	at           time.Time
	unknownSince map[string]time.Time
}

// A survey joins one reading with one fleet. What it works out, it works out once for all Workloads.
type survey struct {
	*reading
	gate  *gate
	fleet *providers.Fleet

	// nodes are the usable ones, by instance type.
	nodes map[string][]node
	// placed counts the pods of each pod set that are on a Node.
	placed map[providers.Member]int
	// late is what the Nodes take that the reading does not include.
	late spending

	mu     sync.Mutex
	offers map[pool]*offer
	sites  map[unique.Handle[string]]*site
	fits   map[unique.Handle[string]]*fit
	tally  *tally
}

type node struct {
	*providers.Node
	pool pool
}

// spending is amounts by the ID of a quota or reservation.
type spending map[string]float64

func (s spending) add(charges []account.Charge, machines int) {
	for _, charge := range charges {
		s[charge.Quota] += charge.Amount * float64(machines)
	}
}

func newSurvey(g *gate, r *reading, fleet *providers.Fleet) *survey {
	s := &survey{
		reading: r, gate: g, fleet: fleet, nodes: map[string][]node{}, late: spending{},
		offers: map[pool]*offer{}, sites: map[unique.Handle[string]]*site{}, fits: map[unique.Handle[string]]*fit{},
	}
	if fleet == nil {
		return s
	}
	s.placed = make(map[providers.Member]int, len(fleet.Nodes))
	for _, n := range fleet.Nodes {
		p := poolOf(n.Labels)
		id, ours := r.Instance(n.ProviderID)
		switch spot, included := r.Instances[id]; {
		case included && spot:
			p.capacity = v1alpha1.CapacitySpot
		case included:
		case n.ProviderID == "":
			// The cloud's controller may have yet to fill it in.
			s.chargeLate(p, n)
		case ours && !s.chargeLate(p, n):
			// Nothing stands for this Node, so its pods must go on doing that.
			continue
		}
		for _, member := range n.Members {
			s.placed[member]++
		}
		if n.Usable && !leaving(n) {
			s.nodes[p.machine] = append(s.nodes[p.machine], node{n, p})
		}
	}
	return s
}

// chargeLate charges a Node to all that its labels leave possible, and reports whether they name a known machine.
func (s *survey) chargeLate(p pool, n *providers.Node) bool {
	p.attached.Count = cmp.Or(p.attached.Count, int32(n.Allocatable[account.NvidiaGPU]/account.Milli), 1)
	machine, err := s.Machine(p.machine, p.attached)
	if err != nil {
		return false
	}
	if p.spot() {
		s.late.add(machine.Spot.Charges, 1)
		return true
	}
	usesQuota := p.capacity != v1alpha1.CapacityReserved
	for i := range s.Reservations {
		r := &s.Reservations[i]
		if r.Machine == p.machine && (p.zone == "" || s.Zones[p.zone] == r.Zone) && (p.reservation == "" || p.reservation == r.ID) {
			s.late[slotsOf(r)]++
			usesQuota = usesQuota || r.UsesQuota
		}
	}
	if usesQuota {
		s.late.add(machine.OnDemand.Charges, 1)
	}
	for _, charge := range machine.Spot.Charges {
		if p.capacity == "" && !slices.Contains(machine.OnDemand.Charges, charge) {
			s.late[charge.Quota] += charge.Amount
		}
	}
	return true
}
