package cloud

import (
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

// An order is the pods of one Workload that the gate covers. It depends on no reading.
type order struct {
	name    string
	groups  []string
	demands []demand
	pods    int
	// key is equal for orders of like pods in like numbers, which get like verdicts.
	key unique.Handle[string]
	// note is what the gate's pools say of the Workload's flavors. The order can be made again from that.
	note string
	err  error
}

// A demand is one pod set.
type demand struct {
	member providers.Member
	shape  *shape
	pods   int
}

// A shape is pods that are interchangeable.
type shape struct {
	// key is equal for equal shapes, and where for those that the same Nodes accept.
	key, where unique.Handle[string]
	pool       pool
	providers.Pod
	// allocatable is what the policy says that a new Node has.
	allocatable providers.Resources
}

func (g *gate) orderOf(workload *providers.Workload) *order {
	return providers.Memo(workload, g, func() *order {
		o := &order{groups: workload.Groups}
		if len(o.groups) == 0 {
			o.groups = []string{workload.Name}
		}
		o.name = workload.Namespace + "/" + o.groups[0]
		var key strings.Builder
		for i := range workload.PodSets {
			set := &workload.PodSets[i]
			pods := int(set.Count - set.Reclaimed)
			if pods <= 0 {
				continue
			}
			switch s, err := g.shapeOf(set); {
			case err != nil:
				o.err = fmt.Errorf("pod set %q %w", set.Name, err)
			case s != nil:
				o.demands = append(o.demands, demand{providers.Member{Namespace: workload.Namespace, Group: o.groups[0], PodSet: set.Name}, s, pods})
				o.pods += pods
				fmt.Fprintln(&key, pods, s.key.Value())
			}
		}
		o.key, o.note = unique.Make(key.String()), g.noteOn(workload)
		return o
	})
}

// shapeOf is nil for a pod set on flavors that the gate does not cover.
func (g *gate) shapeOf(set *providers.PodSet) (*shape, error) {
	var entry v1alpha1.CloudPool
	for _, flavor := range slices.Compact(slices.Sorted(maps.Values(set.Flavors))) {
		if listed, ok := g.pools[flavor]; ok && entry.Flavor == "" {
			entry = listed
		} else if ok && (pool{}).with(listed) != (pool{}).with(entry) {
			return nil, fmt.Errorf("has flavors %q and %q, whose pools differ", entry.Flavor, flavor)
		}
	}
	if entry.Flavor == "" && poolOf(set.NodeLabels).machine == "" {
		return nil, nil
	}
	s := &shape{Pod: set.Pod()}
	selector := make(map[string]string, len(s.NodeSelector)+len(set.NodeLabels))
	maps.Copy(selector, s.NodeSelector)
	maps.Copy(selector, set.NodeLabels)
	labelled := poolOf(selector)
	s.NodeSelector, s.pool = selector, labelled.with(entry)
	switch {
	case s.pool.machine == "":
		return nil, fmt.Errorf("has flavor %q, for which neither its node labels nor the gate's pools name an instance type", entry.Flavor)
	case labelled.machine != "" && labelled.machine != s.pool.machine:
		return nil, fmt.Errorf("selects %q nodes, but the gate's pools say that flavor %q is %s", labelled.machine, entry.Flavor, s.pool.machine)
	case labelled.capacity != "" && labelled.spot() != s.pool.spot():
		return nil, fmt.Errorf("selects %s nodes, but the gate's pools say that flavor %q is %s", labelled.capacity, entry.Flavor, s.pool.capacity)
	}
	s.allocatable = allocatableOf(entry)
	// Clusters with GPUs have the API server add these tolerations to Pods, so templates lack them.
	for _, name := range slices.Sorted(maps.Keys(s.Requests)) {
		if strings.Contains(string(name), "/") {
			s.Tolerations = append(s.Tolerations, corev1.Toleration{Key: string(name), Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
		}
	}
	// Nothing in these can fail to encode.
	where, _ := json.Marshal([]any{fmt.Sprint(s.pool), s.NodeSelector, s.NodeAffinity, s.Tolerations})
	size, _ := json.Marshal([]any{s.Requests, s.allocatable, s.Solitary})
	s.where, s.key = unique.Make(string(where)), unique.Make(string(where)+string(size))
	return g.shapes.Share(s.key.Value(), s), nil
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
