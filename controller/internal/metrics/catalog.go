package metrics

import "github.com/prometheus/client_golang/prometheus"

// A Metric describes one metric family. Names and labels are a promise to users' dashboards and alerts.
type Metric struct {
	Name   string
	Type   string
	Labels []string
	Help   string
}

const (
	counter   = "counter"
	gauge     = "gauge"
	histogram = "histogram"
)

var (
	byPolicy   = []string{"policy"}
	byGate     = []string{"policy", "gate"}
	byTenant   = []string{"policy", "gate", "tenant", "limit"}
	byProvider = []string{"provider"}

	buildInfo = Metric{"sluice_build_info", gauge, []string{"version", "go_version"}, "Always 1, on every replica."}
	leader    = Metric{"sluice_leader", gauge, nil, "1 on the replica that decides, 0 on a standby. Only the leader has the metrics below."}

	decisions = Metric{"sluice_decisions_total", counter, []string{"policy", "state", "reason"},
		"Check states written to Workloads. Ready: Open, OnUnknown, Deadline, Override, ShadowHold. Pending, Queued, Parked and Retry: GateClosed, GateUnknown, " +
			"ExpressionFailed, RampUp, InLine, OverrideClosed, InvalidPolicy, InvalidAdmission, Crashed, Woken, Steered, ReservationLost. Rejected: Deadline. " +
			"Paused: Over."}
	waived     = Metric{"sluice_waived_admissions_total", counter, []string{"policy", "by"}, "Workloads let through a gate that was not Open, by OnUnknown, Deadline or Override."}
	shadowHeld = Metric{"sluice_shadow_holds_total", counter, []string{"policy", "gate", "state"},
		"Workloads that Shadow mode admitted and this gate, or rampUp, override or policy, would have held as Closed or Unknown."}
	shadowUse = Metric{"sluice_shadow_held_resource_seconds_total", counter, []string{"policy", "gate", "state", "resource"},
		"What those Workloads request, times the seconds that they ran before Enforce would have allowed them. Each counts for its first such gate."}
	heldUse = Metric{"sluice_held_resource_seconds_total", counter, []string{"policy", "gate", "resource"},
		"What held Workloads request, times the seconds that this gate, or rampUp, override or policy, held them. One that several gates hold counts for each."}
	byHand   = Metric{"sluice_passed_by_hand_total", counter, byPolicy, "Workloads that would have been held, and were let through by a pass for that one job."}
	steered  = Metric{"sluice_steered_total", counter, byPolicy, "Workloads that were steered away from a flavor."}
	heldTime = Metric{"sluice_held_seconds", histogram, byPolicy, "Time from first being held to Ready or Rejected, of the Workloads that were held."}

	held             = Metric{"sluice_held_workloads", gauge, []string{"policy", "stage"}, "Workloads that the policy holds, by stage: Reserved (on their quota), Queued, BackingOff, Parked or Paused."}
	heldResources    = Metric{"sluice_held_resources", gauge, []string{"policy", "resource"}, "What the held Workloads request, in cores, bytes or devices. At most 32 resources a policy."}
	heldSince        = Metric{"sluice_held_since_timestamp_seconds", gauge, byPolicy, "When the Workload that has waited longest was first held. Absent while none waits."}
	policyInfo       = Metric{"sluice_policy_info", gauge, []string{"policy", "mode", "override"}, "1 for each policy that a check uses. override is Open, Closed or None."}
	endlessOverrides = Metric{"sluice_endless_overrides", gauge, byPolicy, "Overrides in force that have no end, the policy's own among them."}
	lastValidInForce = Metric{"sluice_last_valid_in_force", gauge, byPolicy, "1 while the policy is invalid and goes on as its last valid version, else 0."}
	checkActive      = Metric{"sluice_check_active", gauge, []string{"check", "policy"}, "1 if the AdmissionCheck is Active, else 0. An inactive check halts its ClusterQueues."}
	queueBypassed    = Metric{"sluice_queue_bypassed", gauge, []string{"cluster_queue"}, "1 for each ClusterQueue whose checks a bypass has taken out."}

	gateState   = Metric{"sluice_gate_state", gauge, []string{"policy", "gate", "state"}, "1 for the gate's state at its worst series, pool or tenant, and 0 for the other two of Open, Closed and Unknown."}
	gateValue   = Metric{"sluice_gate_value", gauge, byGate, "The value of that worst series, pool or tenant."}
	gateBound   = Metric{"sluice_gate_bound", gauge, []string{"policy", "gate", "side"}, "The lower or upper bound that the value must now keep, hysteresis included."}
	gateHeld    = Metric{"sluice_gate_held_workloads", gauge, byGate, "Workloads that the gate holds. One that several gates hold counts for each."}
	uncovered   = Metric{"sluice_uncovered_flavor", gauge, []string{"policy", "gate", "flavor"}, "1 for each flavor of the policy's ClusterQueues whose machines a cloud gate cannot find."}
	readingAge  = Metric{"sluice_reading_age_seconds", gauge, byGate, "Time since the gate's last good reading was begun."}
	poolFree    = Metric{"sluice_pool_headroom", gauge, byGate, "What the gate can still grant from its tightest pool, tenant or quota."}
	poolClaimed = Metric{"sluice_pool_claimed", gauge, byGate, "What has been granted from that pool, and the reading cannot show yet."}

	paused = Metric{"sluice_paused_workloads", gauge, byGate,
		"Workloads that the gate has paused, and that have not been let through again."}
	pauseDue = Metric{"sluice_pause_due_workloads", gauge, byGate,
		"Running Workloads that the gate is about to pause or, in Shadow mode, would pause now."}
	pauseShortfall = Metric{"sluice_pause_shortfall", gauge, byGate,
		"How far the gate's headroom stays below 0 once all that may be paused has been."}

	tenantUsed = Metric{"sluice_tenant_used", gauge, byTenant,
		"What a tenant uses of one limit of a tenantQuota gate. A gate shows at most 200 such uses, those nearest to their limits."}
	tenantLimit = Metric{"sluice_tenant_limit", gauge, byTenant, "That limit."}
	budgetSpent = Metric{"sluice_budget_spent_seconds", gauge, byTenant,
		"What a tenant has spent of one limit of a budget in this period, in resource-seconds. A gate shows at most 200 such uses, those nearest to their limits."}
	budgetLimit   = Metric{"sluice_budget_limit_seconds", gauge, byTenant, "That limit, with its top-ups."}
	budgetLeft    = Metric{"sluice_budget_left_seconds", gauge, byTenant, "What of that limit is neither spent nor promised."}
	budgetElapsed = Metric{"sluice_budget_period_elapsed_ratio", gauge, byGate, "How much of the budget's period has gone by, from 0 to 1."}
	waits         = Metric{"sluice_waited_seconds_total", counter, []string{"policy", "gate", "job_namespace"},
		"Seconds that the Workloads of a namespace have waited for this gate, or rampUp, override or policy. After a gate's first 200 namespaces, all count as (other)."}

	requests    = Metric{"sluice_provider_requests_total", counter, byProvider, "Reads from the provider. A plugin gate's provider is plugin:NAME."}
	failures    = Metric{"sluice_provider_errors_total", counter, byProvider, "Reads that failed."}
	requestTime = Metric{"sluice_provider_request_duration_seconds", histogram, byProvider, "Time that reads took."}
	cacheHits   = Metric{"sluice_cache_hits_total", counter, byProvider, "Verdicts given from a cached reading. Every waiting Workload is judged at least once a second."}

	writes   = Metric{"sluice_workload_writes_total", counter, []string{"result"}, "Changes that Sluice tried to make to Workloads: Written, Outdated (it had changed), Refused or InDoubt."}
	crashes  = Metric{"sluice_crashes_total", counter, nil, "Times that Sluice crashed while deciding on one Workload, and held it. Its log says where."}
	passTime = Metric{"sluice_pass_duration_seconds", histogram, nil, "Time to decide on all Workloads once."}
)

// Catalog lists every metric of Sluice's own.
func Catalog() []Metric {
	return []Metric{
		buildInfo, leader, decisions, waived, shadowHeld, shadowUse, heldUse, byHand, steered, heldTime,
		held, heldResources, heldSince, policyInfo, endlessOverrides, lastValidInForce, checkActive, queueBypassed,
		paused, pauseDue, pauseShortfall, tenantUsed, tenantLimit, budgetSpent, budgetLimit, budgetLeft, budgetElapsed, waits,
		gateState, gateValue, gateBound, gateHeld, uncovered, readingAge, poolFree, poolClaimed, requests, failures, requestTime, cacheHits, writes, crashes, passTime,
	}
}

func (m Metric) desc() *prometheus.Desc { return prometheus.NewDesc(m.Name, m.Help, m.Labels, nil) }

func (m Metric) counters() *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{Name: m.Name, Help: m.Help}, m.Labels)
}

func (m Metric) histograms(buckets ...float64) *prometheus.HistogramVec {
	return prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: m.Name, Help: m.Help, Buckets: buckets}, m.Labels)
}
