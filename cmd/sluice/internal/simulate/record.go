package simulate

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A record is what a run notes as it goes.
type record struct {
	// quotas are in the order of the files.
	quotas  []*quota
	waiting series
	// waits has, for each gate, how long it held each job that it did.
	waits   map[string][]time.Duration
	pauses  int
	paused  float64
	lastEnd time.Time
}

// A quota is that of one resource on one flavor, over all queues.
type quota struct {
	flavor      kueue.ResourceFlavorReference
	resource    corev1.ResourceName
	most, inUse float64
	used        series
}

// A series is a value that holds from each point to the next.
type series []point

type point struct {
	at    time.Time
	value float64
}

func newRecord(queues []kueue.ClusterQueue) *record {
	r := &record{waits: map[string][]time.Duration{}}
	for _, queue := range queues {
		for _, group := range queue.Spec.ResourceGroups {
			for _, flavor := range group.Flavors {
				for _, each := range flavor.Resources {
					r.quotaOf(flavor.Name, each.Name).most += each.NominalQuota.AsApproximateFloat64()
				}
			}
		}
	}
	return r
}

func (r *record) quotaOf(flavor kueue.ResourceFlavorReference, resource corev1.ResourceName) *quota {
	for _, q := range r.quotas {
		if q.flavor == flavor && q.resource == resource {
			return q
		}
	}
	r.quotas = append(r.quotas, &quota{flavor: flavor, resource: resource})
	return r.quotas[len(r.quotas)-1]
}

// use counts an admission so many times, which may be -1.
func (r *record) use(admission *kueue.Admission, times float64) {
	for _, set := range admission.PodSetAssignments {
		for resource, flavor := range set.Flavors {
			amount := set.ResourceUsage[resource]
			r.quotaOf(flavor, resource).inUse += times * amount.AsApproximateFloat64()
		}
	}
}

func (r *record) addWaits(waits map[string]time.Duration) {
	for gate, waited := range waits {
		r.waits[gate] = append(r.waits[gate], waited)
	}
}

func (r *record) sample(now time.Time, waiting int) {
	r.waiting = r.waiting.with(now, float64(waiting))
	for _, q := range r.quotas {
		q.used = q.used.with(now, q.inUse)
	}
}

func (s series) with(at time.Time, value float64) series {
	if len(s) > 0 && s[len(s)-1].value == value {
		return s
	}
	return append(s, point{at, value})
}

// means cuts a time into equal parts, and gives the mean of each.
func (s series) means(from, to time.Time, parts int) []float64 {
	means, width := make([]float64, parts), to.Sub(from).Seconds()/float64(parts)
	for i, p := range s {
		begins, ends := p.at.Sub(from).Seconds()/width, float64(parts)
		if i+1 < len(s) {
			ends = min(ends, s[i+1].at.Sub(from).Seconds()/width)
		}
		for part := int(begins); float64(part) < ends; part++ {
			means[part] += p.value * (min(ends, float64(part+1)) - max(begins, float64(part)))
		}
	}
	return means
}

func (s series) peak() (most float64) {
	for _, p := range s {
		most = max(most, p.value)
	}
	return most
}
