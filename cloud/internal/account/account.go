// Package account is what every vendor's answers are translated into.
package account

import (
	"context"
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
)

// A Source is the connection to one vendor.
type Source interface {
	providers.Connection
	// Scope names the vendor and region.
	Scope() string
	// Read may reuse limits that are younger than limitsFor.
	Read(ctx context.Context, limitsFor time.Duration) (*Snapshot, error)
}

// A Snapshot is a whole region of an account. It depends on no gate, so all can share it.
type Snapshot struct {
	Catalog
	ID, Region string
	// Zones gives each zone's name, by its name or ID.
	Zones        map[string]string
	Quotas       map[string]Quota
	Reservations []Reservation
	// Instances are those that Quotas and Reservations include, each with whether it is Spot.
	Instances map[string]bool
}

// A Catalog knows a vendor's names.
type Catalog interface {
	// Machine's error is fit for a Workload's owner.
	Machine(name string, attached v1alpha1.Accelerator) (Machine, error)
	// Instance gives the key in Instances of a Node's provider ID, and whether it could be one of this region's.
	Instance(providerID string) (id string, ours bool)
}

// A Machine is an instance type.
type Machine struct {
	// Size is the hardware, and its most pods. SystemMemory is about how much of it pods never get.
	Size         providers.Resources
	SystemMemory float64
	// Attached is zero unless the GPUs are apart from the type.
	Attached       v1alpha1.Accelerator
	Zones          []string
	OnDemand, Spot Cost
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
}

// A Reservation is machines set aside in one zone.
type Reservation struct {
	ID, Machine, Zone string
	Attached          v1alpha1.Accelerator
	Free, Total       int
	// Open is set if any plain launch of the machine in the zone lands in it.
	Open bool
	// Block is set for an AWS Capacity Block.
	Block bool
	// UsesQuota is set if a launch into it is charged to quota as well.
	UsesQuota bool
	// Inactive is its state, unless it is usable.
	Inactive string
	// End is when its machines begin to be taken away. Either time may be zero.
	Start, End time.Time
}
