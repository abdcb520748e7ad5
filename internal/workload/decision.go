package workload

import (
	"encoding/json"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/ledger"
)

const (
	decisionVersion = 1
	// maxDecisionBytes is half of what Kubernetes allows a condition's message.
	maxDecisionBytes = 16 << 10
)

// A Reason is the Decision condition's reason.
type Reason string

// The reasons.
const (
	// Held keeps its quota, and waits for a gate.
	Held Reason = "Held"
	// BackingOff was sent to Retry.
	BackingOff Reason = "BackingOff"
	// Parked is kept from taking quota, and has not been sent to Retry.
	Parked Reason = "Parked"
	// Paused was stopped while it ran, and is kept from taking quota.
	Paused Reason = "Paused"
	// QueuedBehind waits for quota as any other, and a gate would hold it if it had that.
	QueuedBehind Reason = "Queued"
	// AwaitingQuota has no verdict, and is judged afresh at its next reservation.
	AwaitingQuota Reason = "AwaitingQuota"
	Granted       Reason = "Granted"
	Rejected      Reason = "Rejected"
)

// A Decision is the last thing that Sluice made of a Workload. It is kept in a condition, which job owners cannot edit
// and Kueue leaves alone. It is stored on users' objects: fields can be added, but none changed or dropped.
type Decision struct {
	// Reason and At are the condition's own reason and time.
	Reason Reason    `json:"-"`
	At     time.Time `json:"-"`
	// FromAnnotation is set if the Workload has no such condition, and this is what its backoff annotation says.
	FromAnnotation bool `json:"-"`

	Version int            `json:"version"`
	Checks  []DecidedCheck `json:"checks"`
	// ReservedAt and Admission are of the reservation that it is about.
	ReservedAt time.Time   `json:"reservedAt,omitzero"`
	Admission  *Assignment `json:"admission,omitempty"`
	// Shape is the Workload's at that admission.
	Shape uint32 `json:"shape,omitempty"`

	// HeldSince is when the Workload was first held, and Attempts counts the Retries since. A start ends both.
	HeldSince time.Time `json:"heldSince,omitzero"`
	Attempts  int       `json:"attempts,omitempty"`
	// QueuedSince is when a gate came to hold it in the queue, before it had quota. No deadline counts from it.
	QueuedSince time.Time `json:"queuedSince,omitzero"`
	// Renewals counts the times that a delay was made longer.
	Renewals int `json:"renewals,omitempty"`
	// RequeueAt is the end of our delay. It is left out if another check's delay runs too.
	RequeueAt time.Time `json:"requeueAt,omitzero"`
	// ReadyTakenBack is set if this reservation had our Ready once.
	ReadyTakenBack bool `json:"readyTakenBack,omitempty"`

	// Priority is the one by which pools serve a held Workload, for readers who cannot look up its class.
	Priority *int32 `json:"priority,omitempty"`

	// Holds are in the order of the checks, after any that no wait mends. The first is the reason to show where there
	// is room for one. Those of a Workload that awaits quota are why it is steered.
	Holds []Finding `json:"holds,omitempty"`
	Start *Start    `json:"start,omitempty"`
	// Balances are what its tenant had left of each budget.
	Balances []Balance `json:"balances,omitempty"`
	// Key is a checksum of the causes behind the words. They are written again only when it changes.
	Key   uint32 `json:"key,omitempty"`
	Grant *Grant `json:"grant,omitempty"`
	Pause *Pause `json:"pause,omitempty"`
	// Cut is set if lists were shortened to keep within the size limit.
	Cut bool `json:"cut,omitempty"`
}

// A DecidedCheck is one of Sluice's checks on the Workload.
type DecidedCheck struct {
	Name   kueue.AdmissionCheckReference `json:"name"`
	Policy string                        `json:"policy"`
	// Next is what happens next, for people.
	Next string `json:"next,omitempty"`
}

// A Finding is a gate that is not open to the Workload.
type Finding struct {
	Policy string             `json:"policy"`
	Gate   string             `json:"gate"`
	State  v1alpha1.GateState `json:"state"`
	Reason string             `json:"reason"`
	// Text is for people.
	Text    string    `json:"text"`
	OpensAt time.Time `json:"opensAt,omitzero"`
	// PassedBy is OnUnknown, Override, Deadline or Shadow, in a grant.
	PassedBy string `json:"passedBy,omitempty"`
	// Override names the GateOverride that passed it, and By who made that.
	Override string `json:"override,omitempty"`
	By       string `json:"by,omitempty"`
	// Needs is the room that a held Workload waits for.
	Needs []ledger.Claim `json:"needs,omitempty"`
}

