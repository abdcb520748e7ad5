package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// GatePolicy is the set of gates that an AdmissionCheck applies to Workloads.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=sluice
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule=`self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')`,message="metadata.name must have at most 63 characters and no dots, or an AdmissionCheck cannot refer to it"
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Gates",type=string,JSONPath=`.status.summary`
// +kubebuilder:printcolumn:name="Waiting",type=integer,JSONPath=`.status.waiting`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type GatePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GatePolicySpec `json:"spec"`
	// +optional
	Status GatePolicyStatus `json:"status,omitzero"`
}

// GatesInForce are those of the spec or, while that is invalid, of the last valid version.
func (p *GatePolicy) GatesInForce() []Gate {
	if last := p.Status.LastValid; last != nil && last.InForce {
		return last.Spec.Gates
	}
	return p.Spec.Gates
}

// GatePolicyList is a list of GatePolicies.
//
// +kubebuilder:object:root=true
type GatePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GatePolicy `json:"items"`
}

// GatePolicySpec is the gates, and what happens to the Workloads that they hold.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.override) || !has(self.override.gates) || !has(self.gates) || self.override.gates.all(n, n == '*' || self.gates.exists(g, g.name == n))`,message="override.gates must name gates of this policy"
// +kubebuilder:validation:XValidation:rule=`!has(self.deadline) || !has(self.deadline.gates) || !has(self.gates) || self.deadline.gates.all(n, self.gates.exists(g, g.name == n))`,message="deadline.gates must name gates of this policy"
type GatePolicySpec struct {
	// Gates must all be Open, where they apply, for a Workload to start.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	Gates []Gate `json:"gates"`
	// Mode Shadow admits everything, and records what Enforce would have done.
	// +kubebuilder:default=Enforce
	Mode Mode `json:"mode,omitempty"`
	// Queueing StrictFIFO makes a Workload that does not fit block later claims on the same pool.
	// +kubebuilder:default=BestEffortFIFO
	Queueing Queueing `json:"queueing,omitempty"`
	// RampUp limits how fast Workloads are let through.
	RampUp *RampUp `json:"rampUp,omitempty"`
	// Backoff says when a held Workload gives its quota back, and for how long.
	Backoff *Backoff `json:"backoff,omitempty"`
	// Steer sends a Workload that is held on one flavor to another of its queue's on which it would be allowed.
	Steer bool `json:"steer,omitempty"`
	// Deadline ends a long wait.
	Deadline *Deadline `json:"deadline,omitempty"`
	// Override opens or closes the policy by hand.
	Override *Override `json:"override,omitempty"`
}

// Mode says whether a policy holds Workloads.
//
// +kubebuilder:validation:Enum=Enforce;Shadow
type Mode string

// The modes.
const (
	ModeEnforce Mode = "Enforce"
	ModeShadow  Mode = "Shadow"
)

// Queueing says whether a small Workload may pass a larger one.
//
// +kubebuilder:validation:Enum=BestEffortFIFO;StrictFIFO
type Queueing string

// The queueing strategies.
const (
	BestEffortFIFO Queueing = "BestEffortFIFO"
	StrictFIFO     Queueing = "StrictFIFO"
)

// RampUp allows at most so many admissions in any window of a given length.
type RampUp struct {
	// Workloads is the most that start in one window.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	Workloads int32 `json:"workloads"`
	// Per is the window's length.
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be more than zero"
	Per Duration `json:"per"`
}

// Backoff times the Retry of a held Workload.
type Backoff struct {
	// Hold is how long a held Workload keeps its quota before a Retry. Default 2m.
	Hold Hold `json:"hold,omitempty"`
	// Initial is the first Retry's delay, at least 1s; each later one is twice as long. Default 30s, or max if less.
	Initial Duration `json:"initial,omitempty"`
	// Max caps the delay. Default 10m, or initial if more.
	Max Duration `json:"max,omitempty"`
	// ReleaseQuota false leaves the quota reserved during the delay, as Kueue does by itself. Default true.
	ReleaseQuota *bool `json:"releaseQuota,omitempty"`
	// Park false lets a Workload take quota though it would be held, and renews no delay. Default true.
	Park *bool `json:"park,omitempty"`
}

// Deadline bounds a Workload's wait.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.gates) || (has(self.then) && self.then == 'Admit')`,message="gates goes only with then Admit"
type Deadline struct {
	// After counts from when the Workload was first held, across retries.
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be more than zero"
	After Duration `json:"after"`
	// Then Admit passes gates. Reject deactivates a Workload that a Closed gate holds. If Kueue has
	// objectRetentionPolicies.workloads.afterDeactivatedByKueue, Kueue then deletes the user's Job.
	Then DeadlineAction `json:"then"`
	// Gates are the threshold and http gates that Admit passes. Default: all of those.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=set
	Gates []string `json:"gates,omitempty"`
}

