package cloud

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// nodeCount is the limit of a NodePool that is no resource.
const nodeCount corev1.ResourceName = "nodes"

// ofNodePools lists all that Karpenter could launch for a shape.
func (s *survey) ofNodePools(sh *shape, wanted []requirements, isNamed func(string) bool) (pools []*pool) {
	for _, np := range s.fleet.NodePools {
		if repels(np.Taints, sh.Tolerations) {
			continue
		}
		free := func(label string) bool { return s.isWellKnown(label) || requirements(np.Requirements).mention(label) }
		for _, alternative := range wanted {
			both := slices.Concat(alternative, np.Requirements, requirements{labelIs(account.KarpenterNodePool, np.Name)})
			zones := s.zonesUnder(both)
			for _, capacity := range capacitiesUnder(both, sh, free) {
				for name, labels := range s.typesWith(sh.attached()) {
					if isNamed(name) && both.canBeMet(labels, free) {
						spec := account.PoolSpec{Machine: name, Attached: sh.attached(), Capacity: capacity, Karpenter: true, NodePool: np.Name}
						pools = append(pools, s.poolWithin(zones, overlay(spec, sh.stated)))
					}
				}
			}
		}
	}
	return pools
}

// isWellKnown reports whether Karpenter gives a Node the label that a pod asks for, though the NodePool does not name it.
func (s *survey) isWellKnown(label string) bool {
	domain, _, _ := strings.Cut(label, "/")
	return strings.HasSuffix(domain, "kubernetes.io") || domain == "karpenter.sh" || s.gate.source.SetByKarpenter(label)
}

// capacitiesUnder counts on reservations only where they are asked for, as it is a NodeClass that selects them.
func capacitiesUnder(rs requirements, sh *shape, free func(string) bool) (capacities []v1alpha1.CapacityType) {
	for value, capacity := range account.KarpenterCapacityTypes {
		named := sh.stated.Capacity == capacity || slices.ContainsFunc(rs, func(r corev1.NodeSelectorRequirement) bool {
			return r.Key == account.KarpenterCapacityType && slices.Contains(r.Values, value)
		})
		if (named || sh.stated.Capacity == "" && capacity != v1alpha1.CapacityReserved) && rs.canBeMet(map[string]string{account.KarpenterCapacityType: value}, free) {
			capacities = append(capacities, capacity)
		}
	}
	return capacities
}

func limitID(np *providers.NodePool, name corev1.ResourceName) string {
	return fmt.Sprintf("NodePool/%s/%s", np.Name, name)
}

// unitOf shows bytes in GiB.
func unitOf(name corev1.ResourceName) (unit string, thousandths float64) {
	if name == corev1.ResourceMemory {
		return "GiB", account.MiB << 10
	}
	return string(name), account.Milli
}

// limitsOn gives what one machine takes of its NodePool's limits.
func (s *survey) limitsOn(nodePool string, machine account.Machine) (charges []account.Charge) {
	np := s.nodePools[nodePool]
	if np == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(np.Limits)) {
		_, unit := unitOf(name)
		if name == nodeCount {
			charges = append(charges, account.Charge{Quota: limitID(np, name), Amount: 1})
		} else if machine.Size[name] > 0 {
			charges = append(charges, account.Charge{Quota: limitID(np, name), Amount: machine.Size[name] / unit})
		}
	}
	return charges
}

// addLimits enters the NodePools' limits among the quotas. A NodePool's status has the machines that are still booting,
// but may lag behind its Nodes.
func (s *survey) addLimits() {
	ofNodes, perNode := amounts{}, map[account.PoolSpec][]account.Charge{}
	for _, n := range s.all {
		if _, known := perNode[n.spec]; !known && n.spec.NodePool != "" {
			machine, _ := s.Machine(n.spec.Machine, n.spec.Attached)
			perNode[n.spec] = s.limitsOn(n.spec.NodePool, machine)
		}
		ofNodes.add(perNode[n.spec], 1)
	}
	for _, np := range s.nodePools {
		for name, limit := range np.Limits {
			id := limitID(np, name)
			unit, size := unitOf(name)
			s.quotas[id] = account.Quota{Name: id, Unit: unit, Limit: limit / size, Used: max(np.Used[name]/size, ofNodes[id])}
		}
	}
}
