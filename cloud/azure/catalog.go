package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// mostPods is the default with Azure CNI Overlay, and the one at which AKS keeps the most memory.
const mostPods = 250

// A size is a VM size. A constrained one has fewer usable vCPUs than it is charged for.
type size struct {
	name, family, arch                     string
	vCPUs, usableCPUs, gib, gpus           float64
	zones                                  []string
	spot, premiumDisks, acceleratedNetwork bool
	// restricted is why the subscription cannot have it in this region, if so.
	restricted string
}

type catalog struct {
	subscription, region string
	// sizes, and the IDs of the quotas in rows, are by their names in lower case.
	sizes map[string]size
	rows  map[string]string
}

func (c *catalog) Machine(spec account.PoolSpec) (account.Machine, error) {
	name := spec.Machine
	t, known := c.sizes[strings.ToLower(name)]
	switch {
	case !known:
		return account.Machine{}, fmt.Errorf("%s has no Azure VM size %q", c.region, name)
	case !(t.vCPUs > 0 && t.gib > 0):
		return account.Machine{}, fmt.Errorf("the size of %s is not given by Azure", name)
	case spec.Attached.Type != "":
		return account.Machine{}, errors.New("an Azure VM takes no accelerator: its size has its GPUs")
	}
	gpu := account.NvidiaGPU
	if amdGPUs.MatchString(t.name) {
		gpu = account.AMDGPU
	}
	_, model := t.gpuModel()
	m := account.Machine{
		Name: t.name, GPUModel: model,
		Size: providers.Resources{
			corev1.ResourceCPU: t.usableCPUs * account.Milli, corev1.ResourceMemory: t.gib * 1024 * account.MiB, corev1.ResourcePods: mostPods * account.Milli, gpu: t.gpus * account.Milli,
		},
		// AKS's reservations and eviction threshold, and 2 percent for the kernel.
		System: providers.Resources{
			corev1.ResourceCPU:    min(100+10*t.usableCPUs, 20+40*t.usableCPUs),
			corev1.ResourceMemory: (min(20*mostPods+50, t.gib*1024/4) + 100 + 0.02*t.gib*1024) * account.MiB,
		},
		// The region stands for a VM in no zone.
		Zones:    []string{c.region},
		OnDemand: c.cost(t, cmp.Or(c.rows[strings.ToLower(t.family)], t.family), allCores), Spot: c.cost(t, spotCores),
	}
	for _, zone := range t.zones {
		m.Zones = append(m.Zones, c.zone(zone))
	}
	if !t.spot {
		m.Spot.Impossible = cmp.Or(m.Spot.Impossible, t.name+" is not sold to this subscription as Spot")
	}
	if spec.Karpenter {
		mib := t.gib * 1024
		m.System[corev1.ResourceMemory] = ((1-account.KarpenterMemory)*mib + account.KubeletMiB(mib) + 750) * account.MiB
	}
	if spec.Karpenter && (t.vCPUs < leastProvisionedCPUs || t.gib < leastProvisionedGiB || neverProvisioned.MatchString(t.name)) {
		m.OnDemand.Impossible = "node auto-provisioning does not launch " + t.name
		m.Spot.Impossible = m.OnDemand.Impossible
	}
	return m, nil
}

func (c *catalog) cost(t size, quotas ...string) (cost account.Cost) {
	for _, id := range quotas {
		cost.Charges = append(cost.Charges, account.Charge{Quota: id, Amount: t.vCPUs})
	}
	if c.rows[strings.ToLower(allVMs)] != "" {
		cost.Charges = append(cost.Charges, account.Charge{Quota: allVMs, Amount: 1})
	}
	if t.restricted != "" {
		cost.Impossible = fmt.Sprintf("%s is restricted in %s for this subscription (%s)", t.name, c.region, t.restricted)
	}
	return cost
}

// zone gives the name that Nodes have, such as eastus2-1, for the API's 1.
func (c *catalog) zone(number string) string { return c.region + "-" + number }

func (c *catalog) zones() map[string]string {
	zones := map[string]string{}
	// No region has more than four. A size's own list tells which of them it is offered in.
	for _, number := range []string{"1", "2", "3", "4"} {
		zones[c.zone(number)] = c.zone(number)
	}
	return zones
}

// Instance reads azure:///subscriptions/ID/resourceGroups/….
func (c *catalog) Instance(providerID string) (string, bool) {
	return "", strings.HasPrefix(strings.ToLower(providerID), "azure:///subscriptions/"+strings.ToLower(c.subscription)+"/")
}

func (s *session) fetchSizes(ctx context.Context) (map[string]size, error) {
	sizes := map[string]size{}
	pages := s.skus.NewListPager(&armcompute.ResourceSKUsClientListOptions{Filter: new("location eq '" + s.spec.Region + "'")})
	err := eachPage(ctx, s, readSizes, pages, func(page armcompute.ResourceSKUsClientListResponse) error {
		for _, sku := range page.Value {
			if of(of(sku).ResourceType) == "virtualMachines" {
				sizes[strings.ToLower(of(sku.Name))] = sizeOf(sku)
			}
		}
		return nil
	})
	if err == nil && len(sizes) == 0 {
		err = &providers.ReadError{Summary: readSizes + " listed nothing for region " + s.spec.Region}
	}
	return sizes, err
}

func sizeOf(sku *armcompute.ResourceSKU) size {
	capabilities := map[string]string{}
	for _, capability := range sku.Capabilities {
		capabilities[of(of(capability).Name)] = of(of(capability).Value)
	}
	number := func(name string) float64 { value, _ := strconv.ParseFloat(capabilities[name], 64); return value }
	t := size{
		name: of(sku.Name), family: of(sku.Family), arch: capabilities["CpuArchitectureType"], spot: !strings.EqualFold(capabilities["LowPriorityCapable"], "False"),
		vCPUs: number("vCPUs"), usableCPUs: cmp.Or(number("vCPUsAvailable"), number("vCPUs")), gib: number("MemoryGB"), gpus: number("GPUs"),
		premiumDisks:       strings.EqualFold(capabilities["PremiumIO"], "True"),
		acceleratedNetwork: strings.EqualFold(capabilities["AcceleratedNetworkingEnabled"], "True"),
	}
	for series, count := range gpuCounts {
		if series.MatchString(t.name) {
			t.gpus = count
		}
	}
	for _, location := range sku.LocationInfo {
		for _, zone := range of(location).Zones {
			t.zones = append(t.zones, of(zone))
		}
	}
	for _, listed := range sku.Restrictions {
		restriction := of(listed)
		if of(restriction.Type) == armcompute.ResourceSKURestrictionsTypeLocation {
			t.restricted = cmp.Or(string(of(restriction.ReasonCode)), "no reason is given")
		}
		for _, zone := range of(restriction.RestrictionInfo).Zones {
			t.zones = slices.DeleteFunc(t.zones, func(offered string) bool { return offered == of(zone) })
		}
	}
	return t
}