// A Start is what was known of when a held Workload starts, at the time of the Decision.
type Start struct {
	// NotBefore is from all gates together, on whichever flavor opens first.
	NotBefore time.Time `json:"notBefore,omitzero"`
	// RoomFreeBy is when the jobs that had the room it waits for must all have ended.
	RoomFreeBy time.Time `json:"roomFreeBy,omitzero"`
	// Smaller are sizes at which it would have passed, for people.
	Smaller []string `json:"smaller,omitempty"`
}

// A Balance is for people.
type Balance struct {
	Policy string `json:"policy"`
	Gate   string `json:"gate"`
	Text   string `json:"text"`
}

// A Grant is what was handed out with a Ready.
type Grant struct {
	// Job is the UID that the Workload's owner had.
	Job    types.UID      `json:"job,omitempty"`
	Claims []ledger.Claim `json:"claims,omitempty"`
	// Passed is empty if every gate was open.
	Passed []Finding `json:"passed,omitempty"`
}

// Condition gives the Decision as it is stored.
func (d Decision) Condition() metav1.Condition {
	d.Version = decisionVersion
	d.ReservedAt, d.HeldSince, d.RequeueAt = d.ReservedAt.UTC(), d.HeldSince.UTC(), d.RequeueAt.UTC()
	// Only bookable claims are recorded, so nothing in it can fail to encode.
	encoded, _ := json.Marshal(d)
	for len(encoded) > maxDecisionBytes {
		d.shorten()
		encoded, _ = json.Marshal(d)
	}
	status := metav1.ConditionFalse
	if d.Reason == Granted {
		status = metav1.ConditionTrue
	}
	return metav1.Condition{Type: v1alpha1.DecisionCondition, Status: status, Reason: string(d.Reason), Message: string(encoded), LastTransitionTime: metav1.NewTime(d.At)}
}

// shorten gives up words before claims. Of those the longest go first, as a job's owner may have typed them.
func (d *Decision) shorten() {
	d.Cut = true
	var grant Grant
	if d.Grant != nil {
		grant = *d.Grant
		d.Grant = &grant
	}
	switch {
	case len(d.Balances) > 0 || d.Start != nil:
		d.Balances, d.Start = nil, nil
	case len(d.Holds) > 0:
		d.Holds = d.Holds[:len(d.Holds)*3/4]
	case len(grant.Passed) > 0:
		grant.Passed = grant.Passed[:len(grant.Passed)*3/4]
	case len(grant.Claims) > 0:
		length := func(c ledger.Claim) int { return len(c.Pool) + len(c.Part) + len(c.Note) }
		grant.Claims = slices.SortedStableFunc(slices.Values(grant.Claims), func(a, b ledger.Claim) int { return length(a) - length(b) })
		grant.Claims = grant.Claims[:len(grant.Claims)*9/10]
	case d.Pause != nil && len(d.Pause.Frees)+len(d.Pause.CoolDowns) > 0:
		pause := *d.Pause
		pause.Frees, pause.CoolDowns = pause.Frees[:len(pause.Frees)*9/10], pause.CoolDowns[:len(pause.CoolDowns)*9/10]
		d.Pause = &pause
	default:
		d.Admission, d.Grant, d.Checks = nil, nil, d.Checks[:len(d.Checks)/2]
	}
}

// decisionOf prefers the condition. It is nil if there is neither that nor the annotation.
func decisionOf(wl *kueue.Workload) *Decision {
	condition := meta.FindStatusCondition(wl.Status.Conditions, v1alpha1.DecisionCondition)
	var d Decision
	if condition == nil || json.Unmarshal([]byte(condition.Message), &d) != nil || d.Version != decisionVersion {
		return decisionInAnnotation(wl)
	}
	d.Reason, d.At = interned(Reason(condition.Reason)), condition.LastTransitionTime.Time
	d.Checks, d.Admission, d.Holds = shared(d.Checks), shared(d.Admission), shared(d.Holds)
	if d.Balances != nil {
		d.Balances = shared(d.Balances)
	}
	if d.Start != nil {
		d.Start = shared(d.Start)
	}
	return &d
}
