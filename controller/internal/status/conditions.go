package status

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// mostInStatus is of flavors.
const mostInStatus = 64

func condition(kind string, status metav1.ConditionStatus, reason, message string, generation int64) metav1.Condition {
	return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: text.Line(message, text.MaxMessage), ObservedGeneration: generation}
}

// activeCondition looks at the configuration alone. An inactive check halts its whole ClusterQueue, which no outage may do.
func activeCondition(p *policy.Policy, generation int64) metav1.Condition {
	status, reason, message := metav1.ConditionTrue, "Active", "Sluice applies policy "+p.Name
	switch fault := p.Fault(); {
	case p.FallsBack():
		message += ". " + fallBackWords(p)
	case fault != "" && p.Shadow:
		message = fmt.Sprintf("Policy %s is in Shadow mode and admits everything, though it is invalid: %s", p.Name, fault)
	case fault != "":
		status, reason, message = metav1.ConditionFalse, "InvalidPolicy", fmt.Sprintf("Policy %s cannot be applied: %s", p.Name, fault)
	}
	return condition(kueue.AdmissionCheckActive, status, reason, message, generation)
}

func policyStatus(object *v1alpha1.GatePolicy, s Snapshot) v1alpha1.GatePolicyStatus {
	p := s.Set.Policies[object.Name]
	report, used := s.Reports[object.Name]
	status := v1alpha1.GatePolicyStatus{Conditions: slices.Clone(object.Status.Conditions), Waiting: int32(report.Waiting), Overrides: overrideStatuses(p, report)}
	status.UncoveredFlavors = s.Uncovered[p.Name][:min(len(s.Uncovered[p.Name]), mostInStatus)]
	status.Checks = s.checksOf(func(other *policy.Policy) bool { return other == p })
	status.Summary = summary(p, status.Overrides, report, used)
	if count := len(s.Uncovered[p.Name]); count > 0 {
		status.Summary += fmt.Sprintf(", %d uncovered", count)
	}
	ready, reason, message := metav1.ConditionTrue, "Valid", "The policy is in use"
	if !used {
		message = "No AdmissionCheck uses the policy, so its gates are not read"
	}
	if own := endedOverride(p); own != nil {
		message += ". Its override ended at " + own.Until.UTC().Format(time.RFC3339)
	}
	for _, doubt := range p.Doubts() {
		message += ". " + doubt
	}
	for i, gate := range report.Gates {
		entry := v1alpha1.GateStatus{
			Name: gate.Name, State: v1alpha1.GateState(gate.State.String()), Value: finite(gate.Value), Claimed: finite(gate.Claimed),
			Lower: finite(gate.Lower), Upper: finite(gate.Upper), Headroom: finite(gate.Headroom),
			Bound: gate.Bound, Waiting: int32(gate.Waiting), Message: gate.Message, Pause: pauseStatus(gate.Pauses),
		}
		if !gate.ReadAt.IsZero() {
			entry.ReadAt = new(metav1.NewTime(gate.ReadAt.Truncate(time.Second)))
		}
		status.Gates = append(status.Gates, entry)
		if gate.Err != nil && gate.Err.Misconfigured && ready == metav1.ConditionTrue {
			ready, reason, message = metav1.ConditionFalse, "GateMisconfigured", fmt.Sprintf("spec.gates[%d] (%s): %s", i, gate.Name, gate.Err)
		}
	}
	if p.Steer {
		status.UnavoidableFlavors = unavoidableFlavors(p, s)
	}
	if fault := p.MissingFlavor(s.Cluster.Flavors); fault != "" {
		ready, reason, message = metav1.ConditionFalse, "GateMisconfigured", fault
	}
	if len(p.Misspellings) > 0 {
		ready, reason, message = metav1.ConditionFalse, "GateMisconfigured", policy.InOneLine(p.Misspellings)
	}
	if fault := p.Fault(); fault != "" {
		ready, reason, message = metav1.ConditionFalse, "Invalid", fault
	}
	if p.FallsBack() {
		ready, reason, message = metav1.ConditionFalse, "Invalid", fallBackWords(p)
	}
	status.LastValid = lastValidStatus(object.Status.LastValid, p.LastValid)
	meta.SetStatusCondition(&status.Conditions, condition(v1alpha1.ConditionReady, ready, reason, message, object.Generation))
	return status
}

