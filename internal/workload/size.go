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

// perPod is what one pod of a pod set takes, by the best evidence.
func (d *Digest) perPod(i int) providers.Resources {
	set := &d.podSets[i]
	each := maps.Clone(set.pod.Requests)
	if last := d.LastAdmission().podSet(set.name); set.summed != nil {
		each = maps.Clone(set.summed)
	} else if last != nil && *cmp.Or(last.Count, &set.count) > 0 && (d.Assignment != nil || d.Decision.Shape == 0 || d.Decision.Shape == d.Shape()) {
		each = divided(last.requests(), *cmp.Or(last.Count, &set.count))
	}
	each[corev1.ResourcePods] = 1000
	return each
}

// sized gives a pod set's usage of the resources that have a flavor.
func sized(name string, count int32, each providers.Resources, flavors map[string]string) PodSetAssigned {
	assigned := PodSetAssigned{Name: name, Count: &count, Flavors: map[string]string{}, Usage: map[string]string{}}
	for resource, flavor := range flavors {
		if amount := each[corev1.ResourceName(resource)]; amount > 0 {
			assigned.Flavors[resource], assigned.Usage[resource] = flavor, written(amount*float64(count))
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
	for i := range d.podSets {
		set := &d.podSets[i]
		before := last.podSet(set.name)
		if before == nil {
			return nil
		}
		count := min(set.unfinished(), max(set.minCount, *cmp.Or(before.Count, &set.count)))
		again.PodSets = append(again.PodSets, sized(set.name, count, d.perPod(i), before.Flavors))
	}
	return shared(again)
}
