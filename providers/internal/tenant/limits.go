// Package tenant is what gates with a limit for each tenant have in common.
package tenant

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// Milli is the unit of account. Sums of whole thousandths are exact, so ten times 100m fits in 1.
const Milli = 1000

// A Limit is on one resource, in thousandths.
type Limit struct {
	Resource corev1.ResourceName
	Pool     string
	Most     float64
	format   resource.Format
}

// Limits are those of all tenants.
type Limits struct {
	tenant    *expr.Program[string]
	common    []Limit
	byTenant  map[string][]Limit
	resources []string
	// named has, for each field that adds a resource, all those that its tenants are limited in.
	named map[string][]string
}

// NewLimits names each resource's pool by a prefix.
func NewLimits(tenant v1alpha1.Expression, common map[string]v1alpha1.Limit, overrides []v1alpha1.TenantLimits, poolPrefix string) (_ *Limits, err error) {
	l := &Limits{byTenant: map[string][]Limit{}}
	if l.tenant, err = expr.String(cmp.Or(tenant, "workload.namespace")); err != nil {
		return nil, fmt.Errorf("tenant: %w", err)
	}
	if l.common, err = l.parse(common, poolPrefix); err != nil {
		return nil, err
	}
	l.named = map[string][]string{"tenant": l.tenant.Resources(), "limits": slices.Sorted(maps.Keys(common))}
	for i, override := range overrides {
		merged := map[string]v1alpha1.Limit{}
		maps.Copy(merged, common)
		maps.Copy(merged, override.Limits)
		if l.byTenant[override.Tenant], err = l.parse(merged, poolPrefix); err != nil {
			return nil, fmt.Errorf("overrides[%d].%w", i, err)
		}
		if len(merged) > len(common) {
			l.named[fmt.Sprintf("overrides[%d].limits", i)] = slices.Sorted(maps.Keys(merged))
		}
	}
	return l, nil
}

func (l *Limits) parse(spec map[string]v1alpha1.Limit, poolPrefix string) ([]Limit, error) {
	var parsed []Limit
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
		parsed = append(parsed, Limit{corev1.ResourceName(name), poolPrefix + name, inMilli(most), most.Format})
		if !slices.Contains(l.resources, name) {
			l.resources = append(l.resources, name)
		}
	}
	return parsed, nil
}

// TenantOf names a Workload's tenant.
func (l *Limits) TenantOf(workload *providers.Workload) (string, error) {
	switch tenant, err := l.tenant.Eval(workload); {
	case err != nil:
		return "", fmt.Errorf("tenant failed: %w", err)
	case tenant == "":
		return "", errors.New("tenant is empty")
	default:
		return tenant, nil
	}
}

// Resources names all that any tenant has a limit on.
func (l *Limits) Resources() []string { return l.resources }

// NamedResources is for providers.ResourceNamer.
func (l *Limits) NamedResources() map[string][]string { return l.named }

// Hours gives a limit in whole units, and reports whether the tenant has one.
func (l *Limits) Hours(tenant, resource string) (float64, bool) {
	for _, limit := range l.Of(tenant) {
		if string(limit.Resource) == resource {
			return limit.Most / Milli, true
		}
	}
	return 0, false
}

// Of gives one tenant's limits.
func (l *Limits) Of(tenant string) []Limit {
	if own, found := l.byTenant[tenant]; found {
		return own
	}
	return l.common
}

// UsedBy leaves out the pods that Kueue has reclaimed.
func (l Limit) UsedBy(workload *providers.Workload) float64 {
	total := 0.0
	for _, set := range workload.PodSets {
		switch pods := float64(set.Count - set.Reclaimed); {
		case l.Resource == corev1.ResourcePods:
			total += pods * Milli
		case pods > 0:
			total += math.Round(inMilli(set.Requests[l.Resource]) / float64(set.Count) * pods)
		}
	}
	return total
}

func inMilli(quantity resource.Quantity) float64 { return math.Round(quantity.AsFloat64Slow() * Milli) }

// amount prints in the notation of the limit that it is measured against.
type amount struct {
	thousandths float64
	format      resource.Format
}

// Show gives an amount of the limit's resource.
func (l Limit) Show(thousandths float64) fmt.Stringer { return amount{thousandths, l.format} }

func (a amount) String() string {
	if units := a.thousandths / Milli; a.format == resource.BinarySI && units < math.MaxInt64 {
		return resource.NewQuantity(int64(units), a.format).String()
	}
	return text.Number(a.thousandths / Milli).String()
}
