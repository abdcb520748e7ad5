package cloud

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// A reading is the cloud's answer, and what has been worked out from that alone.
type reading struct {
	*account.Snapshot
	at time.Time
	// unknownSince is when each gap in the quotas began.
	unknownSince map[string]time.Time

	// mu also guards all the reading's surveys.
	mu    sync.Mutex
	types map[v1alpha1.Accelerator]map[string]map[string]string
	// shortlists are for the NodePools that nodePoolRules describes.
	shortlists    map[shortlistKey][]account.PoolSpec
	nodePoolRules string
}

type shortlistKey struct {
	shape  unique.Handle[string]
	source string
}

func (r *reading) typesWith(attached v1alpha1.Accelerator) map[string]map[string]string {
	if r.types[attached] == nil {
		r.types[attached] = r.Types(attached)
	}
	return r.types[attached]
}

// A survey joins one reading with one fleet. What it works out, it works out once for all Workloads.
type survey struct {
	*reading
	gate  *gate
	fleet *providers.Fleet

	// all are the region's Nodes, and usable those that can take pods, by their instance type in lower case.
	all       []node
	usable    map[string][]node
	nodePools map[string]*providers.NodePool
	// quotas are the cloud's, the reservations' machines and the NodePools' limits.
	quotas map[string]account.Quota
	// placed counts the pods of each pod set that are on a Node.
	placed map[providers.Member]int
	// late is what the Nodes take that the reading does not include.
	late amounts

	pools        map[account.PoolSpec]*pool
	poolsOfNodes map[string][]*pool
	nodeSets     map[inPool]*nodeSet
	fits         map[inPool]*fit
	candidates   map[unique.Handle[string]]*candidates
	ranked       map[podCount][]*fit
	// chosen are the pools that some Workload would be charged to.
	chosen map[*pool]bool
	// grants has those of each ledger of this round.
	grants map[providers.Ledger]*grants
}

type node struct {
	*providers.Node
	spec account.PoolSpec
}

// amounts are by the ID of a quota or reservation.
type amounts map[string]float64

func (a amounts) add(charges []account.Charge, machines int) {
	for _, charge := range charges {
		a[charge.Quota] += charge.Amount * float64(machines)
	}
}

func newSurvey(g *gate, r *reading, fleet *providers.Fleet) *survey {
	s := &survey{
		reading: r, gate: g, fleet: fleet, usable: map[string][]node{}, nodePools: map[string]*providers.NodePool{}, quotas: maps.Clone(r.Quotas), late: amounts{},
		pools: map[account.PoolSpec]*pool{}, poolsOfNodes: map[string][]*pool{}, nodeSets: map[inPool]*nodeSet{}, fits: map[inPool]*fit{},
		candidates: map[unique.Handle[string]]*candidates{}, ranked: map[podCount][]*fit{}, chosen: map[*pool]bool{},
		grants: map[providers.Ledger]*grants{},
	}
	if fleet == nil {
		return s
	}
	for i, each := range r.Reservations {
		s.quotas[slotsOf(&r.Reservations[i])] = account.Quota{Limit: float64(each.Total), Used: float64(each.Total - each.Free)}
	}
	s.placed, s.all = make(map[providers.Member]int, len(fleet.Nodes)), make([]node, 0, len(fleet.Nodes))
	for _, n := range fleet.Nodes {
		s.addNode(n)
	}
	rules := ""
	for _, np := range fleet.NodePools {
		s.nodePools[np.Name], rules = np, rules+fmt.Sprintln(np.Name, np.Requirements, np.MinValues, np.Taints, np.Limits)
	}
	if len(fleet.NodePools) > 0 {
		s.addLimits()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shortlists == nil || r.nodePoolRules != rules {
		r.shortlists, r.nodePoolRules = map[shortlistKey][]account.PoolSpec{}, rules
	}
	return s
}

func (s *survey) addNode(n *providers.Node) {
	spec := s.gate.source.PoolOf(n.Labels)
	if spec.Attached.Type != "" {
		spec.Attached.Count = cmp.Or(spec.Attached.Count, int32(n.Allocatable[account.NvidiaGPU]/account.Milli), 1)
	}
	id, ours := s.Instance(n.ProviderID)
	inRegion := agree(n.Labels[corev1.LabelTopologyRegion], s.Region)
	counted := true
	switch spot, listed := s.Instances[id]; {
	case spot:
		spec.Capacity = v1alpha1.CapacitySpot
	case listed:
		spec.Capacity = cmp.Or(spec.Capacity, v1alpha1.CapacityOnDemand)
	case ours && n.Created.Before(s.IncludesNodesBefore):
		spec.Capacity = cmp.Or(spec.Capacity, v1alpha1.CapacityOnDemand)
		s.chargeUnlisted(spec)
	case n.ProviderID == "":
		// The cloud's controller may have yet to fill it in.
		s.charge(spec, s.late)
	case ours && inRegion:
		counted = s.charge(spec, s.late)
	}
	if inRegion {
		s.all = append(s.all, node{n, spec})
	}
	if !counted {
		// Nothing stands for this Node, so its pods must go on doing that.
		return
	}
	for _, member := range n.Members {
		s.placed[member]++
	}
	if s.gate.source.Conventions().RestartsNodes && !spec.Karpenter && slices.ContainsFunc(n.Taints, isShutdown) {
		restarted := *n
		restarted.Usable, restarted.Taints = true, lasting(n.Taints)
		n = &restarted
	}
	// Pods that tolerate everything must not count on a Node that is being removed.
	if machine := strings.ToLower(spec.Machine); n.Usable && !slices.ContainsFunc(n.Taints, isRemoval) {
		s.usable[machine] = append(s.usable[machine], node{n, spec})
	}
}

func isShutdown(t corev1.Taint) bool { return t.Key == "node.cloudprovider.kubernetes.io/shutdown" }

func isRemoval(t corev1.Taint) bool {
	return t.Key == "ToBeDeletedByClusterAutoscaler" || t.Key == "karpenter.sh/disrupted"
}

func (s *survey) nodesOfType(p *pool) []node { return s.usable[strings.ToLower(p.Machine)] }

// chargeUnlisted is for a Node that the cloud's totals include, and its listing does not.
func (s *survey) chargeUnlisted(spec account.PoolSpec) {
	if s.Instances == nil {
		return
	}
	taken := amounts{}
	s.charge(spec, taken)
	for id, amount := range taken {
		if s.Quotas[id].OfInstances {
			s.late[id] += amount
		}
	}
}

// charge adds all that a Node's labels leave possible, and reports whether they name a known machine.
func (s *survey) charge(spec account.PoolSpec, taken amounts) bool {
	machine, err := s.Machine(spec)
	if err != nil {
		return false
	}
	if spec.Spot() {
		taken.add(machine.Spot.Charges, 1)
		return true
	}
	usesQuota := spec.Capacity != v1alpha1.CapacityReserved
	for i := range s.Reservations {
		r := &s.Reservations[i]
		if strings.EqualFold(r.Machine, spec.Machine) && agree(s.Zones[spec.Zone], r.Zone) && agree(spec.Reservation, r.ID) {
			taken[slotsOf(r)]++
			usesQuota = usesQuota || r.UsesQuota
		}
	}
	if usesQuota {
		taken.add(machine.OnDemand.Charges, 1)
	}
	for _, charge := range machine.Spot.Charges {
		if spec.Capacity == "" && !slices.Contains(machine.OnDemand.Charges, charge) {
			taken[charge.Quota] += charge.Amount
		}
	}
	return true
}
