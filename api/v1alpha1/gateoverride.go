package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// EveryGate stands for all gates, in an override's list of them.
	EveryGate = "*"
	// TopUpState is that of a GateOverride that only adds hours to a budget.
	TopUpState GateState = "TopUp"
	// EndedByAnnotation ends a GateOverride early, and names who did that.
	EndedByAnnotation = "sluice.dev/ended-by"
)

// GateOverride opens or closes policies, lets one job through, or tops up a budget, by hand. It stays as the record once it has ended.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=sluice
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.spec.state`
// +kubebuilder:printcolumn:name="Policy",type=string,JSONPath=`.spec.policy`
// +kubebuilder:printcolumn:name="For Namespace",type=string,priority=1,JSONPath=`.spec.namespace`
// +kubebuilder:printcolumn:name="Job",type=string,JSONPath=`.spec.job.name`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Passed",type=integer,JSONPath=`.status.passedTotal`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.spec.by`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.spec.reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Until",type=string,priority=1,JSONPath=`.spec.until`
type GateOverride struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GateOverrideSpec `json:"spec"`
	// +optional
	Status GateOverrideStatus `json:"status,omitzero"`
}

// GateOverrideList is a list of GateOverrides.
//
// +kubebuilder:object:root=true
type GateOverrideList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GateOverride `json:"items"`
}

// GateOverrideSpec is what was decided, by whom and why. It cannot be changed.
//
// +kubebuilder:validation:XValidation:rule=`self == oldSelf`,message="cannot be changed; end this override, and make another"
// +kubebuilder:validation:XValidation:rule=`!has(self.gates) || self.state == 'Open'`,message="gates goes only with state Open"
// +kubebuilder:validation:XValidation:rule=`!has(self.job) || self.state == 'Open'`,message="job goes only with state Open"
// +kubebuilder:validation:XValidation:rule=`has(self.topUp) == (self.state == 'TopUp')`,message="topUp and state TopUp go together"
// +kubebuilder:validation:XValidation:rule=`!has(self.topUp) || has(self.policy) && has(self.until)`,message="a top-up needs policy and until"
// +kubebuilder:validation:XValidation:rule=`!has(self.__namespace__) || !has(self.job) && !has(self.topUp)`,message="namespace goes with neither job nor topUp"
type GateOverrideSpec struct {
	// State Closed holds every Workload. Open passes gates. Closed beats Open, but an override for one job beats both.
	// TopUp does neither.
	// +kubebuilder:validation:Enum=Open;Closed;TopUp
	State GateState `json:"state"`
	// Policy names a GatePolicy. Default: all.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Policy string `json:"policy,omitempty"`
	// Namespace is the one whose jobs it is for. Default: all.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`
	// TopUp adds hours to a budget, for the period in which the override was made.
	TopUp *TopUp `json:"topUp,omitempty"`
	// Job is the one job that it is for. Default: all.
	Job *JobReference `json:"job,omitempty"`
	// Gates are the gates that it passes, or "*" for every gate. Default: all threshold and http gates.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=set
	Gates []string `json:"gates,omitempty"`
	// Until is when it ends, such as 2027-01-05T09:00:00Z. Default: when it is ended or deleted.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=date-time
	// +kubebuilder:validation:Pattern=`^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`
	Until *metav1.Time `json:"until,omitempty"`
	// Reason is shown to the owners of the Workloads.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`\S`
	Reason string `json:"reason"`
	// By is the name of the user who made it. The chart's ValidatingAdmissionPolicy refuses any other.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	By string `json:"by"`
}

// TopUp is more hours for one tenant.
type TopUp struct {
	// Gate names a budget gate of the policy.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Gate string `json:"gate"`
	// Limit is a name in that gate's limits or overrides.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Limit string `json:"limit"`
	// Tenant gets the hours.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Tenant string `json:"tenant"`
	// Hours are written as the limit is.
	Hours Limit `json:"hours"`
}

// JobReference names a job of any kind.
type JobReference struct {
	// Namespace is the job's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
	// Kind is such as Job or RayJob. It is Workload for one with no controlling owner, such as a pod group's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// Name is the job's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// UID tells the job from a later one of the same name.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	UID types.UID `json:"uid"`
	// Size is the job's when the override was made. If it grows beyond that, the gates judge it. Default: any size.
	Size *JobSize `json:"size,omitempty"`
}

// JobSize is what the spec of a job's Workload asks for.
type JobSize struct {
	// Pods counts those of all pod sets.
	// +kubebuilder:validation:Minimum=0
	Pods int64 `json:"pods"`
	// Requests are the totals of all pods. A resource that is not listed counts as 0.
	// +kubebuilder:validation:MaxProperties=256
	Requests map[string]Limit `json:"requests,omitempty"`
	// MaxRunSeconds is its run time. Default: no limit.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MaxRunSeconds int64 `json:"maxRunSeconds,omitempty"`
}

// GateOverrideStatus is what the override has done.
type GateOverrideStatus struct {
	// PassedTotal counts the Workloads that it has let through.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	PassedTotal int32 `json:"passedTotal"`
	// Passed lists the first 100 of them.
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	Passed []PassedWorkload `json:"passed,omitempty"`
	// Conditions holds Ready, which is True while it is in force. The time of its change to Ended is the override's end.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// PassedWorkload is one that would have been held.
type PassedWorkload struct {
	// Namespace is the Workload's.
	Namespace string `json:"namespace"`
	// Name is the Workload's, which has its job's in it.
	Name string `json:"name"`
	// At is when it was let through.
	At metav1.Time `json:"at"`
	// Gates are those that it was let past, each as policy/gate.
	// +listType=atomic
	Gates []string `json:"gates"`
}

// OverrideStatus is an override that is in force for all of a policy's jobs, or all those of one namespace.
type OverrideStatus struct {
	// Name is the GateOverride's. It is empty for the policy's own spec.override.
	Name string `json:"name,omitempty"`
	// State is Open or Closed.
	State GateState `json:"state"`
	// Namespace is the one that it is for, if not all.
	Namespace string `json:"namespace,omitempty"`
	// Until is when it ends, if it has an end.
	Until *metav1.Time `json:"until,omitempty"`
	// Reason is the operator's.
	Reason string `json:"reason,omitempty"`
	// By is who made the GateOverride.
	By string `json:"by,omitempty"`
	// Passes are the gates that it passes now. An Open override with none does nothing.
	// +listType=atomic
	Passes []string `json:"passes,omitempty"`
	// Message says what it does, and what not.
	Message string `json:"message"`
}
