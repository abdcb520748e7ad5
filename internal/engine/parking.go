package engine

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

// StateParked is the state of an Answer that parks a Workload. Its check says Retry, but nothing is evicted.
const StateParked kueue.CheckState = "Parked"

// park begins or renews a delay. Kueue works out requeueAt from the Retry, and so ends the delay even if Sluice is gone.
func (d *draft) park(by *check) {
	s, now := &d.situation, d.pass.now.Truncate(time.Second)
	d.holding(s.reasonWithoutQuota())
	from := now
	if d.Kind == Renew {
		from = workload.Later(now, s.requeueAt)
		d.decision.Renewals++
	}
	d.decision.RequeueAt = d.pass.slotFrom(from.Add(stepOf(by.policy, max(1, d.decision.Attempts)+d.decision.Renewals)))
	for i, c := range s.checks {
		if c.policy.Shadow && c.state != kueue.CheckStateRetry {
			continue
		}
		words := d.waitingWords(i, delayWords(&d.decision))
		if c.name != by.name {
			d.set(&c, kueue.CheckStatePending, words)
			continue
		}
		if c.index < 0 {
			c.index, d.Checks = len(d.Checks), append(d.Checks, kueue.AdmissionCheckState{Name: c.name})
		}
		if words = d.set(&c, kueue.CheckStateRetry, words); d.Kind == Park {
			d.Answers = append(d.Answers, Answer{Policy: c.policy.Name, State: StateParked, Reason: firstReason(c.policy, d.findings), Message: words})
		}
		entry := &d.Checks[c.index]
		entry.LastTransitionTime, entry.RequeueAfterSeconds = metav1.NewTime(now), new(int32(d.decision.RequeueAt.Sub(now)/time.Second))
	}
	d.decision.Key = d.key(d.decision.Reason, d.Checks)
	d.dequeue()
}

func (d *draft) dequeue() {
	d.conditions = workload.Dequeued(d.conditions, d.Workload.Generation, d.pass.now)
}

func (d *draft) wake() {
	d.ClearRequeueAt, d.decision.RequeueAt = true, time.Time{}
	words := backoffOver
	if !d.situation.retried {
		words = parkOver
	}
	for _, c := range d.situation.checks {
		if c.state != kueue.CheckStateReady {
			d.set(&c, kueue.CheckStatePending, words)
		}
	}
	for _, p := range d.situation.policies {
		d.Answers = append(d.Answers, Answer{Policy: p.Name, State: kueue.CheckStatePending, Reason: "Woken", Message: words})
	}
	if d.situation.stage == parked {
		d.dequeue()
	}
}

func (d *draft) steer() {
	d.Affinities = d.Workload.Affinities(d.avoids)
	for _, p := range d.situation.policies {
		if p.Steer && !p.Shadow && len(d.avoids) > 0 {
			d.Answers = append(d.Answers, Answer{Policy: p.Name, State: kueue.CheckStatePending, Reason: ReasonSteered, Message: workload.SteeringWords(d.avoids)})
		}
	}
}