// checksOf names the AdmissionChecks of some policies, which the chart's deletion guard looks for in the ClusterQueues.
func (s Snapshot) checksOf(wanted func(*policy.Policy) bool) (names []string) {
	for name, p := range s.Checks {
		if wanted(p) {
			names = append(names, string(name))
		}
	}
	slices.Sort(names)
	return names
}

func unavoidableFlavors(p *policy.Policy, s Snapshot) (flavors []string) {
	for _, queue := range s.Queues.ByName {
		for _, flavor := range queues.FlavorsOf(s.Cluster).Unavoidable(queue) {
			if queue.Asks(func(check kueue.AdmissionCheckReference) bool { return s.Checks[check] == p }, flavor) {
				flavors = append(flavors, flavor)
			}
		}
	}
	slices.Sort(flavors)
	flavors = slices.Compact(flavors)
	return flavors[:min(len(flavors), mostInStatus)]
}

// finite drops a number that JSON cannot carry.
func finite(number *float64) *float64 {
	if number == nil || math.IsNaN(*number) || math.IsInf(*number, 0) {
		return nil
	}
	return number
}

// endedOverride returns the policy's own, if that has run out.
func endedOverride(p *policy.Policy) *policy.Override {
	if len(p.Overrides) > 0 && p.Overrides[0].Name == "" && !p.Overrides[0].InForce(time.Now()) {
		return p.Overrides[0]
	}
	return nil
}

func summary(p *policy.Policy, overrides []v1alpha1.OverrideStatus, report judge.PolicyReport, used bool) string {
	if len(p.Faults) > 0 {
		return "invalid"
	}
	if !used {
		return "unused"
	}
	var parts []string
	if p.FallsBack() {
		parts = append(parts, fmt.Sprintf("generation %d in force", p.LastValid.Generation))
	}
	switch {
	case p.ClosedBy("", time.Now()) != nil:
		parts = append(parts, "override Closed")
	case slices.ContainsFunc(overrides, func(o v1alpha1.OverrideStatus) bool { return len(o.Passes) > 0 && o.Namespace == "" }):
		parts = append(parts, "override Open")
	case slices.ContainsFunc(overrides, func(o v1alpha1.OverrideStatus) bool { return o.Namespace != "" }):
		parts = append(parts, "override for a namespace")
	case len(overrides) > 0:
		parts = append(parts, "override passes no gate")
	case endedOverride(p) != nil:
		parts = append(parts, "override ended")
	}
	open := 0
	for _, gate := range report.Gates {
		if gate.State == providers.Open {
			open++
		} else {
			parts = append(parts, gate.Name+" "+gate.State.String())
		}
	}
	if open > 0 {
		parts = append(parts, fmt.Sprintf("%d Open", open))
	}
	return text.Line(strings.Join(parts, ", "), 80)
}

func providerStatus(ctx context.Context, object *v1alpha1.GateProvider, s Snapshot) v1alpha1.GateProviderStatus {
	p := s.Set.Providers[object.Name]
	status := v1alpha1.GateProviderStatus{Type: p.Backend, Conditions: slices.Clone(object.Status.Conditions)}
	status.Checks = s.checksOf(func(user *policy.Policy) bool { return reads(user, p) })
	ready, reason, message := metav1.ConditionTrue, "Valid", "The provider can be used"
	if p.Fault != nil {
		ready, reason, message = metav1.ConditionFalse, "Invalid", p.Fault.Error()
	} else if err := p.Connection.Check(ctx); err != nil {
		ready, reason, message = metav1.ConditionFalse, "CredentialsUnusable", err.Error()
	} else if failure := healthOf(p, s).failure; failure != nil {
		// The detail is left to the policies' status, since it can differ at every read.
		ready, reason, message = metav1.ConditionFalse, readsFailing, failure.Summary
	}
	meta.SetStatusCondition(&status.Conditions, condition(v1alpha1.ConditionReady, ready, reason, message, object.Generation))
	return status
}
