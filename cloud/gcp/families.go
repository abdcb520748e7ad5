package gcp

import (
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// The quotas that are not named after one family or GPU. One of the first two has an ID such as GPUS_PER_GPU_FAMILY/NVIDIA_H100.
const (
	perVMFamily  = "CPUS_PER_VM_FAMILY"
	perGPUFamily = "GPUS_PER_GPU_FAMILY"
	allCPUs      = "CPUS_ALL_REGIONS"
	allGPUs      = "GPUS_ALL_REGIONS"
	preemptible  = "PREEMPTIBLE_"
)

var (
	commonCPUs = []string{"n1", "e2", "f1", "g1", "custom"}
	ownMetric  = []string{"n2", "n2d", "c2", "c2d", "c3", "t2a", "t2d", "m1", "m2", "m3"}
	byVMFamily = []string{"c3d", "c4", "c4a", "c4d", "c4n", "n4", "n4a", "n4d", "h3", "h4d", "m4", "m4n", "x4", "x5", "z3", "z4d"}
	// gpuQuotaOnly families need no regional CPU quota.
	gpuQuotaOnly = []string{"a2", "a3", "a4", "a4x", "g2", "g4"}
	// spotOnly types need Spot or Flex-start. Source: Compute Engine's page on accelerator-optimized machines.
	spotOnly = []string{"a3-highgpu-1g", "a3-highgpu-2g", "a3-highgpu-4g"}
)

// A gpuModel is the quotas of one accelerator type. With neither metric nor family, it has no standard quota at all.
type gpuModel struct {
	name string
	// metric is set if regions.get has NVIDIA_<name>_GPUS, and family if Cloud Quotas has the family NVIDIA_<name>.
	metric, family bool
}

var gpuModels = map[string]gpuModel{
	"nvidia-tesla-t4": {"T4", true, false}, "nvidia-tesla-t4-vws": {"T4_VWS", true, false},
	"nvidia-tesla-p4": {"P4", true, false}, "nvidia-tesla-p4-vws": {"P4_VWS", true, false},
	"nvidia-tesla-p100": {"P100", true, false}, "nvidia-tesla-p100-vws": {"P100_VWS", true, false},
	"nvidia-tesla-v100":     {"V100", true, false},
	"nvidia-tesla-a100":     {"A100", true, false},
	"nvidia-a100-80gb":      {"A100_80GB", true, false},
	"nvidia-l4":             {"L4", true, true},
	"nvidia-h100-80gb":      {"H100", false, true},
	"nvidia-h100-mega-80gb": {"H100_MEGA", false, true},
	"nvidia-rtx-pro-6000":   {"RTX_PRO_6000", false, true},
	"nvidia-h200-141gb":     {name: "H200"},
	"nvidia-b200":           {name: "B200"},
	"nvidia-gb200":          {name: "GB200"},
	"nvidia-gb300":          {name: "GB300"},
}

func (m gpuModel) metricID() string      { return "NVIDIA_" + m.name + "_GPUS" }
func (m gpuModel) familyID() string      { return perGPUFamily + "/NVIDIA_" + m.name }
func (m gpuModel) preemptibleID() string { return preemptible + m.metricID() }

func familyOf(machineType string) string {
	family, _, _ := strings.Cut(machineType, "-")
	return family
}

// cpuQuotaOf is empty for a family that has none.
func cpuQuotaOf(family string) (id string, known bool) {
	switch {
	case slices.Contains(commonCPUs, family):
		return "CPUS", true
	case slices.Contains(ownMetric, family):
		return strings.ToUpper(family) + "_CPUS", true
	case slices.Contains(byVMFamily, family):
		return perVMFamily + "/" + strings.ToUpper(family), true
	default:
		return "", slices.Contains(gpuQuotaOnly, family)
	}
}

func (c *catalog) cost(name string, cpus float64, gpus v1alpha1.Accelerator, spot bool) account.Cost {
	var cost account.Cost
	charge := func(amount float64, ids ...string) {
		for _, id := range ids {
			cost.Charges = append(cost.Charges, account.Charge{Quota: id, Amount: amount})
		}
	}
	if model, known := gpuModels[gpus.Type]; known {
		ids := c.gpuQuotas(model, spot)
		if charge(float64(gpus.Count), ids...); len(ids) == 0 {
			cost.Impossible = name + " has no standard quota, and runs only as Spot or in a reservation"
		}
	} else if gpus.Count > 0 {
		cost.Unknown = fmt.Sprintf("no quota is known for accelerator %q", gpus.Type)
	}
	if !spot && slices.Contains(spotOnly, name) {
		cost.Impossible = name + " runs only as Spot or Flex-start"
	}
	switch id, known := cpuQuotaOf(familyOf(name)); {
	case !known:
		cost.Unknown = fmt.Sprintf("no CPU quota is known for %s", name)
	case id != "" && spot && c.usesPreemptible(preemptible+"CPUS"):
		charge(cpus, preemptible+"CPUS")
	case id != "":
		charge(cpus, id)
	}
	// Only some projects have these.
	if _, capped := c.quotas[allGPUs]; capped && gpus.Count > 0 {
		charge(float64(gpus.Count), allGPUs)
	}
	if _, capped := c.quotas[allCPUs]; capped {
		charge(cpus, allCPUs)
	}
	return cost
}

func (c *catalog) gpuQuotas(model gpuModel, spot bool) []string {
	if spot && (c.usesPreemptible(model.preemptibleID()) || !model.metric && !model.family) {
		return []string{model.preemptibleID()}
	}
	var both, known []string
	if model.family {
		both = append(both, model.familyID())
	}
	if model.metric {
		both = append(both, model.metricID())
	}
	// L4 has both, and either will do if the other is not to be had.
	for _, id := range both {
		if quota, listed := c.quotas[id]; listed && quota.Unknown == "" {
			known = append(known, id)
		}
	}
	if len(known) > 0 {
		return known
	}
	return both
}

// usesPreemptible follows Google's rule: Spot VMs use standard quota until preemptible quota is granted, and then that
// alone. One that cannot be read is taken to apply, which makes the verdict Unknown.
func (c *catalog) usesPreemptible(id string) bool {
	if c.spotQuota != "" {
		return c.spotQuota == v1alpha1.SpotQuotaPreemptible
	}
	quota, listed := c.quotas[id]
	return !listed || quota.Unknown != "" || quota.Limit > 0
}
