package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/workload"
)

const (
	stateNoWorkload      = "NoWorkload"
	stateQueueInactive   = "QueueInactive"
	stateQueued          = "Queued"
	stateHeld            = "Held"
	stateBackingOff      = "BackingOff"
	stateParked          = "Parked"
	statePaused          = "Paused"
	statePreemptionGated = "PreemptionGated"
	stateRejected        = "Rejected"
	stateDeactivated     = "Deactivated"
	stateEvicted         = "Evicted"
	stateStarting        = "Starting"
	stateRunning         = "Running"
	stateFinished        = "Finished"
	stateUnknown         = "Unknown"

	bySluice = "Sluice"
	byKueue  = "Kueue"
	byCheck  = "AdmissionCheck"

	// rejectedReason is that of the Evicted and Requeued conditions once a check has said Rejected.
	rejectedReason = kueue.WorkloadDeactivated + "DueTo" + kueue.WorkloadEvictedByAdmissionCheck
)

// A Diagnosis is where a job stands.
type Diagnosis struct {
	State string `json:"state"`
	// HeldBy is Sluice, Kueue or, for any other check, AdmissionCheck.
	HeldBy string    `json:"heldBy,omitempty"`
	Since  time.Time `json:"since,omitzero"`
	Why    []string  `json:"why"`
	Next   string    `json:"next,omitempty"`
	// Commands would end the wait, if it will not end by itself.
	Commands []string `json:"commands,omitempty"`
	// Attempts counts the times that Sluice has sent it to back off.
	Attempts  int       `json:"attempts,omitempty"`
	RequeueAt time.Time `json:"requeueAt,omitzero"`
}

// Evidence is what could be read about one Workload.
type evidence struct {
	wl     *kueue.Workload
	facts  workload.Facts
	checks []Check
	// queueFaults are why its queues admit nothing.
	queueFaults []string
	now         time.Time
}

func newEvidence(wl *kueue.Workload, checks checkSet, now time.Time) evidence {
	facts := workload.FactsOf(wl)
	return evidence{wl: wl, facts: facts, checks: checks.entries(wl, facts), now: now}
}

func (e evidence) condition(kind string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(e.wl.Status.Conditions, kind), &metav1.Condition{})
}

func (e evidence) checksIn(state kueue.CheckState) []Check {
	return slices.DeleteFunc(slices.Clone(e.checks), func(c Check) bool { return c.State != state })
}

// decided returns the checks of Sluice that have a reason, by the Decision. An eviction may have wiped their entries.
func (e evidence) decided() []Check {
	return slices.DeleteFunc(decidedChecks(e.facts), func(c Check) bool { return c.reasons == "" })
}

func (e evidence) diagnose() (d Diagnosis) {
	switch {
	case e.facts.Stage == workload.Finished:
		finished := e.condition(kueue.WorkloadFinished)
		return Diagnosis{State: stateFinished, Since: finished.LastTransitionTime.UTC(), Why: []string{sentence(strings.TrimSuffix(finished.Reason+": "+finished.Message, ": "))}}
	case e.rejected():
		d = e.rejection()
	case !e.facts.Active:
		d = e.deactivation()
	case e.facts.Stage == workload.Running && e.condition(kueue.WorkloadEvicted).Status != metav1.ConditionTrue:
		d = e.running()
	case e.facts.OurDelay() && len(e.queueFaults) > 0:
		d = e.inInactiveQueue()
	case e.facts.Paused && (e.facts.Stopping || e.facts.OurDelay() && e.facts.Stage == workload.Queued):
		return e.paused()
	case e.facts.Stage == workload.Queued && e.facts.OurDelay() && e.facts.Wait().As == workload.Parked:
		d = e.parked()
	case e.facts.RequeueAt.After(e.now):
		d = e.backoff()
	case e.facts.Stage == workload.Queued:
		d = e.queued()
	case e.facts.Stage == workload.Reserved:
		d = e.reserved()
	default:
		evicted := e.condition(kueue.WorkloadEvicted)
		d = Diagnosis{State: stateEvicted, HeldBy: byKueue, Since: evicted.LastTransitionTime.Time, Why: []string{sentence(evicted.Message)},
			Next: "It gives its quota back once its pods have stopped, and queues again."}
	}
	if decision := e.facts.Decision; decision != nil {
		if d.Attempts = decision.Attempts; d.HeldBy == bySluice && d.State != stateRejected {
			d.Since = cmp.Or(decision.WaitsSince(), d.Since)
		}
	}
	if e.facts.Paused {
		d.Why = append(d.Why, pauseWords(e.facts.LastPause()))
	}
	d.Since, d.RequeueAt = d.Since.UTC(), d.RequeueAt.UTC()
	return d
}

