package v1alpha1

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Gate is one condition for a Workload to start.
//
// +kubebuilder:validation:XValidation:rule=`[has(self.promql), has(self.cloud), has(self.tenantQuota), has(self.http), has(self.schedule), has(self.budget), has(self.plugin)].exists_one(x, x)`,message="needs exactly one of promql, cloud, tenantQuota, http, schedule, budget, plugin"
// +kubebuilder:validation:XValidation:rule=`has(self.provider) || !(has(self.promql) || has(self.cloud) || has(self.http))`,message="needs a provider"
// +kubebuilder:validation:XValidation:rule=`!has(self.tenantQuota) || !(has(self.provider) || has(self.ttl) || has(self.maxStale) || has(self.onUnknown))`,message="a tenantQuota gate reads nothing, so it takes no provider, ttl, maxStale or onUnknown"
// +kubebuilder:validation:XValidation:rule=`!(has(self.schedule) || has(self.budget)) || !(has(self.provider) || has(self.ttl) || has(self.maxStale) || has(self.onUnknown))`,message="a schedule or budget gate reads nothing, so it takes no provider, ttl, maxStale or onUnknown"
// +kubebuilder:validation:XValidation:rule=`!has(self.pause) || has(self.promql) || has(self.schedule) || has(self.budget)`,message="only a promql, schedule or budget gate can pause"
type Gate struct {
	// Name appears in messages and status. It has lower-case letters, digits and dashes.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// Provider names the GateProvider to ask.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Provider string `json:"provider,omitempty"`
	// TTL is the time from one read to the next, at least 1s. Default 15s, and for cloud 60s.
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]{1,6}([.][0-9]+)?(ns|us|ms|s|m|h))+$') ? duration(self) >= duration('1s') : self.matches('[1-9]')`,message="must be at least 1s"
	TTL Duration `json:"ttl,omitempty"`
	// When gives false for the Workloads that this gate does not apply to.
	When Expression `json:"when,omitempty"`
	// Message is your own words, which the owner of a job reads first when this gate is Closed to it.
	// +kubebuilder:validation:MaxLength=256
	Message string `json:"message,omitempty"`
	// OnUnknown Admit allows Workloads once the gate has had no usable answer for maxStale. Default Hold.
	OnUnknown UnknownAction `json:"onUnknown,omitempty"`
	// MaxStale is how long the last good reading stands in while reads fail. Default 1m.
	MaxStale Duration `json:"maxStale,omitempty"`
	// Hold replaces backoff.hold for this gate. For tenantQuota, schedule and budget the default is 0s.
	Hold Hold `json:"hold,omitempty"`
	// Pause stops running jobs while the gate is over. It is for promql, schedule and budget gates.
	Pause *Pause `json:"pause,omitempty"`

	// PromQL judges the result of a query.
	PromQL *PromQLGate `json:"promql,omitempty"`
	// Cloud holds a Workload until cloud quota or reservations allow its nodes.
	Cloud *CloudGate `json:"cloud,omitempty"`
	// TenantQuota caps what one tenant holds across namespaces and ClusterQueues.
	TenantQuota *TenantQuotaGate `json:"tenantQuota,omitempty"`
	// HTTP judges a JSON reply.
	HTTP *HTTPGate `json:"http,omitempty"`
	// Schedule is Open at certain wall-clock times.
	Schedule *ScheduleGate `json:"schedule,omitempty"`
	// Budget gives each tenant so many resource-hours in each day, week or month.
	Budget *BudgetGate `json:"budget,omitempty"`
	// Plugin is a gate compiled into a custom build of Sluice.
	Plugin *PluginGate `json:"plugin,omitempty"`
}

// UnknownAction is what a gate does when it cannot tell.
//
// +kubebuilder:validation:Enum=Hold;Admit
type UnknownAction string

// The actions on Unknown.
const (
	UnknownHold  UnknownAction = "Hold"
	UnknownAdmit UnknownAction = "Admit"
)

// PromQLGate compares an instant query's result with a threshold, or with a Workload's demand.
//
// +kubebuilder:validation:XValidation:rule=`has(self.threshold) != has(self.headroom)`,message="needs exactly one of threshold, headroom"
type PromQLGate struct {
	// Query is sent as written, once per TTL, whatever the Workloads.
	// +kubebuilder:validation:MaxLength=16384
	// +kubebuilder:validation:Pattern=`\S`
	Query string `json:"query"`
	// Match picks a Workload's series: each label maps to CEL that gives a string or a list of strings.
	// +kubebuilder:validation:MaxProperties=8
	Match map[string]Expression `json:"match,omitempty"`
	// Default is the value when no series matches. Without it that is Unknown, as it is if no series has a label that match names.
	Default *float64 `json:"default,omitempty"`
	// Plausible bounds the values that can be true. For any other, the series' last good value stands in for maxStale.
	Plausible *Range `json:"plausible,omitempty"`
	// MustChangeWithin makes a series Unknown once its value has stood still for longer.
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be more than zero"
	MustChangeWithin Duration `json:"mustChangeWithin,omitempty"`
	// Threshold is Open while every matched series is within its bounds.
	Threshold *Threshold `json:"threshold,omitempty"`
	// Headroom is Open while the one matched series, less what was granted, covers the demand.
	Headroom *Headroom `json:"headroom,omitempty"`
}

