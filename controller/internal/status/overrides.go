package status

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/text"
)

// These are the limits of the lists in the API.
const (
	mostPassed    = 100
	mostOverrides = 16
)

// timeForEnded bounds one Snapshot's writes to overrides that have ended, so that thousands from a backup do not
// delay the heartbeat.
const timeForEnded = 300 * time.Millisecond

// Granted notes what a grant that was written owes to GateOverrides. It never blocks.
func (p *Publisher) Granted(action *engine.Action) {
	gates := map[string][]string{}
	for _, passed := range action.Passed() {
		if passed.Override != "" {
			gates[passed.Override] = append(gates[passed.Override], passed.Policy+"/"+passed.Gate)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for name := range gates {
		p.passed[name] = append(p.passed[name], v1alpha1.PassedWorkload{
			Namespace: action.Workload.Namespace, Name: action.Workload.Name, At: metav1.NewTime(time.Now().Truncate(time.Second)), Gates: gates[name],
		})
	}
}

func (p *Publisher) overrides(ctx context.Context, s Snapshot) error {
	overrides, err := p.store.Overrides(ctx)
	p.mu.Lock()
	passed := p.passed
	p.passed = map[string][]v1alpha1.PassedWorkload{}
	p.mu.Unlock()
	// A grant can be written just after its override has ended.
	for name := range passed {
		if slices.ContainsFunc(overrides, func(o v1alpha1.GateOverride) bool { return o.Name == name }) {
			continue
		}
		late, exists := p.store.Override(ctx, name)
		if exists {
			overrides = append(overrides, late)
		}
	}
	began, records := time.Now(), map[types.UID]*v1alpha1.GateOverrideStatus{}
	for i := range overrides {
		object := &overrides[i]
		// The cache may lag behind our last write, so the record is added to in memory.
		record := p.records[object.UID]
		if record == nil {
			record = object.Status.DeepCopy()
		}
		records[object.UID] = record
		addPassed(record, passed[object.Name])
		ready := s.describes(object) && p.due(object)
		if policy.HasEnded(object, began) {
			ready = len(passed[object.Name]) > 0 || time.Since(began) < timeForEnded
		}
		if !ready {
			continue
		}
		setOverrideReady(record, object, s)
		if !equality.Semantic.DeepEqual(*record, object.Status) {
			err = errors.Join(err, p.write(ctx, object, objects.Untyped(objects.OverrideKind), record))
		}
	}
	p.records = records
	return err
}

func addPassed(record *v1alpha1.GateOverrideStatus, more []v1alpha1.PassedWorkload) {
	for _, passed := range more {
		if slices.ContainsFunc(record.Passed, func(known v1alpha1.PassedWorkload) bool {
			return known.Namespace == passed.Namespace && known.Name == passed.Name
		}) {
			continue
		}
		if record.PassedTotal++; len(record.Passed) < mostPassed {
			record.Passed = append(record.Passed, passed)
		}
	}
}

func setOverrideReady(status *v1alpha1.GateOverrideStatus, object *v1alpha1.GateOverride, s Snapshot) {
	ready, reason, message := overrideReady(object, s)
	if before := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); before != nil && before.Reason != reason {
		// The time must change with the reason, as it is the record of the end.
		status.Conditions = nil
	}
	changed := condition(v1alpha1.ConditionReady, ready, reason, message, object.Generation)
	changed.LastTransitionTime = metav1.NewTime(time.Now().Truncate(time.Second))
	meta.SetStatusCondition(&status.Conditions, changed)
}

func overrideReady(object *v1alpha1.GateOverride, s Snapshot) (ready metav1.ConditionStatus, reason, message string) {
	override, name := policy.OverrideOf(object), object.Spec.Policy
	switch by, ended := object.Annotations[v1alpha1.EndedByAnnotation]; {
	case ended:
		return metav1.ConditionFalse, objects.EndedReason, "It was ended by " + by
	case !override.InForce(time.Now()):
		return metav1.ConditionFalse, objects.EndedReason, "It ran out at " + override.Until.UTC().Format(time.RFC3339)
	case name != "" && s.Set.Policies[name] == nil:
		return metav1.ConditionFalse, "NoSuchPolicy", fmt.Sprintf("There is no GatePolicy %q", name)
	case object.Spec.TopUp != nil:
		return topUpReady(object, s.Set.Policies[name])
	}
	ready, reason = metav1.ConditionFalse, "PassesNothing"
	var effects []string
	for _, each := range slices.Sorted(maps.Keys(s.Set.Policies)) {
		if name == "" || name == each {
			p := s.Set.Policies[each]
			shown := overrideStatus(override, p, s.Reports[each])
			effects = append(effects, "Policy "+each+": "+shown.Message)
			if len(shown.Passes) > 0 || override.State == v1alpha1.GateClosed && !p.Shadow {
				ready, reason = metav1.ConditionTrue, "InForce"
			}
		}
	}
	return ready, reason, strings.Join(effects, ". ")
}

func topUpReady(object *v1alpha1.GateOverride, p *policy.Policy) (ready metav1.ConditionStatus, reason, message string) {
	topUp, err := p.TopUpOf(object)
	if err != nil {
		return metav1.ConditionFalse, "AddsNothing", "It adds nothing: " + err.Error()
	}
	const words = "Tenant %q has %g more hours of %s in gate %s, for the period in which this was made"
	return metav1.ConditionTrue, "InForce", fmt.Sprintf(words, topUp.Tenant, topUp.Hours.AsApproximateFloat64(), topUp.Limit, topUp.Gate)
}

func overrideStatuses(p *policy.Policy, report judge.PolicyReport) (shown []v1alpha1.OverrideStatus) {
	for _, override := range p.OverridesAt(time.Now()) {
		shown = append(shown, overrideStatus(override, p, report))
	}
	return shown[:min(len(shown), mostOverrides)]
}

func overrideStatus(o *policy.Override, p *policy.Policy, report judge.PolicyReport) v1alpha1.OverrideStatus {
	shown := v1alpha1.OverrideStatus{Name: o.Name, State: o.State, Namespace: o.Namespace, Until: o.Until, Reason: o.Reason, By: o.By}
	passes, others := o.Sort(p.Gates)
	switch {
	case p.Shadow:
		shown.Message = "it changes nothing, as Shadow mode holds no job"
	case o.State == v1alpha1.GateClosed:
		shown.Message = "it holds every job"
	case len(p.Faults) > 0:
		shown.Message = "it passes no gate, as the policy is invalid"
	case o.Job == nil && p.ClosedBy(o.Namespace, time.Now()) != nil:
		shown.Message = "it passes no gate while a Closed override is in force"
	case len(passes) == 0 && len(o.Gates) > 0:
		shown.Message = "it passes no gate, as the policy has none named " + strings.Join(o.Gates, " or ")
	case len(passes) == 0:
		shown.Message = "it passes no gate. To pass " + strings.Join(others, ", ") + `, name that in its gates, or "*"`
	case len(others) > 0:
		shown.Passes, shown.Message = passes, "it passes "+strings.Join(passes, ", ")+", but not "+strings.Join(others, ", ")
	default:
		shown.Passes, shown.Message = passes, "it passes every gate"
	}
	for _, gate := range report.Gates {
		if gate.Failing > 0 && slices.Contains(shown.Passes, gate.Name) {
			shown.Message += ", except for jobs that " + gate.Name + " cannot judge"
		}
	}
	if o.Namespace != "" {
		shown.Message = "in namespace " + o.Namespace + ", " + shown.Message
	}
	shown.Message = text.Line(shown.Message, text.MaxMessage)
	return shown
}
