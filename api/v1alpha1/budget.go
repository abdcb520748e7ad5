package v1alpha1

import (
	"cmp"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BudgetGate gives each tenant so many resource-hours in each period.
//
// +kubebuilder:validation:XValidation:rule=`has(self.limits) || has(self.overrides)`,message="needs limits or overrides"
type BudgetGate struct {
	// Tenant gives the name of a Workload's tenant. Default workload.namespace.
	Tenant Expression `json:"tenant,omitempty"`
	// Limits are the hours of each listed resource, or of `pods`, for every tenant. A limit with weights may have any name.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=4
	Limits map[string]Limit `json:"limits,omitempty"`
	// Overrides gives named tenants other limits.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=map
	// +listMapKey=tenant
	Overrides []TenantLimits `json:"overrides,omitempty"`
	// Weights say what counts against each limit, and how much. Default: the resource that it is named after.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	Weights []Weight `json:"weights,omitempty"`
	// Per is how often the budget renews: each midnight, each Monday, or on the first of each month.
	Per Period `json:"per"`
	// TimeZone is that of the midnight. Default UTC.
	TimeZone TimeZone `json:"timeZone,omitempty"`
	// Assume is the run time of a job that sets none. Nothing stops such a job if it runs longer. Default: it is held.
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be more than zero"
	Assume Duration `json:"assume,omitempty"`
	// Record names the GateBudget that keeps what is spent. Set it before you rename the policy or the gate. Default POLICY.GATE.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Record string `json:"record,omitempty"`
}

// RecordName is that of the GateBudget, given the names of the policy and the gate.
func (b *BudgetGate) RecordName(policy, gate string) string { return cmp.Or(b.Record, policy+"."+gate) }

// Period is how long a budget lasts.
//
// +kubebuilder:validation:Enum=Day;Week;Month
type Period string

// The periods.
const (
	Day   Period = "Day"
	Week  Period = "Week"
	Month Period = "Month"
)

// GateBudget is Sluice's record of what the tenants of one budget gate have spent. It outlives the gate and its policy.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=sluice
// +kubebuilder:printcolumn:name="Per",type=string,JSONPath=`.spec.per`
// +kubebuilder:printcolumn:name="Renews",type=string,JSONPath=`.status.periodEnd`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type GateBudget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GateBudgetSpec `json:"spec"`
	// Status is no subresource, so that a restore from a backup brings it back.
	Status GateBudgetStatus `json:"status"`
}

// GateBudgetList is a list of GateBudgets.
//
// +kubebuilder:object:root=true
type GateBudgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GateBudget `json:"items"`
}

// GateBudgetSpec is the gate as Sluice last saw it.
type GateBudgetSpec struct {
	// Format is 1. Sluice neither reads nor replaces a record of a later format.
	Format int32 `json:"format"`
	// Policy is the GatePolicy's name.
	Policy string `json:"policy"`
	// Gate is the gate's name.
	Gate string `json:"gate"`
	// Per is the gate's.
	Per Period `json:"per"`
	// TimeZone is the gate's.
	TimeZone TimeZone `json:"timeZone"`
}

// GateBudgetStatus is one period's use.
type GateBudgetStatus struct {
	// PeriodEnd is when the budget renews.
	PeriodEnd metav1.Time `json:"periodEnd"`
	// CountedUntil is the time up to which all use is in here.
	CountedUntil metav1.MicroTime `json:"countedUntil"`
	// Tenants are those that have spent or been promised anything.
	// +listType=atomic
	Tenants []TenantBudget `json:"tenants,omitempty"`
	// Weighted names the resources that each limit with weights counts.
	Weighted map[string][]string `json:"weighted,omitempty"`
	// CarriedOver has, for each limit that is gone, those that took over its hours, and at what weight.
	CarriedOver map[string]map[string]float64 `json:"carriedOver,omitempty"`
}

// UnmarshalJSON takes countedUntil with any fraction of a second, as the API server does. A MicroTime needs six digits.
func (s *GateBudgetStatus) UnmarshalJSON(encoded []byte) error {
	type plain GateBudgetStatus
	status := struct {
		*plain
		CountedUntil time.Time `json:"countedUntil"`
	}{plain: (*plain)(s)}
	err := json.Unmarshal(encoded, &status)
	s.CountedUntil = metav1.NewMicroTime(status.CountedUntil)
	return err
}

// TenantBudget is one tenant's use.
type TenantBudget struct {
	// Name is the tenant's.
	Name string `json:"name"`
	// Resources has its resource-hours, by the name of the limit.
	Resources map[string]Hours `json:"resources"`
}

// Hours are one tenant's of one resource, in one period.
type Hours struct {
	// Spent is what its jobs have used.
	Spent float64 `json:"spent"`
	// Promised is what those that were let through may still use.
	Promised float64 `json:"promised,omitempty"`
	// Limit is left out if no gate sets one now.
	Limit *float64 `json:"limit,omitempty"`
	// ToppedUp is the part of the limit that was added for this period.
	ToppedUp float64 `json:"toppedUp,omitempty"`
}