// DeadlineAction is what happens when a deadline passes.
//
// +kubebuilder:validation:Enum=Admit;Reject
type DeadlineAction string

// The deadline actions.
const (
	DeadlineAdmit  DeadlineAction = "Admit"
	DeadlineReject DeadlineAction = "Reject"
)

// Override is an operator's decision, in place of the gates'.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.gates) || (has(self.state) && self.state == 'Open')`,message="gates goes only with state Open"
type Override struct {
	// State Closed holds every Workload. Open passes gates.
	// +kubebuilder:validation:Enum=Open;Closed
	State GateState `json:"state"`
	// Until is when the override ends, such as 2027-01-05T09:00:00Z. Default: when it is removed.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=date-time
	// +kubebuilder:validation:Pattern=`^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`
	Until *metav1.Time `json:"until,omitempty"`
	// Reason is shown to the owners of the Workloads.
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
	// Gates are the gates that an Open override passes, or "*" for every gate. Default: all threshold and http gates.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=set
	Gates []string `json:"gates,omitempty"`
}

// GateState is a gate's answer.
type GateState string

// The gate states.
const (
	GateOpen    GateState = "Open"
	GateClosed  GateState = "Closed"
	GateUnknown GateState = "Unknown"
)

// GatePolicyStatus is what the policy sees now.
type GatePolicyStatus struct {
	// Summary is the gates' states in one line.
	Summary string `json:"summary,omitempty"`
	// Waiting counts the Workloads that this policy holds, with those that are queued, parked, paused or backing off.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Waiting int32 `json:"waiting"`
	// Checks are the AdmissionChecks that use the policy.
	// +listType=atomic
	Checks []string `json:"checks,omitempty"`
	// Gates has an entry for each gate, while an AdmissionCheck uses the policy.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	Gates []GateStatus `json:"gates,omitempty"`
	// Overrides are those in force for all of its jobs: its own, and GateOverrides.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	Overrides []OverrideStatus `json:"overrides,omitempty"`
	// ControllerNamespace has the Lease sluice-passes, which is renewed only while Sluice is deciding.
	ControllerNamespace string `json:"controllerNamespace,omitempty"`
	// UnavoidableFlavors are those that steer cannot keep a Workload from, as another flavor has all their node labels.
	// +kubebuilder:validation:MaxItems=64
	// +listType=set
	UnavoidableFlavors []string `json:"unavoidableFlavors,omitempty"`
	// UncoveredFlavors are those of its ClusterQueues that a gate cannot judge.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	UncoveredFlavors []UncoveredFlavor `json:"uncoveredFlavors,omitempty"`
	// LastValid is the last version of the spec that compiled. It stands in while the spec is invalid.
	LastValid *ValidVersion `json:"lastValid,omitempty"`
	// Conditions holds Ready.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ValidVersion is a policy's spec as it was at one generation.
type ValidVersion struct {
	// UID is the policy's, so that a copy of the status is of no use to another.
	UID types.UID `json:"uid"`
	// Generation is the policy's at that time.
	Generation int64 `json:"generation"`
	// InForce is set while it stands in.
	InForce bool `json:"inForce,omitempty"`
	// Spec has the fields of the policy's spec.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec GatePolicySpec `json:"spec"`
}

// UncoveredFlavor is a ResourceFlavor whose jobs a gate does not count.
type UncoveredFlavor struct {
	// Flavor is its name.
	Flavor string `json:"flavor"`
	// Gate is the gate's name.
	Gate string `json:"gate"`
	// Message says why.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`
}

// GateStatus is one gate at its worst: the series, pool or tenant with the least room.
type GateStatus struct {
	// Name is the gate's name.
	Name string `json:"name"`
	// State is Open, Closed or Unknown.
	State GateState `json:"state"`
	// Value is the number that is compared with the bound.
	Value *float64 `json:"value,omitempty"`
	// Bound is what the value must be, such as "below 85".
	Bound string `json:"bound,omitempty"`
	// Lower is the least that the value may be now, hysteresis included.
	Lower *float64 `json:"lower,omitempty"`
	// Upper is the most.
	Upper *float64 `json:"upper,omitempty"`
	// Headroom is what the gate can still grant.
	Headroom *float64 `json:"headroom,omitempty"`
	// Claimed is what Sluice has granted and the reading cannot show yet.
	Claimed *float64 `json:"claimed,omitempty"`
	// ReadAt is when the last good reading was begun.
	ReadAt *metav1.Time `json:"readAt,omitempty"`
	// Waiting counts the Workloads that this gate holds.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Waiting int32 `json:"waiting"`
	// Message explains the state, with the backend's own words if it fails.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message,omitempty"`
	// Pause is there for a gate that has one.
	Pause *PauseStatus `json:"pause,omitempty"`
}