// Threshold is an upper bound, a lower bound, or both.
//
// +kubebuilder:validation:XValidation:rule=`has(self.below) || has(self.atMost) || has(self.above) || has(self.atLeast)`,message="needs a bound: below, atMost, above or atLeast"
// +kubebuilder:validation:XValidation:rule=`!(has(self.below) && has(self.atMost))`,message="takes below or atMost, not both"
// +kubebuilder:validation:XValidation:rule=`!(has(self.above) && has(self.atLeast))`,message="takes above or atLeast, not both"
// +kubebuilder:validation:XValidation:rule=`!(has(self.above) && has(self.below) && self.above >= self.below) && !(has(self.above) && has(self.atMost) && self.above >= self.atMost) && !(has(self.atLeast) && has(self.below) && self.atLeast >= self.below) && !(has(self.atLeast) && has(self.atMost) && self.atLeast > self.atMost)`,message="no value is within these bounds"
type Threshold struct {
	// Below is an upper bound that the value may not reach.
	Below *float64 `json:"below,omitempty"`
	// AtMost is an upper bound that the value may reach.
	AtMost *float64 `json:"atMost,omitempty"`
	// Above is a lower bound that the value may not reach.
	Above *float64 `json:"above,omitempty"`
	// AtLeast is a lower bound that the value may reach.
	AtLeast *float64 `json:"atLeast,omitempty"`
	// Hysteresis is how far inside the bounds a series must be for a closed gate, or one with no history, to open.
	// +kubebuilder:validation:Minimum=0
	Hysteresis float64 `json:"hysteresis,omitempty"`
}

// Range is an upper bound, a lower bound, or both.
//
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:XValidation:rule=`!(has(self.below) && has(self.atMost))`,message="takes below or atMost, not both"
// +kubebuilder:validation:XValidation:rule=`!(has(self.above) && has(self.atLeast))`,message="takes above or atLeast, not both"
type Range struct {
	// Below is an upper bound that the value may not reach.
	Below *float64 `json:"below,omitempty"`
	// AtMost is an upper bound that the value may reach.
	AtMost *float64 `json:"atMost,omitempty"`
	// Above is a lower bound that the value may not reach.
	Above *float64 `json:"above,omitempty"`
	// AtLeast is a lower bound that the value may reach.
	AtLeast *float64 `json:"atLeast,omitempty"`
}

// Headroom treats the query's value as what is free in a pool.
type Headroom struct {
	// Demand is how much of the pool a Workload needs: CEL that gives a number, or a whole number. Put a fraction in quotes.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule=`type(self) == string || (self >= 0 && self <= 2147483647)`,message="a plain number must be from 0 to 2147483647; put a larger one in quotes"
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Demand intstr.IntOrString `json:"demand"`
	// Settle is how long after a Workload starts the query shows its use.
	Settle Duration `json:"settle"`
	// Pool names the pool, so that gates with other queries or providers can share it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Pool string `json:"pool,omitempty"`
}

// TenantQuotaGate is one ceiling for each tenant.
//
// +kubebuilder:validation:XValidation:rule=`has(self.limits) || has(self.overrides)`,message="needs limits or overrides"
type TenantQuotaGate struct {
	// Tenant gives the name of a Workload's tenant. Default workload.namespace.
	Tenant Expression `json:"tenant,omitempty"`
	// Limits caps each listed resource, `pods` or `jobs`, for every tenant. A limit with weights may have any name.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=32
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
}

// TenantLimits is one tenant's own limits.
type TenantLimits struct {
	// Tenant is the tenant's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Tenant string `json:"tenant"`
	// Limits replaces the common limit of each resource that it lists; the others still hold.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=32
	Limits map[string]Limit `json:"limits"`
}

// HTTPGate judges the JSON reply to a GET.
type HTTPGate struct {
	// Path follows the provider's URL, and may end in a query string.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^/([^/#\s][^#\s]*)?$`
	Path string `json:"path,omitempty"`
	// Open is CEL over `response` and `workload` that gives true to allow the Workload.
	Open Expression `json:"open"`
}

// PluginGate selects a gate type of a custom build.
type PluginGate struct {
	// Name is the name that the gate type was registered with.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Config is handed to the gate type as it stands.
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`
}
