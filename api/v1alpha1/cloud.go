package v1alpha1

// AWSProvider is one Region of one AWS account.
type AWSProvider struct {
	AWSIdentity `json:",inline"`

	// Endpoint takes the calls to EC2, Service Quotas and STS in place of AWS's own.
	Endpoint URL `json:"endpoint,omitempty"`
	// QuotaCodes says which quotas some instance types count against, in place of Sluice's own table.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=prefix
	QuotaCodes []AWSQuotaCodes `json:"quotaCodes,omitempty"`
}

// AWSQuotaCodes are the vCPU quotas of some instance types.
//
// +kubebuilder:validation:XValidation:rule=`has(self.onDemand) || has(self.spot)`,message="needs onDemand or spot"
type AWSQuotaCodes struct {
	// Prefix is how the instance types' names begin, such as p6. The longest that matches wins.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9.]*$`
	Prefix string `json:"prefix"`
	// OnDemand is a quota code, such as L-417A185B.
	// +kubebuilder:validation:Pattern=`^L-[0-9A-Z]{8}$`
	OnDemand string `json:"onDemand,omitempty"`
	// Spot is a quota code.
	// +kubebuilder:validation:Pattern=`^L-[0-9A-Z]{8}$`
	Spot string `json:"spot,omitempty"`
}

// GCPProvider is one region of one Google Cloud project.
type GCPProvider struct {
	// Project is the project's ID or number.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9.:]*$`
	Project string `json:"project"`
	// Region is a region, such as us-central1.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]+(-[a-z]+)+[0-9]+$`
	Region string `json:"region"`
	// Endpoint takes the calls to Compute Engine and Cloud Quotas in place of Google's own.
	Endpoint URL `json:"endpoint,omitempty"`
	// Credentials is a service account's JSON key. Default: the pod's own identity.
	Credentials *SecretKeyRef `json:"credentials,omitempty"`
	// SpotQuota is the quota that Spot VMs use. Default: each preemptible quota that is above 0, else the standard one.
	SpotQuota SpotQuota `json:"spotQuota,omitempty"`
}

// SpotQuota is a kind of Compute Engine quota.
//
// +kubebuilder:validation:Enum=Preemptible;Standard
type SpotQuota string

// The kinds of quota that Spot VMs can use.
const (
	SpotQuotaPreemptible SpotQuota = "Preemptible"
	SpotQuotaStandard    SpotQuota = "Standard"
)

// CloudGate is Open while the nodes that a Workload needs exist, or the cloud's quotas and reservations allow them.
type CloudGate struct {
	// Pools says which machines flavors stand for. A flavor needs no entry if its labels, Nodes or NodePools tell.
	// +kubebuilder:validation:MaxItems=256
	// +listType=map
	// +listMapKey=flavor
	Pools []CloudPool `json:"pools,omitempty"`
	// Uncovered is what becomes of jobs on a flavor whose machines the gate cannot find. Default Hold.
	Uncovered UncoveredAction `json:"uncovered,omitempty"`
	// EndMargin is how long before a reservation's machines are taken away it stops counting as room. Default 10m.
	EndMargin Duration `json:"endMargin,omitempty"`
	// IgnoreQuotas lists quotas that hold nothing, as messages name them: L-417A185B, CPUS_ALL_REGIONS.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=128
	// +listType=set
	IgnoreQuotas []string `json:"ignoreQuotas,omitempty"`
}

// UncoveredAction is Pass, or Hold, which makes the gate Unknown to such a job.
//
// +kubebuilder:validation:Enum=Pass;Hold
type UncoveredAction string

// The actions.
const (
	UncoveredPass UncoveredAction = "Pass"
	UncoveredHold UncoveredAction = "Hold"
)

// CloudPool is the machines of one ResourceFlavor. What it leaves out comes from the flavor's labels, Nodes and NodePools.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.instanceType) || !has(self.instanceTypes)`,message="takes instanceType or instanceTypes, not both"
// +kubebuilder:validation:XValidation:rule=`!has(self.reservation) || !has(self.capacityType) || self.capacityType != 'Spot'`,message="Spot machines cannot use a reservation"
type CloudPool struct {
	// Flavor names a ResourceFlavor.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Flavor string `json:"flavor"`
	// InstanceType is an instance or machine type, such as p5.48xlarge, a3-highgpu-8g or Standard_ND96isr_H100_v5.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-zA-Z][-a-zA-Z0-9._]*$`
	InstanceType string `json:"instanceType,omitempty"`
	// InstanceTypes are several, of which any will do.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-zA-Z][-a-zA-Z0-9._]*$`
	// +listType=set
	InstanceTypes []string `json:"instanceTypes,omitempty"`
	// CapacityType is how the machines are bought. Default: Reserved if a reservation is named, else as its Nodes and NodePools are, else OnDemand.
	CapacityType CapacityType `json:"capacityType,omitempty"`
	// Zone is the one zone that the machines are in: its name or, on AWS, its ID.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*$`
	Zone string `json:"zone,omitempty"`
	// Reservation is the ID of an AWS reservation or Capacity Block, or the name of a Compute Engine reservation or of an Azure capacity reservation group.
	// +kubebuilder:validation:MaxLength=80
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9][-a-zA-Z0-9._]*$`
	Reservation string `json:"reservation,omitempty"`
	// Project is the Google Cloud project that owns the reservation, if it is not the provider's.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9.:]*$`
	Project string `json:"project,omitempty"`
	// Accelerator is the GPUs attached to each Compute Engine N1 machine.
	Accelerator *Accelerator `json:"accelerator,omitempty"`
	// Allocatable is what a new Node has for these pods, after its DaemonSets, in place of Sluice's own figure.
	// +kubebuilder:validation:MaxProperties=32
	Allocatable map[string]Limit `json:"allocatable,omitempty"`
}

// CapacityType is how machines are bought.
//
// +kubebuilder:validation:Enum=OnDemand;Spot;Reserved
type CapacityType string

// The capacity types.
const (
	CapacityOnDemand CapacityType = "OnDemand"
	CapacitySpot     CapacityType = "Spot"
	CapacityReserved CapacityType = "Reserved"
)

// Accelerator is a number of like GPUs.
type Accelerator struct {
	// Type is an accelerator type, such as nvidia-tesla-t4.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*$`
	Type string `json:"type"`
	// Count is how many each machine has.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	Count int32 `json:"count"`
}
