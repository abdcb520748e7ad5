package engine

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// A Kind is a sort of write. Writes are made in this order.
type Kind int

// The kinds.
const (
	nothing Kind = iota
	// TakeBack turns a Ready that Kueue has not used yet into Pending.
	TakeBack
	// Reset turns a verdict left over from an earlier reservation into Pending.
	Reset
	Grant
	Reject
	// Release finishes the eviction that a Retry began, so that the quota goes back now.
	Release
	// Wake ends a delay early.
	Wake
	// Renew makes a delay longer.
	Renew
	// Steer changes which flavors a queued Workload can be given.
	Steer
	// Park keeps a queued Workload from taking quota. It goes before Retry, or that quota would go to the next held one.
	Park
	// Retry is paced, so it cannot starve Hold, as a flood of new reasons would starve it.
	Retry
	// Hold says why a Workload waits.
	Hold
	// Reword is Hold for a Workload that has a reason. A whole backlog can be due that at once.
	Reword
	kinds
)

// An Action is one change to one version of a Workload. It must fail if the Workload has changed since.
type Action struct {
	Kind     Kind
	Workload *workload.Digest
	// Annotation, if set, is written first.
	Annotation string
	// Checks and PreemptionGates replace those lists, unless they are empty.
	Checks          []kueue.AdmissionCheckState
	PreemptionGates []kueue.PreemptionGateState
	ClearRequeueAt  bool
	// Affinities replace those of the pod sets. They are all that a Steer writes.
	Affinities []*corev1.Affinity
	// Answers tell of the change, once it is made.
	Answers []Answer

	decision workload.Decision
	// conditions are all but the Decision.
	conditions []metav1.Condition
	tracked    *tracked
	// expires, if set, is when the readings behind it run out.
	expires time.Time
	// ration is what it is charged to, and policy the one that asks for a Retry.
	ration ration
	policy string
}

// Conditions replaces that list.
func (a *Action) Conditions() []metav1.Condition {
	return append(slices.Clone(a.conditions), a.decision.Condition())
}

// Passed lists the gates that a Grant passes though they are not open.
func (a *Action) Passed() []workload.Finding {
	if a.Kind != Grant {
		return nil
	}
	return a.decision.Grant.Passed
}

// An Answer is what one policy made of a Workload.
type Answer struct {
	Policy string
	State  kueue.CheckState
	// Reason is one of a few fixed words.
	Reason, Message string
	// WouldHold names the gates that would have held a Workload that Shadow mode lets through.
	WouldHold []string
	// Waived is how gates that were not Open were passed.
	Waived []judge.Effect
	// ByHand is set if a pass for this one job was among those.
	ByHand bool
	// Waited is how long the Workload had been held, if this ends the wait.
	Waited time.Duration
}
