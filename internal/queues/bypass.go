package queues

import (
	"encoding/json"
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/workload"
)

// bypassedChecks reads the record that `sluice bypass` leaves on a ClusterQueue. A malformed one names no checks.
func bypassedChecks(queue *kueue.ClusterQueue) []kueue.AdmissionCheckStrategyRule {
	var record struct {
		Checks []kueue.AdmissionCheckStrategyRule `json:"checks"`
		Undone *struct{}                          `json:"undone"`
	}
	err := json.Unmarshal([]byte(queue.Annotations[v1alpha1.BypassAnnotation]), &record)
	if err != nil || record.Undone != nil {
		return nil
	}
	return record.Checks
}

// Bypassed reports whether a check that a bypass took out is still out. Git may have put them all back.
func (q *Queue) Bypassed() bool {
	return slices.ContainsFunc(q.bypassed, func(out kueue.AdmissionCheckStrategyRule) bool {
		return !slices.ContainsFunc(q.Checks, func(in kueue.AdmissionCheckStrategyRule) bool { return in.Name == out.Name })
	})
}

// BypassedFor names the checks that the queue would ask about an assignment, but for a bypass.
func (q *Queue) BypassedFor(a *workload.Assignment) []kueue.AdmissionCheckReference {
	return (&Queue{Checks: q.bypassed}).ChecksFor(a)
}

// Lists reports whether any queue lists a check, or would but for a bypass.
func (q Set) Lists(check kueue.AdmissionCheckReference) bool {
	named := func(rule kueue.AdmissionCheckStrategyRule) bool { return rule.Name == check }
	for _, queue := range q.ByName {
		if slices.ContainsFunc(queue.Checks, named) || slices.ContainsFunc(queue.bypassed, named) {
			return true
		}
	}
	return false
}