func (e evidence) running() Diagnosis {
	d := Diagnosis{State: stateRunning, Since: e.facts.AdmittedAt, Why: []string{"Kueue has admitted it. Only a gate that has a `pause` makes Sluice stop a running job."}}
	for _, check := range e.checksIn(kueue.CheckStateReady) {
		if check.ours() && e.startedPastAGateOf(check.Policy) {
			d.Why = append(d.Why, "At its start: "+wordsOf(check))
		}
	}
	if e.facts.StartedAt.IsZero() {
		d.Next = "Its pods are not all ready yet; their events say why."
	}
	return d
}

func (e evidence) startedPastAGateOf(policy string) bool {
	decision := e.facts.Decision
	if decision == nil || decision.Grant == nil {
		return false
	}
	return slices.ContainsFunc(decision.Grant.Passed, func(f workload.Finding) bool { return f.Policy == policy })
}

// blame gives the words of the checks, and names Sluice if any of them is ours. Where the Decision says which gates hold
// the Workload, those come first, and stand for all our checks.
func (e evidence) blame(state string, checks []Check) Diagnosis {
	d := Diagnosis{State: state, HeldBy: byCheck}
	if holding := e.decided(); len(holding) > 0 {
		checks = slices.Concat(holding, slices.DeleteFunc(slices.Clone(checks), Check.ours))
	}
	for _, check := range checks {
		d.Why, d.Since = append(d.Why, wordsOf(check)), workload.Later(d.Since, check.Since)
		if check.ours() {
			d.HeldBy, d.Next = bySluice, cmp.Or(d.Next, sentence(check.next))
		}
	}
	return d
}

func wordsOf(check Check) string {
	switch {
	case check.Name == "":
		return sentence(check.Message)
	case check.reasons != "":
		return sentence(fmt.Sprintf("Check %s: %s", check.Name, check.reasons))
	case check.Message == "" && check.State == kueue.CheckStatePending:
		return fmt.Sprintf("Check %s has not answered yet.", check.Name)
	case check.ours():
		return sentence(fmt.Sprintf("Check %s: %s", check.Name, check.Message))
	default:
		return sentence(strings.TrimSuffix(fmt.Sprintf("Check %s is %s: %s", check.Name, check.State, check.Message), ": "))
	}
}

func (e evidence) reserved() Diagnosis {
	waiting := slices.Concat(e.checksIn(kueue.CheckStateRetry), e.checksIn(kueue.CheckStatePending))
	if len(waiting) == 0 {
		return Diagnosis{State: stateStarting, HeldBy: byKueue, Since: e.facts.ReservedAt, Why: []string{"It has quota, and no check holds it."}, Next: "Kueue is about to admit it."}
	}
	d := e.blame(stateHeld, waiting)
	d.Since = workload.Later(d.Since, e.facts.ReservedAt)
	if d.Next == "" {
		d.Next = "It has quota, and starts once every check is Ready."
		if slices.ContainsFunc(waiting, func(c Check) bool { return c.Message == "" }) {
			d.Next += " If a check stays silent, its controller may not be running."
		}
	}
	return d
}

