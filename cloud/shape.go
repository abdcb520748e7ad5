package cloud

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unique"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// A shape is pods that are interchangeable.
type shape struct {
	// key is equal for equal shapes, and where for those that the same Nodes accept.
	key, where unique.Handle[string]
	// Pod's NodeSelector has the flavors' labels too.
	providers.Pod
	flavors      string
	flavorLabels map[string]string
	// listed is set if the gate's pools have the flavor.
	listed bool
	// stated is what those and the labels say of the machines. Its Machine is empty, as there may be several types.
	stated account.PoolSpec
	types  []string
	// capacities are how the machines are taken to be bought, if no Node or NodePool tells.
	capacities []v1alpha1.CapacityType
	// allocatable is what the policy says that a new Node has.
	allocatable providers.Resources
}

func (g *gate) shapeOf(set *providers.PodSet) (*shape, error) {
	flavors := slices.Compact(slices.Sorted(maps.Values(set.Flavors)))
	var entry v1alpha1.CloudPool
	for _, flavor := range flavors {
		if listed, ok := g.pools[flavor]; ok && entry.Flavor == "" {
			entry = listed
		} else if ok && !samePool(listed, entry) {
			return nil, fmt.Errorf("has flavors %q and %q, whose pools differ", entry.Flavor, flavor)
		}
	}
	sh := &shape{Pod: set.Pod(), flavors: strings.Join(flavors, " with "), flavorLabels: set.NodeLabels, listed: entry.Flavor != "", allocatable: allocatableOf(entry)}
	selector := make(map[string]string, len(sh.NodeSelector)+len(set.NodeLabels))
	maps.Copy(selector, sh.NodeSelector)
	maps.Copy(selector, set.NodeLabels)
	sh.NodeSelector = selector
	if err := sh.state(g.source.PoolOf(selector), entry); err != nil {
		return nil, err
	}
	if sh.capacities = capacitiesOf(sh.NodeAffinity, g.source); sh.stated.Capacity == "" && len(sh.capacities) == 1 {
		sh.stated.Capacity = sh.capacities[0]
	}
	// Clusters with GPUs have the API server add these tolerations to Pods, so templates lack them.
	for _, name := range slices.Sorted(maps.Keys(sh.Requests)) {
		if strings.Contains(string(name), "/") {
			sh.Tolerations = append(sh.Tolerations, corev1.Toleration{Key: string(name), Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
		}
	}
	for _, label := range g.source.Conventions().Tolerated {
		if value := selector[label]; value != "" {
			sh.Tolerations = append(sh.Tolerations, corev1.Toleration{Key: label, Value: value, Effect: corev1.TaintEffectNoSchedule})
		}
	}
	// Nothing in these can fail to encode.
	where, _ := json.Marshal([]any{sh.stated, sh.types, sh.NodeSelector, sh.NodeAffinity, sh.Tolerations})
	rest, _ := json.Marshal([]any{sh.Requests, sh.allocatable, sh.Solitary, sh.flavors, sh.flavorLabels, sh.listed})
	sh.where, sh.key = unique.Make(string(where)), unique.Make(string(where)+string(rest))
	return g.shapes.Share(sh.key.Value(), sh), nil
}

// flavorShape is that of a pod that asks for nothing but the flavor.
func (g *gate) flavorShape(flavor string, nodeLabels map[string]string) (*shape, error) {
	return g.shapeOf(&providers.PodSet{Flavors: map[corev1.ResourceName]string{"": flavor}, NodeLabels: nodeLabels, Pod: func() providers.Pod {
		return providers.Pod{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}
	}})
}

// state lets a policy's entry replace what labels say, unless the two contradict each other.
func (sh *shape) state(labelled account.PoolSpec, entry v1alpha1.CloudPool) error {
	sh.stated, sh.types = overlay(labelled, specOf(entry)), typesOf(entry)
	sh.stated.Machine = ""
	switch {
	case labelled.Capacity != "" && labelled.Spot() != sh.stated.Spot():
		return fmt.Errorf("selects %s nodes, but the gate's pools say that flavor %q is %s", labelled.Capacity, entry.Flavor, sh.stated.Capacity)
	case labelled.Machine == "":
	case len(sh.types) == 0 || hasName(sh.types, labelled.Machine):
		sh.types = []string{labelled.Machine}
	case labelled.Uncovered != "":
		sh.stated.Uncovered = ""
	default:
		return fmt.Errorf("selects %q nodes, but the gate's pools say that flavor %q is %s", labelled.Machine, entry.Flavor, strings.Join(sh.types, " or "))
	}
	return nil
}

func typesOf(entry v1alpha1.CloudPool) []string {
	if entry.InstanceType != "" {
		return []string{entry.InstanceType}
	}
	return entry.InstanceTypes
}

func specOf(entry v1alpha1.CloudPool) account.PoolSpec {
	spec := account.PoolSpec{Capacity: entry.CapacityType, Zone: entry.Zone, Reservation: entry.Reservation, Project: entry.Project}
	if entry.Reservation != "" {
		spec.Capacity = cmp.Or(spec.Capacity, v1alpha1.CapacityReserved)
	}
	if entry.Accelerator != nil {
		spec.Attached = *entry.Accelerator
	}
	return spec
}

func samePool(a, b v1alpha1.CloudPool) bool {
	a.CapacityType, b.CapacityType = cmp.Or(specOf(a).Capacity, v1alpha1.CapacityOnDemand), cmp.Or(specOf(b).Capacity, v1alpha1.CapacityOnDemand)
	return specOf(a) == specOf(b) && slices.Equal(typesOf(a), typesOf(b))
}

// overlay is base, with all that top says in its place.
func overlay(base, top account.PoolSpec) account.PoolSpec {
	if top.Attached.Count > 0 || top.Attached.Type != "" && top.Attached.Type != base.Attached.Type {
		base.Attached = top.Attached
	}
	base.Capacity, base.Zone = cmp.Or(top.Capacity, base.Capacity), cmp.Or(top.Zone, base.Zone)
	base.Reservation, base.Project = cmp.Or(top.Reservation, base.Reservation), cmp.Or(top.Project, base.Project)
	base.Block, base.Karpenter, base.NodePool = base.Block || top.Block, base.Karpenter || top.Karpenter, cmp.Or(top.NodePool, base.NodePool)
	base.Outlasts = top.Outlasts
	return base
}

func allocatableOf(entry v1alpha1.CloudPool) providers.Resources {
	if len(entry.Allocatable) == 0 {
		return nil
	}
	room := providers.Resources{}
	for name, amount := range entry.Allocatable {
		room[corev1.ResourceName(name)] = math.Round(amount.AsApproximateFloat64() * account.Milli)
	}
	return room
}
