package cloud

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// candidates are the pools that could run a shape. If there are none, uncovered says why.
type candidates struct {
	fits      []*fit
	uncovered string
	// remedy is set if the machines are the provider's all the same. It says what an administrator can do.
	remedy string
	// ignored is nil until it has been asked for.
	ignored *bool
}

// candidatesFor goes by what the policy and the labels name, else by the Nodes and NodePools, else by the catalog.
func (s *survey) candidatesFor(sh *shape) *candidates {
	c := s.candidates[sh.key]
	if c != nil {
		return c
	}
	c = &candidates{uncovered: sh.stated.Uncovered}
	if region := sh.flavorLabels[corev1.LabelTopologyRegion]; !sh.listed && !agree(region, s.Region) {
		c.uncovered = fmt.Sprintf("it is in region %s, and the gate's provider reads %s", region, s.Region)
	}
	if s.candidates[sh.key] = c; c.uncovered != "" {
		return c
	}
	found := s.inCluster(sh, alternativesOf(sh.NodeSelector, sh.NodeAffinity), "pod")
	if len(found) == 0 && s.needsANodePool(sh) {
		c.uncovered = "its pods select Karpenter's Nodes, and the requirements or taints of every NodePool rule them out"
		c.remedy = "make the NodePool and the pods agree"
		return c
	}
	if len(found) == 0 {
		// A job must not escape the gate by asking for more than the flavor does.
		found = s.inCluster(sh, alternativesOf(sh.flavorLabels, nil), "flavor")
	}
	types := s.typesNamedFor(sh)
	for _, name := range types {
		if !slices.ContainsFunc(found, func(p *pool) bool { return strings.EqualFold(p.Machine, name) }) {
			found = append(found, s.asStated(sh, account.PoolSpec{Machine: name})...)
		}
	}
	s.keep(c, sh, found, len(types) > 0)
	// What a NodePool does not launch, the catalog must not stand in for.
	if len(c.fits) == 0 && !slices.ContainsFunc(found, func(p *pool) bool { return s.nodePools[p.NodePool] != nil }) {
		s.keep(c, sh, s.shortlist(sh, "catalog", func() []*pool { return s.inCatalog(sh) }), false)
	}
	if len(c.fits) > 0 {
		c.uncovered = ""
	} else if c.uncovered == "" {
		c.uncovered = "its labels name no instance type, nor does a Node or NodePool that suits its pods"
	}
	return c
}

func (s *survey) hasNoMachines(set podSet) bool {
	return !slices.ContainsFunc(s.candidatesFor(set.shape).fits, func(f *fit) bool { return !f.unfit })
}

// keep takes any pool that was named, so that a job is told what is wrong with it. One that was only found may be the
// wrong one, and must be able to run the pods.
func (s *survey) keep(c *candidates, sh *shape, pools []*pool, named bool) {
	for _, p := range pools {
		f := s.fitOf(sh, p)
		switch why := p.whyUncountable(); {
		case slices.Contains(c.fits, f):
		case named && p.Uncovered == "" || why == "" && f.perNode > 0:
			c.fits = append(c.fits, f)
		case why != "":
			c.uncovered, c.remedy = cmp.Or(c.uncovered, why), cmp.Or(c.remedy, p.Remedy)
		default:
			c.uncovered = cmp.Or(c.uncovered, fmt.Sprintf("none of the machines that were found for it, such as %s, holds such a pod", p.Machine))
		}
	}
}

// typesNamedFor leaves out those that the pods rule out, unless that is all of them.
func (s *survey) typesNamedFor(sh *shape) []string {
	types := sh.types
	for _, r := range s.Reservations {
		if len(sh.types) == 0 && strings.EqualFold(r.ID, sh.stated.Reservation) && !slices.Contains(types, r.Machine) {
			types = append(types, r.Machine)
		}
	}
	if len(types) <= 1 {
		return types
	}
	wanted := alternativesOf(sh.NodeSelector, sh.NodeAffinity)
	allowed := slices.DeleteFunc(slices.Clone(types), func(name string) bool {
		machine, _ := s.Machine(account.PoolSpec{Machine: name, Attached: sh.attached()})
		labels := s.typesWith(sh.attached())[cmp.Or(machine.Name, name)]
		return !slices.ContainsFunc(wanted, func(rs requirements) bool { return rs.canBeMet(labels, always) })
	})
	if len(allowed) == 0 {
		return types
	}
	return allowed
}

// asStated takes a machine to be on-demand unless the shape says otherwise.
func (s *survey) asStated(sh *shape, spec account.PoolSpec) (pools []*pool) {
	capacities := sh.capacities
	if len(capacities) == 0 || sh.stated.Capacity != "" {
		capacities = []v1alpha1.CapacityType{v1alpha1.CapacityOnDemand}
	}
	zones := s.zonesUnder(alternativesOf(nil, sh.NodeAffinity)...)
	for _, capacity := range capacities {
		spec.Capacity, spec.Attached = capacity, sh.attached()
		pools = append(pools, s.poolWithin(zones, overlay(spec, sh.stated)))
	}
	return pools
}

// attached gives a machine whose GPUs are apart from its type as many as one pod needs, if nothing says how many.
func (sh *shape) attached() v1alpha1.Accelerator {
	gpus := sh.stated.Attached
	if gpus.Type != "" && gpus.Count == 0 && len(sh.types) == 0 {
		for gpus.Count = 1; float64(gpus.Count) < min(8, sh.Requests[account.NvidiaGPU]/account.Milli); {
			gpus.Count *= 2
		}
	}
	return gpus
}

