package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// mostPods is the kubelet's default, which EKS keeps to unless the network interfaces allow fewer.
const mostPods = 110

// efa is known only where a type has none. How many a Node gets of the others is up to its launch template.
const efa corev1.ResourceName = "vpc.amazonaws.com/efa"

type instanceType struct {
	vCPUs   float64
	size    providers.Resources
	markets []types.UsageClassType
	// addressable is how many pods its network interfaces have addresses for.
	addressable float64
	// fractional is set if its GPU is part of one.
	fractional bool
	arch       string
	labels     map[string]string
}

type catalog struct {
	quotaTable
	region    string
	zones     map[string]string
	types     map[string]instanceType
	offerings map[string][]string
}

func (c *catalog) Machine(spec account.PoolSpec) (account.Machine, error) {
	name := spec.Machine
	t, known := c.types[name]
	switch {
	case !known:
		return account.Machine{}, fmt.Errorf("EC2 has no instance type %q in %s", name, c.region)
	case t.vCPUs <= 0 || t.size[corev1.ResourceMemory] <= 0:
		return account.Machine{}, fmt.Errorf("EC2 does not give the size of %s", name)
	case spec.Attached.Type != "":
		return account.Machine{}, errors.New("EC2 instances take no accelerator: the instance type has its GPUs")
	}
	// These are Karpenter's figures for what the hypervisor and the kubelet keep.
	system := providers.Resources{
		corev1.ResourceCPU:    70 + 2.5*t.vCPUs,
		corev1.ResourceMemory: (1-account.KarpenterMemory)*t.size[corev1.ResourceMemory] + (355+11*t.addressable)*account.MiB,
	}
	if spec.Karpenter && t.fractional {
		// Karpenter sees no GPU there, unless a NodeOverlay tells it of one.
		system[account.NvidiaGPU] = t.size[account.NvidiaGPU]
	}
	return account.Machine{
		Size: t.size, System: system, GPUModel: t.labels["gpu-name"], Zones: c.offerings[name],
		OnDemand: c.cost(name, types.UsageClassTypeOnDemand), Spot: c.cost(name, types.UsageClassTypeSpot),
	}, nil
}

func (c *catalog) cost(name string, market types.UsageClassType) account.Cost {
	t, ref := c.types[name], c.quotaOf(name, market == types.UsageClassTypeSpot)
	switch {
	case len(t.markets) > 0 && !slices.Contains(t.markets, market):
		return account.Cost{Impossible: fmt.Sprintf("%s is not sold as %s", name, market)}
	case ref.code == "":
		return account.Cost{Unknown: fmt.Sprintf("no %s vCPU quota is known for %s; the provider's quotaCodes can name one", market, name)}
	default:
		return account.Cost{Charges: []account.Charge{{Quota: ref.code, Amount: t.vCPUs}}}
	}
}

// Instance reads aws:///us-east-1a/i-0123456789abcdef0. Fargate's Nodes have IDs of another form, and quotas of their own.
func (c *catalog) Instance(providerID string) (string, bool) {
	id := providerID[strings.LastIndex(providerID, "/")+1:]
	zone, _, _ := strings.Cut(strings.TrimPrefix(providerID, "aws:///"), "/")
	return id, strings.HasPrefix(providerID, "aws://") && strings.HasPrefix(id, "i-") && (zone == "" || zone == id || c.zones[zone] != "")
}

type pager[P any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*ec2.Options)) (P, error)
}

// eachPage does not stop at a token that repeats, which would pass off part of a listing as the whole.
func eachPage[P any](ctx context.Context, s *session, action string, pages pager[P], take func(P)) error {
	for count := 0; pages.HasMorePages(); count++ {
		if count == account.MaxPages {
			return account.TooManyPages(action)
		}
		page, err := pages.NextPage(ctx)
		if err != nil {
			return s.explain(action, err)
		}
		take(page)
	}
	return nil
}

// nonEmpty keeps a reply with nothing in it from being kept as the truth.
func nonEmpty[V any](action string, listed map[string]V, err error) (map[string]V, error) {
	if err == nil && len(listed) == 0 {
		err = &providers.ReadError{Summary: action + " listed nothing"}
	}
	return listed, err
}

