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

// jobs is the limit on how many of a tenant's jobs run.
const jobs = "jobs"

// A Limit is on one resource or, with weights, on a sum of some. It is in thousandths.
type Limit struct {
	Name   string
	Pool   string
	Most   float64
	format resource.Format
	// weights end with the resource that it is named after. weighted is set if there are more.
	weights              []weight
	weighted, countsJobs bool
}

// A Spec is the fields that such gates share.
type Spec struct {
	Tenant    v1alpha1.Expression
	Limits    map[string]v1alpha1.Limit
	Overrides []v1alpha1.TenantLimits
	Weights   []v1alpha1.Weight
	// PoolPrefix is put before a limit's name to name its pool.
	PoolPrefix   string
	MayCountJobs bool
}

// Limits are those of all tenants.
type Limits struct {
	spec     Spec
	tenant   *expr.Program[string]
	weights  map[string][]weight
	common   []Limit
	byTenant map[string][]Limit
	// kinds has one limit of each name.
	kinds []Limit
	// named has, for each field that adds a resource, all those that its tenants are limited in.
	named map[string][]string
}

// NewLimits reports an error with the field at fault.
func NewLimits(spec Spec) (_ *Limits, err error) {
	l := &Limits{spec: spec, byTenant: map[string][]Limit{}}
	l.tenant, err = expr.String(cmp.Or(spec.Tenant, "workload.namespace"))
	if err != nil {
		return nil, fmt.Errorf("tenant: %w", err)
	}
	l.weights, err = parseWeights(spec.Weights)
	if err != nil {
		return nil, err
	}
	l.common, err = l.parse(spec.Limits)
	if err != nil {
		return nil, err
	}
	l.named = map[string][]string{"tenant": l.tenant.Resources(), "limits": resourcesOf(l.common)}
	for i, override := range spec.Overrides {
		merged := map[string]v1alpha1.Limit{}
		maps.Copy(merged, spec.Limits)
		maps.Copy(merged, override.Limits)
		l.byTenant[override.Tenant], err = l.parse(merged)
		if err != nil {
			return nil, fmt.Errorf("overrides[%d].%w", i, err)
		}
		if len(merged) > len(spec.Limits) {
			l.named[fmt.Sprintf("overrides[%d].limits", i)] = resourcesOf(l.byTenant[override.Tenant])
		}
	}
	for i, w := range spec.Weights {
		if !slices.Contains(l.Names(), w.Limit) {
			return nil, fmt.Errorf("weights[%d].limit: there is no limit %q; there are %s", i, w.Limit, strings.Join(l.Names(), ", "))
		}
	}
	return l, nil
}

func checkName(name string) error {
	switch {
	case len(validation.IsQualifiedName(name)) > 0:
		return fmt.Errorf("%q is not the name of a resource", name)
	case strings.HasPrefix(name, "requests.") || strings.HasPrefix(name, "limits."):
		return fmt.Errorf("name the resource alone, as in cpu, not %q", name)
	default:
		return nil
	}
}

func (l *Limits) parse(spec map[string]v1alpha1.Limit) ([]Limit, error) {
	var parsed []Limit
	for _, name := range slices.Sorted(maps.Keys(spec)) {
		most := spec[name].Quantity
		switch err := checkName(name); {
		case err != nil:
			return nil, fmt.Errorf("limits: %w", err)
		case most.Sign() < 0:
			return nil, fmt.Errorf("limits.%s: must not be negative", name)
		}
		limit := Limit{Name: name, Pool: l.spec.PoolPrefix + name, Most: inMilli(most), format: most.Format}
		limit.weights = slices.Concat(l.weights[name], []weight{{corev1.ResourceName(name), "", 1}})
		limit.weighted = len(limit.weights) > 1
		limit.countsJobs = l.spec.MayCountJobs && name == jobs && !limit.weighted
		parsed = append(parsed, limit)
		if !slices.Contains(l.Names(), name) {
			l.kinds = append(l.kinds, limit)
		}
	}
	return parsed, nil
}

// resourcesOf names those that a ClusterQueue should cover. A limit with weights may have any name.
func resourcesOf(limits []Limit) (names []string) {
	for _, limit := range limits {
		switch {
		case limit.countsJobs:
			// Every job has pods, and so the gate is not blind.
			names = append(names, string(corev1.ResourcePods))
		case limit.weighted:
			for _, w := range limit.weights[:len(limit.weights)-1] {
				names = append(names, string(w.resource))
			}
		default:
			names = append(names, limit.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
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

// Kinds has one limit of each name that any tenant has.
func (l *Limits) Kinds() []Limit { return l.kinds }

// Names are those of the Kinds.
func (l *Limits) Names() (names []string) {
	for _, limit := range l.kinds {
		names = append(names, limit.Name)
	}
	return names
}

// Uncounted names the devices that a Workload uses and no limit counts, if the limits count any other.
func (l *Limits) Uncounted(workload *providers.Workload) (names []string) {
	counted := resourcesOf(l.kinds)
	if !slices.ContainsFunc(counted, isDevice) {
		return nil
	}
	for _, set := range workload.PodSets {
		for name, amount := range set.Requests {
			if isDevice(string(name)) && !amount.IsZero() && !slices.Contains(counted, string(name)) && !slices.Contains(l.Names(), string(name)) {
				names = append(names, string(name))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// isDevice is true of an extended resource, which has a domain.
func isDevice(name string) bool { return strings.Contains(name, "/") }

// NamedResources is for providers.ResourceNamer.
func (l *Limits) NamedResources() map[string][]string { return l.named }

// Most gives a limit in whole units, and reports whether the tenant has one.
func (l *Limits) Most(tenant, name string) (float64, bool) {
	for _, limit := range l.Of(tenant) {
		if limit.Name == name {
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

func inMilli(quantity resource.Quantity) float64 { return math.Round(quantity.AsFloat64Slow() * Milli) }

// amount prints in the notation of the limit that it is measured against.
type amount struct {
	thousandths float64
	format      resource.Format
}

// Show gives an amount of what the limit counts.
func (l Limit) Show(thousandths float64) fmt.Stringer { return amount{thousandths, l.format} }

func (a amount) String() string {
	if units := a.thousandths / Milli; a.format == resource.BinarySI && units < math.MaxInt64 {
		return resource.NewQuantity(int64(units), a.format).String()
	}
	return text.Number(a.thousandths / Milli).String()
}
