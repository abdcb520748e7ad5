// Package v1alpha1 holds Sluice's kinds.
//
// +kubebuilder:object:generate=true
// +groupName=sluice.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	// ControllerName is the spec.controllerName of the AdmissionChecks that Sluice serves.
	ControllerName = "sluice.dev/admission-check"
	// PreemptionGate keeps a Workload from preempting until Sluice has seen that it would not be held.
	PreemptionGate = "sluice.dev/gates"
	// BackoffAnnotation is read, on a Workload with no Decision, for what an earlier version noted at a Retry.
	BackoffAnnotation = "sluice.dev/backoff"
	// BypassAnnotation holds, on a ClusterQueue, the record of its last bypass.
	BypassAnnotation = "sluice.dev/bypass"
	// DecisionCondition is the type of the condition that holds, on a Workload, why it waits or what it was granted.
	DecisionCondition = "sluice.dev/Decision"
	// ConditionReady is the condition that the kinds report.
	ConditionReady = "Ready"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "sluice.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &GatePolicy{}, &GatePolicyList{}, &GateProvider{}, &GateProviderList{}, &GateOverride{}, &GateOverrideList{},
		&GateBudget{}, &GateBudgetList{}, &GateUsage{}, &GateUsageList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
