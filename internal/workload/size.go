package workload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/providers"
)

func (s *podSetSpec) unfinished() int32 { return max(0, s.count-s.reclaimable) }

// readSums takes Kueue's own sums, which have what a LimitRange or a transformation changes. It shows them only once it
// has tried to schedule the Workload, and an edit other than our steering may have outdated them.
func (d *Digest) readSums(wl *kueue.Workload) {
	if conditionOf(wl, kueue.WorkloadQuotaReserved).ObservedGeneration != wl.Generation && len(d.Avoids) == 0 {
		return
	}
	for _, sums := range wl.Status.ResourceRequests {
		if at := slices.IndexFunc(d.podSets, func(set podSetSpec) bool { return set.name == string(sums.Name) }); at >= 0 {
			d.podSets[at].summed = shared(divided(sums.Resources, d.podSets[at].unfinished()))
		}
	}
}

func divided(totals corev1.ResourceList, count int32) providers.Resources {
	each := ResourcesOf(totals)
	for name := range each {
		each[name] /= float64(max(1, count))
	}
	return each
}

// Shape is a checksum of what each pod asks for. While it is the same, an earlier admission still tells what a pod takes.
func (d *Digest) Shape() uint32 {
	sum := xxhash.New()
	for i := range d.podSets {
		// Amounts are finite, so they can be encoded.
		_ = json.NewEncoder(sum).Encode(d.podSets[i].pod.Requests)
	}
	return uint32(sum.Sum64())
}

// Sums are what one pod of each pod set takes, as Kueue counts it.
type Sums []providers.Resources

// Sums is nil unless Kueue has shown them, by trying the Workload or by giving it quota. They must not be changed.
func (d *Digest) Sums() (sums Sums) {
	for i := range d.podSets {
		each := d.shownPerPod(&d.podSets[i])
		if each == nil {
			return nil
		}
		sums = append(sums, each)
	}
	return sums
}

func (d *Digest) shownPerPod(set *podSetSpec) providers.Resources {
	if set.summed != nil {
		return set.summed
	}
	last := d.LastAdmission().podSet(set.name)
	if last == nil || *cmp.Or(last.Count, &set.count) <= 0 {
		return nil
	}
	if editedSince := d.Assignment == nil && d.Decision.Shape != 0 && d.Decision.Shape != d.Shape(); editedSince {
		return nil
	}
	return divided(last.requests(), *cmp.Or(last.Count, &set.count))
}

// A Demand is what one pod set asks of a queue.
type Demand struct {
	// Group is shared by pod sets that must have the same flavors.
	Name, Group string
	// Least is how few of Count it can start with.
	Count, Least int32
	Each         providers.Resources
	Pod          *providers.Pod
	Topology     Topology
	// DevicesUnknown is set if Each lacks the devices of its ResourceClaims, which only Kueue can count.
	DevicesUnknown bool
}

// Demands go by what Kueue has shown of this Workload, or else by the sums of one like it, or else by its templates.
func (d *Digest) Demands(ofItsLike Sums) []Demand {
	demands := make([]Demand, len(d.podSets))
	for i := range d.podSets {
		set := &d.podSets[i]
		each, devicesUnknown := d.shownPerPod(set), false
		switch {
		case each != nil:
		case len(ofItsLike) == len(d.podSets):
			each = ofItsLike[i]
		default:
			each, devicesUnknown = set.pod.Requests, set.claimsDevices && set.unfinished() > 0
		}
		each = maps.Clone(each)
		each[corev1.ResourcePods] = 1000
		demands[i] = Demand{
			Name: set.name, Group: set.group, Count: set.unfinished(), Least: min(set.minCount, set.unfinished()),
			Each: each, Pod: set.pod, Topology: set.topology, DevicesUnknown: devicesUnknown,
		}
	}
	return demands
}

// On gives the pod set's usage of the resources that have a flavor.
func (d Demand) On(flavors map[string]string) PodSetAssigned {
	assigned := PodSetAssigned{Name: d.Name, Count: &d.Count, Flavors: map[string]string{}, Usage: map[string]string{}}
	for resource, flavor := range flavors {
		if amount := d.Each[corev1.ResourceName(resource)]; amount > 0 {
			assigned.Flavors[resource], assigned.Usage[resource] = flavor, written(amount*float64(d.Count))
		}
	}
	return assigned
}

// written keeps whole numbers whole, so that they compare exactly.
func written(thousandths float64) string {
	if math.Mod(math.Round(thousandths), 1000) == 0 {
		return fmt.Sprintf("%.0f", thousandths/1000)
	}
	return fmt.Sprintf("%.0fm", thousandths)
}

// Readmission is the last admission, cut to what the Workload asks for now. It is nil if there was none.
func (d *Digest) Readmission() *Assignment {
	last := d.LastAdmission()
	if last == nil {
		return nil
	}
	again := &Assignment{ClusterQueue: last.ClusterQueue}
	for _, demand := range d.Demands(nil) {
		before := last.podSet(demand.Name)
		if before == nil {
			return nil
		}
		demand.Count = min(demand.Count, max(demand.Least, *cmp.Or(before.Count, &demand.Count)))
		again.PodSets = append(again.PodSets, demand.On(before.Flavors))
	}
	return shared(again)
}

// QuotaInUse is that of a Workload's admission, less that of the pods which have finished.
func (d *Digest) QuotaInUse() []Use {
	if !slices.ContainsFunc(d.podSets, func(set podSetSpec) bool { return set.reclaimable > 0 }) {
		return d.Assignment.Uses()
	}
	return cmp.Or(d.Readmission(), d.Assignment).Uses()
}
