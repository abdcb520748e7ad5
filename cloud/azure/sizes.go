package azure

import (
	"regexp"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// gpuCounts are those that the API leaves out or gets wrong: it has reported 12 for ND96isr_H100_v5.
// Source: the page of each series, under learn.microsoft.com/azure/virtual-machines/sizes/gpu-accelerated.
var gpuCounts = map[*regexp.Regexp]float64{
	regexp.MustCompile(`_ND96[a-z]*_(H100|H200|MI300X)_v5$`): 8,
	regexp.MustCompile(`_ND128\w*_GB[23]00_v6$`):             4,
}

// amdGPUs goes by the name, as no capability tells a GPU's maker.
var amdGPUs = regexp.MustCompile(`(?i)_NV[0-9]+as_v4|_V620|_V710|_MI[0-9]{3}`)

// neverProvisioned are the constrained, the confidential and the GPU sizes that node auto-provisioning leaves out.
// Source: isSupported in pkg/providers/instancetype, and pkg/utils/supported-gpus.yaml, of Azure/karpenter-provider-azure.
var neverProvisioned = regexp.MustCompile(`^Basic_|_[A-Z]+[0-9]+-[0-9]|^Standard_([DE]C|NCC|NG|NV[0-9]+(s_v2|as_v4))`)

// The least that it launches, by the same source.
const (
	leastProvisionedCPUs = 2
	leastProvisionedGiB  = 3.5
)

// Source: pkg/apis/v1beta1/labels.go, of the same; and AKS's page on scale-down mode.
var conventions = account.Conventions{
	OnAnyType: []string{
		aks + "priority", aks + "scalesetpriority", aks + "mode", aks + "os-sku", aks + "cluster", aks + "fips_enabled",
		karpenter + "placement-scope",
	},
	OfType: []string{karpenter + "sku-", aks + "sku-"},
	OfCapacity: map[v1alpha1.CapacityType]map[string]string{
		v1alpha1.CapacityOnDemand: {aks + "priority": "regular", aks + "scalesetpriority": "regular"},
		v1alpha1.CapacitySpot:     {aks + "priority": "spot", aks + "scalesetpriority": "spot"},
	},
	RestartsNodes: true,
}