func (e evidence) backoff() Diagnosis {
	evicted, retrying := e.condition(kueue.WorkloadEvicted), e.checksIn(kueue.CheckStateRetry)
	d := Diagnosis{State: stateBackingOff, HeldBy: byKueue, Since: evicted.LastTransitionTime.Time, Why: []string{sentence(cmp.Or(evicted.Message, "Kueue has put off its next attempt"))}}
	switch {
	case len(retrying) > 0:
		d = e.blame(stateBackingOff, retrying)
	case e.facts.OurDelay():
		d = e.blame(stateBackingOff, e.reasonsForBackoff())
	case evicted.Reason == kueue.WorkloadEvictedByAdmissionCheck:
		d.HeldBy = byCheck
		if e.facts.Attempts() > 0 {
			d.Why = []string{"Another check asked for a delay too, which Sluice cannot cut short."}
		}
	}
	d.RequeueAt = e.facts.RequeueAt
	quota := "It has given its quota back"
	if e.facts.Stage == workload.Reserved {
		quota = "It keeps its quota for now"
	}
	if e.facts.OurDelay() && len(e.facts.Wait().Holds) > 0 {
		// The delay is cut short or renewed as the gates say, so its end tells nothing.
		d.Next = quota + ", and queues again as soon as the gates would allow it."
		return d
	}
	d.Next = fmt.Sprintf("%s, and queues again in %s (at %s)", quota, age(d.RequeueAt.Sub(e.now)), d.RequeueAt.UTC().Format(time.RFC3339))
	if e.facts.OurDelay() {
		d.Next += ", or as soon as the gates would allow it"
	}
	d.Next += "."
	return d
}

func (e evidence) parked() Diagnosis {
	d := e.blame(stateParked, e.checksIn(kueue.CheckStateRetry))
	d.HeldBy, d.RequeueAt = bySluice, e.facts.RequeueAt
	d.Next = "It takes no quota and keeps its place in the queue. Sluice wakes it as soon as the gates would allow it."
	return d
}

func (e evidence) reasonsForBackoff() []Check {
	if ours := slices.DeleteFunc(slices.Clone(e.checks), func(c Check) bool { return !c.ours() || c.Message == "" }); len(ours) > 0 {
		return ours
	}
	return []Check{{Controller: v1alpha1.ControllerName, Message: "A gate held it for longer than it may keep its quota"}}
}

func (e evidence) queued() Diagnosis {
	quota := e.condition(kueue.WorkloadQuotaReserved)
	d := Diagnosis{State: stateQueued, HeldBy: byKueue, Since: workload.Later(quota.LastTransitionTime.Time, e.wl.CreationTimestamp.Time)}
	if stranded := slices.Concat(e.checksIn(kueue.CheckStateRetry), e.checksIn(kueue.CheckStateRejected)); len(stranded) > 0 && e.condition(kueue.WorkloadEvicted).Status != metav1.ConditionTrue {
		d = e.blame(stateHeld, stranded)
		d.Next = "Kueue gives it no quota until that check is Pending again."
		return d
	}
	if len(e.queueFaults) > 0 || quota.Reason == kueue.WorkloadInadmissible && strings.Contains(quota.Message, "Queue ") {
		return e.inInactiveQueue()
	}
	if e.facts.AsksToPreempt {
		return e.atThePreemptionGate()
	}
	if e.facts.Wait().OnlyQueued {
		return e.blame(stateQueued, nil)
	}
	d.Why = []string{"It has no quota yet: " + sentence(cmp.Or(quota.Message, "Kueue has not come to it, as when others are ahead of it in the queue"))}
	d.Next = "It waits until Kueue reserves quota for it. Admission checks are asked only after that."
	return d
}

func (e evidence) inInactiveQueue() Diagnosis {
	quota := e.condition(kueue.WorkloadQuotaReserved)
	d := Diagnosis{
		State: stateQueueInactive, HeldBy: byKueue, Since: workload.Later(quota.LastTransitionTime.Time, e.wl.CreationTimestamp.Time),
		Why: e.queueFaults, Next: "Nothing in this queue gets quota until that is mended. It then goes on by itself.",
	}
	if len(d.Why) == 0 {
		d.Why = []string{sentence(quota.Message)}
	}
	return d
}

func (e evidence) atThePreemptionGate() Diagnosis {
	return Diagnosis{
		State: statePreemptionGated, HeldBy: bySluice, Since: e.condition(kueue.WorkloadBlockedOnPreemptionGates).LastTransitionTime.Time,
		Why:  []string{"It must preempt others to get quota, and waits at Sluice's preemption gate."},
		Next: "Sluice lets it preempt within seconds, or parks it if a gate would hold it. If Sluice is down, `sluice bypass` lets it go.",
	}
}

func sentence(words string) string {
	if words = strings.TrimSpace(words); words == "" || strings.HasSuffix(words, ".") {
		return words
	}
	return words + "."
}
