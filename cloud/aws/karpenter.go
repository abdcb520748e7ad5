package aws

import (
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// Source: pkg/apis/v1/labels.go of aws/karpenter-provider-aws.
var conventions = account.Conventions{
	OnAnyType: []string{
		zoneID, eks + "compute-type", karpenter + "instance-tenancy",
		karpenter + "placement-group-id", karpenter + "placement-group-partition",
		karpenter + "capacity-reservation-id", karpenter + "capacity-reservation-type", karpenter + "capacity-reservation-interruptible",
		eks + "capacity-reservation-id", eks + "capacity-reservation-type", eks + "capacity-reservation-interruptible",
	},
	OfType:     []string{karpenter + "instance-", karpenter + "nitro-sandbox", eks + "instance-"},
	OfCapacity: map[v1alpha1.CapacityType]map[string]string{v1alpha1.CapacityOnDemand: unreserved, v1alpha1.CapacitySpot: unreserved},
}

var unreserved = map[string]string{
	karpenter + "capacity-reservation-id": "", karpenter + "capacity-reservation-type": "",
	eks + "capacity-reservation-id": "", eks + "capacity-reservation-type": "",
}

// labelsOf gives the labels that a type's name does not tell, without their prefix.
// Source: computeRequirements in pkg/providers/instancetype/types.go, of the same.
func labelsOf(info *types.InstanceTypeInfo) map[string]string {
	var gpu types.GpuDeviceInfo
	if all := account.Of(info.GpuInfo).Gpus; len(all) > 0 {
		gpu = all[0]
	}
	var neuron types.NeuronDeviceInfo
	if all := account.Of(info.NeuronInfo).NeuronDevices; len(all) > 0 {
		neuron = all[0]
	}
	disks := account.Of(info.InstanceStorageInfo)
	if disks.NvmeSupport == types.EphemeralNvmeSupportUnsupported {
		disks.TotalSizeInGB = nil
	}
	return map[string]string{
		"cpu":              labelValue(account.Of(info.VCpuInfo).DefaultVCpus),
		"cpu-manufacturer": labelValue(account.Of(info.ProcessorInfo).Manufacturer),
		"memory":           labelValue(account.Of(info.MemoryInfo).SizeInMiB), "hypervisor": string(info.Hypervisor),
		"local-nvme": labelValue(disks.TotalSizeInGB),
		"gpu-name":   labelValue(gpu.Name), "gpu-manufacturer": labelValue(gpu.Manufacturer),
		"gpu-count": labelValue(gpu.Count), "gpu-memory": labelValue(account.Of(gpu.MemoryInfo).SizeInMiB),
		"accelerator-name": labelValue(neuron.Name), "accelerator-count": labelValue(neuron.Count),
	}
}

// labelValue writes a value as Karpenter does.
func labelValue[T any](value *T) string {
	if value == nil {
		return ""
	}
	return strings.ToLower(strings.ReplaceAll(fmt.Sprint(*value), " ", "-"))
}
