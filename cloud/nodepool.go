package cloud

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/fleet"
	"sluice.dev/sluice/providers"
)

// ofNodePools lists all that Karpenter could launch for a shape.
func (s *survey) ofNodePools(sh *shape, wanted []requirements, isNamed func(string) bool) (pools []*pool) {
	for _, np := range s.fleet.NodePools {
		if repels(np.Taints, sh.Tolerations) {
			continue
		}
		free := func(label string) bool { return s.isWellKnown(label) || requirements(np.Requirements).mention(label) }
		for _, alternative := range wanted {
			both := slices.Concat(alternative, np.Requirements)
			var types []account.PoolSpec
			for name, labels := range s.typesWith(sh.attached()) {
				if isNamed(name) && both.canBeMet(labels, free) {
					types = append(types, s.typeUnder(both, sh, name))
				}
			}
			zones, offerings, tooFew := s.zonesUnder(both), s.offeringsUnder(both, sh, free), s.whyTooFew(np, sh, types)
			for _, spec := range types {
				spec.Attached, spec.Karpenter, spec.NodePool = sh.attached(), true, np.Name
				if spec.Uncovered == "" && tooFew != "" {
					spec.Uncovered, spec.Remedy = tooFew, "lower that or, if Karpenter is set to relax it, list the flavor in the gate's pools"
				}
				for _, offering := range offerings {
					pools = append(pools, s.poolWithin(zones, overlay(overlay(spec, offering), sh.stated)))
				}
			}
		}
	}
	return pools
}

// needsANodePool reports whether only Karpenter launches such Nodes, and Sluice is to go by its NodePools.
// A reservation that is not named and a type that does not exist have better messages of their own.
func (s *survey) needsANodePool(sh *shape) bool {
	if !sh.stated.Karpenter || sh.listed || len(s.nodePools) == 0 || sh.stated.Capacity == v1alpha1.CapacityReserved {
		return false
	}
	return len(sh.types) == 0 || s.typesWith(sh.attached())[sh.types[0]] != nil
}

// isWellKnown reports whether Karpenter gives a Node the label that a pod asks for, though the NodePool does not name it.
func (s *survey) isWellKnown(label string) bool {
	vendor := s.gate.source.Conventions()
	return slices.Contains(account.KarpenterLabels, label) || slices.Contains(vendor.OnAnyType, label) || vendor.FollowsFromType(label)
}

// offeringsUnder lists the ways to buy a machine. It counts on reservations only where they are asked for.
func (s *survey) offeringsUnder(rs requirements, sh *shape, free func(string) bool) (offerings []account.PoolSpec) {
	for value, capacity := range account.KarpenterCapacityTypes {
		labels := map[string]string{account.KarpenterCapacityType: value}
		maps.Copy(labels, s.gate.source.Conventions().OfCapacity[capacity])
		switch {
		case !rs.canBeMet(labels, free):
		case capacity != v1alpha1.CapacityReserved || sh.stated.Reservation != "":
			offerings = append(offerings, account.PoolSpec{Capacity: capacity})
		default:
			offerings = append(offerings, s.reservationsUnder(rs, free)...)
		}
	}
	return offerings
}

// reservationsUnder gives those that the requirements name, or else the kind that they ask for.
func (s *survey) reservationsUnder(rs requirements, free func(string) bool) (named []account.PoolSpec) {
	var kind account.PoolSpec
	for _, r := range rs {
		for _, value := range r.Values {
			label := map[string]string{r.Key: value}
			switch spec := s.gate.source.PoolOf(label); {
			case spec.Capacity != v1alpha1.CapacityReserved || !rs.canBeMet(label, free):
			case spec.Reservation != "":
				named = append(named, spec)
			default:
				kind = overlay(kind, spec)
			}
		}
	}
	if len(named) == 0 && kind.Capacity != "" {
		return []account.PoolSpec{kind}
	}
	return named
}

// whyTooFew tells of minValues that the pods cannot meet. Karpenter then launches nothing, unless it is set to relax them:
// whoever lists the flavor is taken to know.
func (s *survey) whyTooFew(np *providers.NodePool, sh *shape, types []account.PoolSpec) string {
	for _, label := range slices.Sorted(maps.Keys(np.MinValues)) {
		values := map[string]bool{}
		for _, spec := range types {
			machine, _ := s.Machine(account.PoolSpec{Machine: spec.Machine, Karpenter: true})
			if value := s.typesWith(sh.attached())[spec.Machine][label]; value != "" && sh.perNodeOf(sh.roomOn(machine, machine.Room()), nil) > 0 {
				values[value] = true
			}
		}
		if least := np.MinValues[label]; !sh.listed && len(values) > 0 && len(values) < least {
			return fmt.Sprintf("NodePool %s has minValues %d for %s, and its pods leave %d", np.Name, least, label, len(values))
		}
	}
	return ""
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
		if name == corev1.ResourceMemory {
			unit /= account.KarpenterMemory
		}
		if name == fleet.NodeCount {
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
			machine, _ := s.Machine(n.spec)
			perNode[n.spec] = s.limitsOn(n.spec.NodePool, machine)
		}
		ofNodes.add(perNode[n.spec], 1)
	}
	for _, np := range s.nodePools {
		for name, limit := range np.Limits {
			id := limitID(np, name)
			unit, size := unitOf(name)
			quota := account.Quota{Name: id, Unit: unit, Limit: limit / size, Used: max(np.Used[name]/size, ofNodes[id])}
			if np.Halted != "" {
				quota.Caveat = " (the NodePool " + np.Halted + ", and launches nothing for a pod)"
			}
			s.quotas[id] = quota
		}
	}
}
