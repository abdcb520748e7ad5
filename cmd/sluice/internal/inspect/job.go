package inspect

import (
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"sluice.dev/sluice/internal/workload"
)

// diagnoseJob is for a Job whose Workload does not exist or, if hidden, may not be read.
func diagnoseJob(job *batchv1.Job, hidden bool) Diagnosis {
	for _, condition := range job.Status.Conditions {
		if (condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed) && condition.Status == "True" {
			return Diagnosis{State: stateFinished, Since: condition.LastTransitionTime.UTC(), Why: []string{sentence(strings.TrimSuffix(string(condition.Type)+": "+condition.Message, ": "))}}
		}
	}
	d := Diagnosis{State: stateNoWorkload, Since: job.CreationTimestamp.UTC()}
	switch {
	case job.Spec.Suspend == nil || !*job.Spec.Suspend:
		return Diagnosis{State: stateRunning, Why: []string{"The Job is not suspended, so neither Kueue nor Sluice holds it."}}
	case hidden:
		d.State, d.Why = stateUnknown, []string{"The Job is suspended. The reason is on its Workload, which you may not read; Kueue repeats some of it in the Job's events."}
		d.Next = "Ask for the right to list workloads.kueue.x-k8s.io in this namespace."
	case job.Labels[workload.QueueLabel] == "":
		d.Why = []string{"The Job is suspended and has no label " + workload.QueueLabel + ", so Kueue has made no Workload for it and Sluice has not seen it."}
		d.Next = "Give it that label, with the name of a LocalQueue."
	default:
		d.HeldBy, d.Why = byKueue, []string{"Kueue has made no Workload for the Job, so Sluice has not seen it."}
		d.Next = "That takes Kueue a moment. If it lasts, Kueue is not running, or does not manage batch Jobs in this namespace."
	}
	return d
}
