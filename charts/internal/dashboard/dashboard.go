// Package dashboard describes Sluice's Grafana dashboard.
package dashboard

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	grafana "github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

type panels = []cog.Builder[grafana.Panel]

// Build returns the dashboard in the classic format, which is what sidecars and older Grafanas load.
func Build() (any, error) {
	board := grafana.NewDashboardBuilder("Sluice") //nolint:staticcheck // Its successor is not the classic format.
	board.Uid("sluice").Tags([]string{"kueue", "sluice"}).Description("What Sluice holds, why, and to what end.").
		Time("now-6h", "now").Refresh("1m").Tooltip(grafana.DashboardCursorSyncCrosshair).
		WithVariable(grafana.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(variable("policy", "Policy", `label_values(sluice_policy_info, policy)`).AllValue(".*")).
		WithVariable(variable("gate", "Gate", `label_values(sluice_gate_value{policy=~"$policy"}, gate)`))
	for _, row := range []struct {
		question string
		panels   panels
	}{
		{"Is anything held?", held()},
		{"Why?", why()},
		{"Since when?", since()},
		{"For whom?", tenants()},
		{"Is running work paused?", paused()},
		{"Is the backend healthy?", backend()},
		{"Is the policy worth it?", worth()},
		{"What did it cost?", cost()},
	} {
		board.WithRow(grafana.NewRowBuilder(row.question))
		for _, panel := range row.panels {
			board.WithPanel(panel)
		}
	}
	built, err := board.Build()
	for i, item := range built.Panels {
		if id := uint32(i + 1); item.Panel != nil {
			item.Panel.Id = &id
		} else {
			item.RowPanel.Id = id
		}
	}
	return built, err
}

func held() panels {
	return panels{
		number("Workloads held", "Reserved, backing off, parked or paused. One that several policies hold counts for each.", "orange",
			`sum(sluice_held_workloads{policy=~"$policy"})`).Span(5),
		number("Longest wait", "Since the Workload that has waited longest was first held.", "orange",
			`time() - min(sluice_held_since_timestamp_seconds{policy=~"$policy"}) or 0 * max(sluice_leader)`).Span(5).Unit("s"),
		number("Gates not open", "Closed or Unknown, at their worst series, pool or tenant.", "orange",
			`sum(sluice_gate_state{policy=~"$policy", state!="Open"})`).Span(5),
		number("Inactive checks", "An inactive AdmissionCheck halts every ClusterQueue that lists it.", "red",
			`sum(1 - sluice_check_active{policy=~"$policy"})`).Span(5),
		number("Leader", "With no leader, nothing in a gated queue starts.", "green", `max(sluice_leader) or vector(0)`).Span(4).
			Mappings(states(state{"None", "red"}, state{"Deciding", "green"})),
		graph("Workloads held, by stage", "Reserved Workloads sit on their quota. Those backing off have given it back, and parked ones never took it.",
			query{`sum by (policy, stage) (sluice_held_workloads{policy=~"$policy"})`, "{{policy}}: {{stage}}"}).Min(0).Decimals(0),
		graph("Resources held", "What the held Workloads request. Bytes are on the right axis.",
			query{`sum by (resource) (sluice_held_resources{policy=~"$policy"})`, "{{resource}}"}).Min(0).NoValue("Nothing is held").
			OverrideByRegexp("/^(memory|ephemeral-storage|hugepages-.*)$/", []grafana.DynamicConfigValue{
				{Id: "unit", Value: "bytes"}, {Id: "custom.axisPlacement", Value: common.AxisPlacementRight},
			}),
	}
}

var dashed = []grafana.DynamicConfigValue{{Id: "custom.lineStyle", Value: map[string]any{"fill": "dash", "dash": []int{10, 10}}}}

func why() panels {
	return panels{
		graph("Workloads held, by gate", "One that several gates hold counts for each.",
			query{`sum by (policy, gate) (sluice_gate_held_workloads{policy=~"$policy"})`, "{{policy}}/{{gate}}"}).Span(8).Min(0).Decimals(0),
		graph("Decisions a minute", "Check states written to Workloads. The reason also shows holds by rampUp or an override.",
			query{`60 * sum by (state, reason) (rate(sluice_decisions_total{policy=~"$policy"}[$__rate_interval])) > 0`, "{{state}}: {{reason}}"}).
			Span(8).Min(0).NoValue("No decisions").ShowPoints(common.VisibilityModeAuto),
		graph("Room in pools", "What the tightest pool can still grant, and what is granted but not yet in the reading.",
			query{`min by (policy, gate) (sluice_pool_headroom{policy=~"$policy"})`, "{{policy}}/{{gate}} free"},
			query{`max by (policy, gate) (sluice_pool_claimed{policy=~"$policy"})`, "{{policy}}/{{gate}} claimed"}).
			Span(8).NoValue("No pools").OverrideByQuery("B", dashed),
		// Gates measure different things, so each gets its own axis.
		graph("$gate: value and bound", "The gate's worst series, pool or tenant. The bound moves with hysteresis.",
			query{`max by (policy) (sluice_gate_value{policy=~"$policy", gate=~"$gate"})`, "{{policy}}"},
			query{`max by (policy, side) (sluice_gate_bound{policy=~"$policy", gate=~"$gate"})`, "{{policy}} {{side}} bound"}).
			Span(24).Repeat("gate").RepeatDirection(grafana.PanelRepeatDirectionH).MaxPerRow(3).OverrideByQuery("B", dashed),
	}
}

func since() panels {
	return panels{
		timeline("Gate states", "Each gate at its worst series, pool or tenant.",
			query{`max by (policy, gate) (sluice_gate_state{policy=~"$policy", state="Closed"}) + 2 * max by (policy, gate) (sluice_gate_state{policy=~"$policy", state="Unknown"})`, "{{policy}}/{{gate}}"},
			state{"Open", "green"}, state{"Closed", "orange"}, state{"Unknown", "red"}).Span(24),
		timeline("Modes and overrides", "Whether the gates were in force.",
			query{`max by (policy) (3 * sluice_policy_info{policy=~"$policy", mode="Shadow"} or 2 * sluice_policy_info{policy=~"$policy", override="Closed"} or 1 * sluice_policy_info{policy=~"$policy", override="Open"} or 0 * sluice_policy_info{policy=~"$policy"})`, "{{policy}}"},
			state{"Enforce", "green"}, state{"Forced open", "purple"}, state{"Forced closed", "orange"}, state{"Shadow", "blue"}),
		graph("Longest wait, by policy", "Counted across retries.",
			query{`time() - min by (policy) (sluice_held_since_timestamp_seconds{policy=~"$policy"})`, "{{policy}}"}).Unit("s").Min(0).NoValue("Nothing is held"),
	}
}

func tenants() panels {
	const byTenant = `max by (policy, gate, tenant, limit)`
	return panels{
		graph("Budgets spent, against the period", "The ten tenants that have spent most of theirs. One above the dashed line will run out early.",
			query{`topk(10, ` + byTenant + ` (sluice_budget_spent_seconds{policy=~"$policy"} / (sluice_budget_limit_seconds > 0)))`, "{{tenant}}: {{limit}} in {{policy}}/{{gate}}"},
			query{`max by (policy, gate) (sluice_budget_period_elapsed_ratio{policy=~"$policy"})`, "{{policy}}/{{gate}}: time gone by"}).
			Span(8).Unit("percentunit").Min(0).NoValue("No budgets").OverrideByQuery("B", dashed),
		graph("Limits in use", "The ten tenants that are nearest to a limit.",
			query{`topk(10, ` + byTenant + ` (sluice_tenant_used{policy=~"$policy"} / (sluice_tenant_limit > 0)))`, "{{tenant}}: {{limit}} in {{policy}}/{{gate}}"}).
			Span(8).Unit("percentunit").Min(0).NoValue("No limits in use"),
		graph("Workloads waiting, by namespace", "The ten with most, on average, and the gate that they wait for.",
			query{`topk(10, sum by (job_namespace, policy, gate) (rate(sluice_waited_seconds_total{policy=~"$policy"}[$__rate_interval])) > 0)`, "{{job_namespace}}: {{policy}}/{{gate}}"}).
			Span(8).Min(0).NoValue("Nothing is held"),
	}
}

func paused() panels {
	return panels{
		graph("Workloads paused", "Those that a gate has stopped, and those that it is about to or, in Shadow mode, would.",
			query{`sum by (policy, gate) (sluice_paused_workloads{policy=~"$policy"})`, "{{policy}}/{{gate}} paused"},
			query{`sum by (policy, gate) (sluice_pause_due_workloads{policy=~"$policy"})`, "{{policy}}/{{gate}} due"}).
			Min(0).Decimals(0).NoValue("No gate pauses"),
		graph("Too little may be paused", "How far a headroom stays below 0 once all that may be paused has been.",
			query{`max by (policy, gate) (sluice_pause_shortfall{policy=~"$policy"})`, "{{policy}}/{{gate}}"}).Min(0).NoValue("No gate pauses"),
	}
}

func backend() panels {
	return panels{
		graph("Reads that fail", "For every provider, whichever policies are chosen.",
			query{`sum by (provider) (rate(sluice_provider_errors_total[$__rate_interval])) / sum by (provider) (rate(sluice_provider_requests_total[$__rate_interval]))`, "{{provider}}"}).
			Unit("percentunit").Min(0).Max(1),
		graph("Age of readings", "It should stay near the gate's ttl. While reads fail, the last reading stands in for maxStale.",
			query{`max by (policy, gate) (sluice_reading_age_seconds{policy=~"$policy"})`, "{{policy}}/{{gate}}"}).Unit("s").Min(0),
		graph("Read time, 95th percentile", "Compare it with the provider's timeout.",
			query{`histogram_quantile(0.95, sum by (provider, le) (rate(sluice_provider_request_duration_seconds_bucket[$__rate_interval])))`, "{{provider}}"}).Unit("s").Min(0),
		graph("Reads and cache hits", "Reads stay level however many Workloads wait.",
			query{`sum by (provider) (rate(sluice_provider_requests_total[$__rate_interval]))`, "{{provider}} reads"},
			query{`sum by (provider) (rate(sluice_cache_hits_total[$__rate_interval]))`, "{{provider}} cache hits"}).Unit("ops").Min(0),
	}
}

func worth() panels {
	return panels{
		totals("Let through", "Ready verdicts in the time range, and how many waits ended in it.",
			query{`sum(increase(sluice_decisions_total{policy=~"$policy", state="Ready"}[$__range]))`, "Ready"},
			query{`sum(increase(sluice_held_seconds_count{policy=~"$policy"}[$__range]))`, "Had to wait"}),
		totals("Time held", "Of the waits that ended in the time range. The percentile is estimated from wide buckets.",
			query{`sum(increase(sluice_held_seconds_sum{policy=~"$policy"}[$__range])) / (sum(increase(sluice_held_seconds_count{policy=~"$policy"}[$__range])) > 0)`, "Mean"},
			query{`histogram_quantile(0.95, sum by (le) (increase(sluice_held_seconds_bucket{policy=~"$policy"}[$__range]))) >= 0`, "95th percentile"}).Unit("s"),
		totals("Shadow would have held", "Workloads that a policy in Shadow admitted in the time range, and Enforce would not have.",
			query{`sum by (policy, gate) (increase(sluice_shadow_holds_total{policy=~"$policy"}[$__range])) > 0`, "{{policy}}/{{gate}}"}),
		totals("Let past a gate", "Admitted in the time range although a gate was not Open. Many mean that the gate only delays.",
			query{`sum by (by) (increase(sluice_waived_admissions_total{policy=~"$policy"}[$__range]))`, "{{by}}"}),
	}
}

func cost() panels {
	const gpus = `policy=~"$policy", resource=~".*gpu.*"`
	return panels{
		totals("GPU-hours held back, last 7 days", "GPUs that held Workloads asked for, times the hours that they waited. One that several gates hold counts for each.",
			query{`sum by (policy, gate) (increase(sluice_held_resource_seconds_total{` + gpus + `}[7d])) / 3600`, "{{policy}}/{{gate}}"}).Span(12).Decimals(1),
		totals("Resource-hours held back", "The same for every resource, in the time range. Memory is in byte-hours.",
			query{`sum by (gate, resource) (increase(sluice_held_resource_seconds_total{policy=~"$policy"}[$__range])) / 3600`, "{{gate}}: {{resource}}"}).Unit("short").Decimals(1),
		totals("By hand, and steered", "In the time range: jobs let through by sluice pass, and jobs sent to another flavor.",
			query{`sum(increase(sluice_passed_by_hand_total{policy=~"$policy"}[$__range]))`, "Passed by hand"},
			query{`sum(increase(sluice_steered_total{policy=~"$policy"}[$__range]))`, "Steered"}),
	}
}
