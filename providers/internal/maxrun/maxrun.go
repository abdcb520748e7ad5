// Package maxrun is what gates that go by a job's run time have in common.
package maxrun

import (
	"fmt"
	"time"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

const advice = "give it the label kueue.x-k8s.io/max-exec-time-seconds, with the most seconds that it may run"

// Missing is the verdict on a job that sets no run time, where the gate assumes none.
func Missing() providers.Verdict {
	message := providers.Textf("the job has no run time; " + advice)
	return providers.Verdict{State: providers.Closed, Reason: "NoRunTime", Own: true, Hopeless: true, Message: message}
}

// Assumed adds to a message that rests on a run time which the job did not set.
func Assumed(message fmt.Stringer, run time.Duration) fmt.Stringer { return &assumed{message, run} }

type assumed struct {
	message fmt.Stringer
	run     time.Duration
}

func (a *assumed) String() string {
	return fmt.Sprintf("%s; the job has no run time, so %s is assumed: %s", a.message, text.Duration(a.run), advice)
}
