package patch

import (
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
)

// StatePaused is the state of an Answer that stops a running Workload. Its check says Retry.
const StatePaused kueue.CheckState = "Paused"

// pause has the record, the eviction and the delay in one write, so that no crash leaves half of it.
func (d *draft) pause() {
	decision := &d.patch.Decision
	d.noteHolds(workload.Paused)
	by := decision.Holds[0]
	decision.Pause = &workload.Pause{
		At: d.Now.UTC(), Policy: by.Policy, Gate: by.Gate, Text: by.Text, Frees: d.Chosen.Frees, CoolDowns: d.Chosen.CoolDowns,
	}
	// The grant counts for as long as the pods run.
	decision.Grant, decision.HeldSince = d.Grant, d.second()
	decision.RequeueAt = d.Spread(d.second().Add(d.step(1)))
	// Kueue repeats these words in an event on the job.
	d.evict(text.Line("Paused by Sluice, for gate "+by.Gate+": "+by.Text, text.MaxMessage))
	countRetry(d.delay(StatePaused))
}

// resume keeps the record for its cool-downs. The wait ends here, so that no later deadline counts it.
func (d *draft) resume() {
	decision := &d.patch.Decision
	if decision.Pause == nil || decision.Pause.Resumed {
		return
	}
	record := *decision.Pause
	record.Resumed, record.Frees = true, nil
	decision.Pause, decision.HeldSince = &record, time.Time{}
}
