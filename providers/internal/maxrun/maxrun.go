// Package maxrun is what gates that go by a job's run time have in common.
package maxrun

import "sluice.dev/sluice/providers"

// Missing is the verdict on a job that sets no run time, where the gate assumes none.
func Missing() providers.Verdict {
	return providers.Verdict{State: providers.Closed, Reason: "NoRunTime", Own: true, Hopeless: true, Message: providers.Textf(
		"the job has no run time; give it the label kueue.x-k8s.io/max-exec-time-seconds, with the most seconds that it may run")}
}
