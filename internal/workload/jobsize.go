package workload

import (
	"math"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

const (
	// mostThousandths fits a Quantity, and the digits of a Limit.
	mostThousandths = 1e17
	mebi            = 1 << 20
)

// JobSize goes by the spec alone, so that it is the same with quota and without.
func (d *Digest) JobSize() v1alpha1.JobSize {
	size := v1alpha1.JobSize{Requests: map[string]v1alpha1.Limit{}, MaxRunSeconds: int64(d.maxRun / time.Second)}
	totals := providers.Resources{}
	for _, set := range d.podSets {
		size.Pods += int64(set.count)
		for name, each := range set.pod.Requests {
			totals[name] += each * float64(set.count)
		}
	}
	for name, thousandths := range totals {
		size.Requests[string(name)] = limitOf(thousandths)
	}
	return size
}

func limitOf(thousandths float64) v1alpha1.Limit {
	format := resource.DecimalSI
	if math.Mod(thousandths, 1000*mebi) == 0 {
		format = resource.BinarySI
	}
	return v1alpha1.Limit{Quantity: *resource.NewMilliQuantity(int64(min(thousandths, mostThousandths)), format)}
}
