package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PeriodEndLabel has the end of a GateUsage's period, in seconds since 1970, so that a list can pick by time.
const PeriodEndLabel = "sluice.dev/period-end"

// GateUsage is what the tenants of one budget spent in a period that has ended. Sluice deletes it after 13 months.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Policy",type=string,JSONPath=`.spec.policy`
// +kubebuilder:printcolumn:name="Gate",type=string,JSONPath=`.spec.gate`
// +kubebuilder:printcolumn:name="From",type=string,JSONPath=`.spec.from`
// +kubebuilder:printcolumn:name="To",type=string,JSONPath=`.spec.to`
type GateUsage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GateUsageSpec `json:"spec"`
}

// GateUsageList is a list of GateUsages.
//
// +kubebuilder:object:root=true
type GateUsageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GateUsage `json:"items"`
}

// GateUsageSpec is one period's use.
type GateUsageSpec struct {
	// Record names the GateBudget that had the period.
	Record string `json:"record"`
	// Policy is the name that the GatePolicy had.
	Policy string `json:"policy"`
	// Gate is the name that the gate had.
	Gate string `json:"gate"`
	// TimeZone is that of the period's midnights.
	TimeZone TimeZone `json:"timeZone"`
	// From is when the period began.
	From metav1.Time `json:"from"`
	// To is when it ended.
	To metav1.Time `json:"to"`
	// Tenants are those that spent anything.
	// +listType=atomic
	Tenants []TenantBudget `json:"tenants,omitempty"`
}
