package cloud

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// zonesUnder lists the zones that any of the alternatives allows. It is empty if one of them takes any zone.
func (s *survey) zonesUnder(alternatives ...requirements) (zones []string) {
	for _, rs := range alternatives {
		if !rs.mention(corev1.LabelTopologyZone) {
			return nil
		}
		for _, zone := range s.Zones {
			if rs.canBeMet(map[string]string{corev1.LabelTopologyZone: zone}, always) {
				zones = append(zones, zone)
			}
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

// poolWithin names a zone where that makes a difference: none of them offers the machine, or only one's reservations will do.
func (s *survey) poolWithin(zones []string, spec account.PoolSpec) *pool {
	p := s.poolOf(spec)
	if len(zones) == 0 || spec.Zone != "" {
		return p
	}
	offers := func(zone string) bool { return slices.Contains(p.machine.Zones, zone) }
	if !slices.ContainsFunc(zones, offers) || len(zones) == 1 && spec.Capacity == v1alpha1.CapacityReserved {
		spec.Zone = zones[0]
	}
	return s.poolOf(spec)
}
