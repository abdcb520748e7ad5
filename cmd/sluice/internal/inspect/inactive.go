package inspect

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/workload"
)

// rejected is also true of a Workload that was made active again, since Kueue does not queue it even then.
func (e evidence) rejected() bool {
	requeued, evicted := e.condition(kueue.WorkloadRequeued), e.condition(kueue.WorkloadEvicted)
	return requeued.Status == metav1.ConditionFalse && requeued.Reason == rejectedReason ||
		!e.facts.Active && evicted.Status == metav1.ConditionTrue && evicted.Reason == rejectedReason ||
		e.facts.Stage != workload.Queued && len(e.checksIn(kueue.CheckStateRejected)) > 0
}

func (e evidence) rejection() Diagnosis {
	evicted := e.condition(kueue.WorkloadEvicted)
	d := Diagnosis{State: stateRejected, HeldBy: byCheck, Why: []string{sentence(evicted.Message)}}
	if rejecting := e.checksIn(kueue.CheckStateRejected); len(rejecting) > 0 {
		d = e.blame(stateRejected, rejecting)
	} else if ours := e.decided(); len(ours) > 0 {
		d = e.blame(stateRejected, ours)
	}
	if d.Next != "" {
		d.Why = append(d.Why, d.Next)
	}
	d.Since, d.Next = workload.Later(d.Since, evicted.LastTransitionTime.Time), "It does not start by itself. Submit it again"
	at := slices.IndexFunc(e.wl.Status.Conditions, func(c metav1.Condition) bool { return c.Type == kueue.WorkloadRequeued && c.Reason == rejectedReason })
	if at < 0 {
		d.Next += "."
		return d
	}
	d.Next += ", or have an administrator bring it back with:"
	if decision := e.facts.Decision; decision != nil && decision.FromAnnotation {
		// Or its deadline would still count from the first wait.
		d.Commands = append(d.Commands, e.kubectl("annotate", v1alpha1.BackoffAnnotation+"-"))
	}
	if !e.facts.Active {
		d.Commands = append(d.Commands, e.activate())
	}
	d.Commands = append(d.Commands, e.kubectl("patch", fmt.Sprintf(`--subresource=status --type=json -p '[{"op":"test","path":"/status/conditions/%[1]d/type","value":"Requeued"},`+
		`{"op":"replace","path":"/status/conditions/%[1]d/status","value":"True"}]'`, at)))
	return d
}

func (e evidence) deactivation() Diagnosis {
	if at := e.wl.DeletionTimestamp; at != nil {
		return Diagnosis{State: stateDeactivated, Since: at.Time, Why: []string{"Its Workload is being deleted."}}
	}
	d := Diagnosis{State: stateDeactivated, Why: []string{"Its Workload has spec.active set to false."},
		Next: "It does not start until it is made active again:", Commands: []string{e.activate()}}
	if evicted := e.condition(kueue.WorkloadEvicted); evicted.Status == metav1.ConditionTrue && strings.HasPrefix(evicted.Reason, kueue.WorkloadDeactivated) {
		d.Since, d.Why = evicted.LastTransitionTime.Time, []string{sentence(evicted.Message)}
	}
	return d
}

func (e evidence) activate() string {
	return e.kubectl("patch", `--type=merge -p '{"spec":{"active":true}}'`)
}

func (e evidence) kubectl(verb, rest string) string {
	return fmt.Sprintf("kubectl %s workloads.kueue.x-k8s.io %s -n %s %s", verb, e.wl.Name, e.wl.Namespace, rest)
}
