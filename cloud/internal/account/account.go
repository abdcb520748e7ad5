// Package account is what every vendor's answers are translated into.
package account

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

// Milli is one unit in providers.Resources, and MiB one mebibyte.
const (
	Milli = 1000
	MiB   = Milli << 20
)

// The devices that catalogs tell of. A machine whose entry lacks one has none.
const (
	NvidiaGPU  corev1.ResourceName = "nvidia.com/gpu"
	AMDGPU     corev1.ResourceName = "amd.com/gpu"
	Neuron     corev1.ResourceName = "aws.amazon.com/neuron"
	NeuronCore corev1.ResourceName = "aws.amazon.com/neuroncore"
	Gaudi      corev1.ResourceName = "habana.ai/gaudi"
)

// A Device is one of those.
type Device = corev1.ResourceName

// Devices lists them.
var Devices = []Device{NvidiaGPU, AMDGPU, Neuron, NeuronCore, Gaudi}

// A Source is the connection to one vendor.
type Source interface {
	providers.Connection
	Labels
	// Scope names the vendor and region.
	Scope() string
	// OtherProject gives back the name of a reservation's owner, or nothing if that is the provider's own or is not named.
	OtherProject(name string) (string, error)
	Read(ctx context.Context, request Request) (*Snapshot, error)
}

// OneProject is a part of the Source of a vendor whose reservations are never listed by their owner.
type OneProject struct{}

// OtherProject refuses any.
func (OneProject) OtherProject(name string) (string, error) {
	if name != "" {
		return "", errors.New("is only for a gcp provider")
	}
	return "", nil
}

// A Request is what one gate wants of a read.
type Request struct {
	// LimitsFor is the age up to which a limit may be reused.
	LimitsFor time.Duration
	// Projects are others whose reservations are to be listed.
	Projects []string
}

// A Snapshot is a whole region of an account. It depends on no gate, so all can share it.
type Snapshot struct {
	Catalog
	ID, Region string
	// Zones gives each zone's name, by its name or ID.
	Zones        map[string]string
	Quotas       map[string]Quota
	Reservations []Reservation
	// Unlisted says why some reservations could not be read, by their Project.
	Unlisted map[string]string
	// Instances are those that Quotas and Reservations include, each with whether it is Spot.
	Instances map[string]bool
	// IncludesNodesBefore is set where the cloud gives totals, which include machines that it does not list.
	IncludesNodesBefore time.Time
}

// A Catalog knows a vendor's names.
type Catalog interface {
	// Machine's error is fit for a Workload's owner.
	Machine(spec PoolSpec) (Machine, error)
	// Types gives each instance type's node labels. A label that its Nodes are known to lack is empty.
	Types(attached v1alpha1.Accelerator) map[string]map[string]string
	// Instance gives the key in Instances of a Node's provider ID, and whether it could be one of this region's.
	Instance(providerID string) (id string, ours bool)
}

// A Machine is an instance type.
type Machine struct {
	// Name is set where it can be written in several ways.
	Name string
	// Size is the hardware, and its most pods. System is about how much of it the vendor's Nodes keep from pods.
	Size, System providers.Resources
	// GPUModel is its GPUs' name, such as A10G, if the vendor tells.
	GPUModel string
	// Attached is zero unless the GPUs are apart from the type.
	Attached       v1alpha1.Accelerator
	Zones          []string
	OnDemand, Spot Cost
}

// Room is about what a new Node has for pods. It allows a little for the DaemonSets of any cluster.
func (m Machine) Room() providers.Resources {
	const daemonCPU, daemonMemory, daemonPods = 300, 400 * MiB, 5 * Milli
	room := providers.Resources{}
	for _, name := range Devices {
		room[name] = 0
	}
	for name, amount := range m.Size {
		room[name] = amount - m.System[name]
	}
	room[corev1.ResourceCPU] = math.Floor(room[corev1.ResourceCPU]) - daemonCPU
	room[corev1.ResourceMemory] = math.Floor((room[corev1.ResourceMemory]-daemonMemory)/MiB) * MiB
	room[corev1.ResourcePods] = max(Milli, room[corev1.ResourcePods]-daemonPods)
	return room
}

// withoutMIG are the GPUs for rent that cannot be partitioned. Source: "Supported GPUs" in NVIDIA's MIG User Guide.
var withoutMIG = []string{"K80", "M60", "P100", "V100", "T4", "T4G", "A10", "A10G", "L4", "L40S"}

// Lacks reports whether the machine cannot have a device, of those that no catalog lists.
func (m Machine) Lacks(device Device) bool {
	if strings.HasPrefix(string(device), "nvidia.com/mig-") && slices.Contains(withoutMIG, strings.ToUpper(m.GPUModel)) {
		return true
	}
	// A MIG slice or a shared GPU needs a GPU.
	return strings.HasPrefix(string(device), "nvidia.com/") && m.Size[NvidiaGPU] == m.System[NvidiaGPU]
}

// KubeletMiB is the sliding share of a machine's memory that GKE keeps for the kubelet, and that Karpenter expects of AKS.
func KubeletMiB(total float64) float64 {
	const gib = 1024
	between := func(from, to float64) float64 { return max(0, min(total, to)-from) }
	return 0.25*between(0, 4*gib) + 0.2*between(4*gib, 8*gib) + 0.1*between(8*gib, 16*gib) +
		0.06*between(16*gib, 128*gib) + 0.02*between(128*gib, total)
}

// A Cost is what launching one machine takes.
type Cost struct {
	// Charges begin with the quota that is most particular to the machine.
	Charges []Charge
	// Impossible says why it cannot be launched this way, and Unknown why Sluice cannot tell.
	Impossible, Unknown string
}

// A Charge is an amount of the quota of that ID in Quotas.
type Charge struct {
	Quota  string
	Amount float64
}

// A Quota is one limit and its use.
type Quota struct {
	// Name completes "are free in".
	Name, Unit string
	// Limit is +Inf if there is none.
	Limit, Used float64
	// Unknown says why the numbers are missing.
	Unknown string
	// Caveat follows the numbers, if Used may lack something.
	Caveat string
	// OfInstances is set if Used is a sum over Instances, where the other quotas are the cloud's totals.
	OfInstances bool
}

// A Reservation is machines set aside in one zone.
type Reservation struct {
	ID, Machine, Zone string
	// Project is its owner, if that is another.
	Project     string
	Attached    v1alpha1.Accelerator
	Free, Total int
	// Open is set if any plain launch of the machine in the zone lands in it.
	Open bool
	// Overflows is set if a launch that names it, and finds it full, takes quota instead.
	Overflows bool
	// Block is set for a Capacity Block.
	Block bool
	// UsesQuota is set if a launch into it is charged to quota as well.
	UsesQuota bool
	// Inactive is its state, unless it is usable.
	Inactive string
	// End is when its machines begin to be taken away. Either time may be zero.
	Start, End time.Time
}
