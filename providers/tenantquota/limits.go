package tenantquota

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// milli is the unit of account. Sums of whole thousandths are exact, so ten times 100m fits in 1.
const milli = 1000

type limit struct {
	resource corev1.ResourceName
	pool     string
	most     float64
	format   resource.Format
}

type limits struct {
	common   []limit
	byTenant map[string][]limit
	pools    []string
}

func newLimits(spec *v1alpha1.TenantQuotaGate, poolPrefix string) (limits, error) {
	l := limits{byTenant: map[string][]limit{}}
	var err error
	if l.common, err = l.parse(spec.Limits, poolPrefix); err != nil {
		return l, err
	}
	for i, override := range spec.Overrides {
		merged := map[string]v1alpha1.Limit{}
		maps.Copy(merged, spec.Limits)
		maps.Copy(merged, override.Limits)
		if l.byTenant[override.Tenant], err = l.parse(merged, poolPrefix); err != nil {
			return l, fmt.Errorf("overrides[%d].%w", i, err)
		}
	}
	return l, nil
}

func (l *limits) parse(spec map[string]v1alpha1.Limit, poolPrefix string) ([]limit, error) {
	var parsed []limit
	for _, name := range slices.Sorted(maps.Keys(spec)) {
		most := spec[name].Quantity
		switch {
		case len(validation.IsQualifiedName(name)) > 0:
			return nil, fmt.Errorf("limits: %q is not the name of a resource", name)
		case strings.HasPrefix(name, "requests.") || strings.HasPrefix(name, "limits."):
			return nil, fmt.Errorf("limits: name the resource alone, as in cpu, not %q", name)
		case most.Sign() < 0:
			return nil, fmt.Errorf("limits.%s: must not be negative", name)
		}
		pool := poolPrefix + name
		parsed = append(parsed, limit{corev1.ResourceName(name), pool, inMilli(most), most.Format})
		if !slices.Contains(l.pools, pool) {
			l.pools = append(l.pools, pool)
		}
	}
	return parsed, nil
}

func (l *limits) of(tenant string) []limit {
	if own, found := l.byTenant[tenant]; found {
		return own
	}
	return l.common
}

// usedBy leaves out the pods that Kueue has reclaimed.
func (l limit) usedBy(workload *providers.Workload) float64 {
	total := 0.0
	for _, set := range workload.PodSets {
		switch pods := float64(set.Count - set.Reclaimed); {
		case l.resource == corev1.ResourcePods:
			total += pods * milli
		case pods > 0:
			total += math.Round(inMilli(set.Requests[l.resource]) / float64(set.Count) * pods)
		}
	}
	return total
}

func inMilli(quantity resource.Quantity) float64 { return math.Round(quantity.AsFloat64Slow() * milli) }

// amount prints in the notation of the limit that it is measured against.
type amount struct {
	thousandths float64
	format      resource.Format
}

func (l limit) show(thousandths float64) amount { return amount{thousandths, l.format} }

func (a amount) String() string {
	if units := a.thousandths / milli; a.format == resource.BinarySI && units < math.MaxInt64 {
		return resource.NewQuantity(int64(units), a.format).String()
	}
	return text.Number(a.thousandths / milli).String()
}