func (s *survey) inCluster(sh *shape, wanted []requirements, whose string) []*pool {
	types := s.typesNamedFor(sh)
	isNamed := func(machine string) bool { return len(types) == 0 || hasName(types, machine) }
	key := fmt.Sprint(sh.where.Value(), whose, sh.flavorLabels)
	ofNodes, known := s.poolsOfNodes[key]
	if !known {
		ofNodes = s.ofNodes(sh, wanted, isNamed)
		s.poolsOfNodes[key] = ofNodes
	}
	return slices.Concat(s.shortlist(sh, whose, func() []*pool { return s.ofNodePools(sh, wanted, isNamed) }), ofNodes)
}

func never(string) bool  { return false }
func always(string) bool { return true }

// ofNodes takes a Node's zone for chance, and all else for what the next one will be.
func (s *survey) ofNodes(sh *shape, wanted []requirements, isNamed func(string) bool) (pools []*pool) {
	var sure, unsure []account.PoolSpec
	for _, n := range s.all {
		spec := n.spec
		if spec.Zone = ""; sh.stated.Capacity != "" && sh.stated.Capacity != spec.Capacity {
			spec.Reservation, spec.Project, spec.Block = "", "", false
		}
		specs := &sure
		if spec.Capacity == "" {
			spec.Capacity, specs = v1alpha1.CapacityOnDemand, &unsure
		}
		if spec.Machine != "" && !slices.Contains(*specs, spec) && isNamed(spec.Machine) && !repels(lasting(n.Taints), sh.Tolerations) &&
			slices.ContainsFunc(wanted, func(rs requirements) bool { return rs.canBeMet(n.Labels, never) }) {
			*specs = append(*specs, spec)
		}
	}
	if len(sure) == 0 {
		sure = unsure
	}
	for _, spec := range sure {
		pools = append(pools, s.poolOf(overlay(spec, sh.stated)))
	}
	slices.SortFunc(pools, choosierFirst)
	return pools
}

// lasting leaves out the taints that Kubernetes and the autoscalers put on a Node for a while.
func lasting(taints []corev1.Taint) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(taints), func(t corev1.Taint) bool {
		return strings.HasPrefix(t.Key, "node.kubernetes.io/") || strings.HasPrefix(t.Key, "node.cloudprovider.kubernetes.io/") || isRemoval(t)
	})
}

// inCatalog needs a label that tells instance types apart, such as a family or a GPU's name.
func (s *survey) inCatalog(sh *shape) (pools []*pool) {
	wanted := alternativesOf(sh.NodeSelector, sh.NodeAffinity)
	for name, labels := range s.typesWith(sh.attached()) {
		tellsApart := func(r corev1.NodeSelectorRequirement) bool {
			return r.Operator == corev1.NodeSelectorOpIn && r.Key != corev1.LabelArchStable && labels[r.Key] != ""
		}
		selects := func(rs requirements) bool { return slices.ContainsFunc(rs, tellsApart) && rs.canBeMet(labels, always) }
		if at := slices.IndexFunc(wanted, selects); at >= 0 {
			pools = append(pools, s.asStated(sh, s.typeUnder(wanted[at], sh, name))...)
		}
	}
	return pools
}

// typeUnder is unsure of a type that is not named, if a requirement is on something about it that the catalog does not tell.
func (s *survey) typeUnder(rs requirements, sh *shape, name string) account.PoolSpec {
	spec, labels := account.PoolSpec{Machine: name}, s.typesWith(sh.attached())[name]
	if len(sh.types) > 0 || sh.stated.Reservation != "" {
		return spec
	}
	for _, r := range rs {
		if r.Operator == corev1.NodeSelectorOpIn && slices.Contains(r.Values, name) {
			return account.PoolSpec{Machine: name}
		}
		if _, known := labels[r.Key]; !known && s.gate.source.Conventions().FollowsFromType(r.Key) {
			spec.Uncovered = "Sluice cannot tell which instance types meet the requirement on " + r.Key
			spec.Remedy = "give its instanceTypes in the gate's pools"
		}
	}
	return spec
}

// shortlist keeps, of what may be a thousand pools, those that hold more pods or cost less than the others. That lasts for
// as long as the reading and the NodePools do.
func (s *survey) shortlist(sh *shape, source string, list func() []*pool) (kept []*pool) {
	key := shortlistKey{sh.key, source}
	specs, known := s.shortlists[key]
	for _, spec := range specs {
		kept = append(kept, s.poolOf(spec))
	}
	if known {
		return kept
	}
	all, holds := list(), map[*pool]int{}
	for _, p := range all {
		if holds[p] = sh.perNodeOf(sh.roomOn(p.machine, p.machine.Room()), nil); p.whyUncountable() != "" || p.lacksReservation() {
			holds[p] = min(1, holds[p]) - 1
		}
		if p.lacksReservation() && p.unusable == "" {
			holds[p]--
		}
	}
	slices.SortFunc(all, func(a, b *pool) int {
		return cmp.Or(cmp.Compare(holds[b], holds[a]), cmp.Compare(a.vCPUs, b.vCPUs), cmp.Compare(a.id, b.id))
	})
	for _, p := range all {
		// If none will do, the best one tells why.
		if len(kept) == 0 || holds[p] > 0 && !slices.ContainsFunc(kept, func(other *pool) bool { return other.costsNoMore(1, p, 1) }) {
			kept, specs = append(kept, p), append(specs, p.PoolSpec)
		}
	}
	s.shortlists[key] = specs
	return kept
}