func (s *session) fetchZones(ctx context.Context) (map[string]string, error) {
	const action = "ec2:DescribeAvailabilityZones"
	reply, err := s.ec2.DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{})
	if err != nil {
		return nil, s.explain(action, err)
	}
	zones := map[string]string{}
	for _, zone := range reply.AvailabilityZones {
		name := sdk.ToString(zone.ZoneName)
		zones[name], zones[sdk.ToString(zone.ZoneId)] = name, name
	}
	delete(zones, "")
	return nonEmpty(action, zones, nil)
}

func (s *session) fetchOfferings(ctx context.Context) (map[string][]string, error) {
	const action = "ec2:DescribeInstanceTypeOfferings"
	offerings := map[string][]string{}
	pages := ec2.NewDescribeInstanceTypeOfferingsPaginator(s.ec2, &ec2.DescribeInstanceTypeOfferingsInput{LocationType: types.LocationTypeAvailabilityZone, MaxResults: new(int32(1000))})
	err := eachPage(ctx, s, action, pages, func(page *ec2.DescribeInstanceTypeOfferingsOutput) {
		for _, offering := range page.InstanceTypeOfferings {
			offerings[string(offering.InstanceType)] = append(offerings[string(offering.InstanceType)], sdk.ToString(offering.Location))
		}
	})
	return nonEmpty(action, offerings, err)
}

func (s *session) fetchTypes(ctx context.Context) (map[string]instanceType, error) {
	const action = "ec2:DescribeInstanceTypes"
	all := map[string]instanceType{}
	pages := ec2.NewDescribeInstanceTypesPaginator(s.ec2, &ec2.DescribeInstanceTypesInput{MaxResults: new(int32(100))})
	err := eachPage(ctx, s, action, pages, func(page *ec2.DescribeInstanceTypesOutput) {
		for i := range page.InstanceTypes {
			all[string(page.InstanceTypes[i].InstanceType)] = typeOf(&page.InstanceTypes[i])
		}
	})
	return nonEmpty(action, all, err)
}

func number(value *int32) float64 { return float64(sdk.ToInt32(value)) }

func typeOf(info *types.InstanceTypeInfo) instanceType {
	t := instanceType{markets: info.SupportedUsageClasses, addressable: mostPods, labels: labelsOf(info)}
	t.vCPUs = number(account.Of(info.VCpuInfo).DefaultVCpus)
	t.size = providers.Resources{
		corev1.ResourceCPU: t.vCPUs * account.Milli, corev1.ResourcePods: mostPods * account.Milli,
		corev1.ResourceMemory: float64(sdk.ToInt64(account.Of(info.MemoryInfo).SizeInMiB)) * account.MiB,
	}
	if n := info.NetworkInfo; n != nil && number(n.MaximumNetworkInterfaces) > 0 && number(n.Ipv4AddressesPerInterface) > 0 {
		interfaces := number(n.MaximumNetworkInterfaces)
		// Pods get their addresses from one card only.
		for _, card := range n.NetworkCards {
			if number(card.NetworkCardIndex) == number(n.DefaultNetworkCardIndex) {
				interfaces = cmp.Or(number(card.MaximumNetworkInterfaces), interfaces)
			}
		}
		t.addressable = interfaces*(number(n.Ipv4AddressesPerInterface)-1) + 2
		t.size[corev1.ResourcePods] = min(mostPods, t.addressable) * account.Milli
	}
	if hasEFA := account.Of(info.NetworkInfo).EfaSupported; hasEFA != nil && !*hasEFA {
		t.size[efa] = 0
	}
	if p := info.ProcessorInfo; p != nil {
		if t.arch = "amd64"; slices.Contains(p.SupportedArchitectures, types.ArchitectureTypeArm64) {
			t.arch = "arm64"
		}
	}
	for _, gpu := range account.Of(info.GpuInfo).Gpus {
		if name, known := gpuResources[sdk.ToString(gpu.Manufacturer)]; known {
			// A fraction of a GPU has a count of 0, and pods see it as one.
			t.fractional = number(gpu.Count) == 0
			t.size[name] += max(number(gpu.Count), number(gpu.LogicalGpuCount)) * account.Milli
		}
	}
	for _, device := range account.Of(info.NeuronInfo).NeuronDevices {
		t.size[account.Neuron] += number(device.Count) * account.Milli
		t.size[account.NeuronCore] += number(device.Count) * number(account.Of(device.CoreInfo).Count) * account.Milli
	}
	return t
}

var gpuResources = map[string]corev1.ResourceName{"NVIDIA": account.NvidiaGPU, "AMD": account.AMDGPU, "Habana": account.Gaudi}
