// Package judge asks the gates about Workloads, against one ledger and one reading of each gate.
package judge

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// An Effect is what a finding means for the Workload.
type Effect string

// The effects. The last three pass a gate that is not Open.
const (
	Holds         Effect = "Holds"
	Passes        Effect = "Passes"
	NotApplicable Effect = "NotApplicable"
	ByOnUnknown   Effect = "OnUnknown"
	ByOverride    Effect = "Override"
	ByDeadline    Effect = "Deadline"
)

// A Cause is where a finding comes from. Decisions go by this, and never by a gate's own reason or words.
type Cause string

// The causes. Their values are stored in Workloads, and are labels of metrics.
const (
	// FromGate is the gate's own verdict.
	FromGate         Cause = ""
	NoAnswerYet      Cause = "NoAnswerYet"
	ReadFailed       Cause = "ReadFailed"
	ExpressionFailed Cause = "ExpressionFailed"
	// MisspeltResource is a gate that goes by a resource which no ClusterQueue covers.
	MisspeltResource Cause = "MisspeltResource"
	// GateFailed is a gate that crashed, or takes too long.
	GateFailed Cause = "GateFailed"
	// BehindAnother would fit, but StrictFIFO keeps the room for a Workload ahead of it.
	BehindAnother    Cause = "Queued"
	RampUp           Cause = "RampUp"
	OverrideClosed   Cause = "OverrideClosed"
	InvalidPolicy    Cause = "InvalidPolicy"
	InvalidAdmission Cause = "InvalidAdmission"
	// InLine would pass, but stays parked while many others wait for the same queue's quota.
	InLine Cause = "InLine"
	// Over is why a running Workload is paused, and CoolingDown holds others for a while after that.
	Over        Cause = "Over"
	CoolingDown Cause = "CoolingDown"
	// Crashed is a fault of Sluice's own.
	Crashed Cause = "Crashed"
)

// A Finding is what one gate, or the policy as a whole, makes of a Workload.
type Finding struct {
	Policy *policy.Policy
	// Gate is nil if the finding is about the whole policy.
	Gate   *policy.Gate
	Effect Effect
	Outcome
	// Until is when the reading or the override behind it runs out. For NoAnswerYet, it is when the answer is overdue.
	Until time.Time
	// Override is set if one passes the gate.
	Override *policy.Override

	claims []providers.Claim
	// keepsPlace is set if the Workload waits for the room that it claims.
	keepsPlace bool
	// afterOthers is set if some of that room is only kept for Workloads ahead of it.
	afterOthers bool
	// growth is set if a pass would have applied, had the job not grown.
	growth *growth
}

// An Outcome is a verdict with its cause.
type Outcome struct {
	Cause   Cause
	Verdict providers.Verdict
	// Variant tells apart outcomes of one cause that call for different words. It leaves out numbers that move.
	Variant string
}

func outcome(cause Cause, state providers.State, words string) *Outcome {
	return &Outcome{Cause: cause, Variant: words, Verdict: providers.Verdict{State: state, Message: providers.Textf("%s", words)}}
}

// hopeless is a fault in the Workload or the setup, which no wait mends.
func hopeless(cause Cause, fault error) Outcome {
	o := outcome(cause, providers.Unknown, fault.Error())
	o.Verdict.Own, o.Verdict.Hopeless = true, true
	return *o
}

var policyWideNames = map[Cause]string{
	RampUp: "rampUp", OverrideClosed: "override", InvalidPolicy: "policy", InvalidAdmission: "admission", InLine: "queue", Crashed: "sluice",
}

// PolicyWideNames yields the names of the findings that are about no gate.
func PolicyWideNames() iter.Seq[string] { return maps.Values(policyWideNames) }

// InLineUnder gives the findings of a Workload that stays parked though it would pass.
func InLineUnder(p *policy.Policy) Findings {
	return Findings{*holding(p, outcome(InLine, providers.Closed, "no gate holds it, but others are ahead of it for the queue's quota"))}
}

// CrashedUnder gives the findings of a Workload that Sluice could not decide on.
func CrashedUnder(policies []*policy.Policy) (findings Findings) {
	for _, p := range policies {
		findings = append(findings, *holding(p, outcome(Crashed, providers.Unknown, "it crashed while deciding on this Workload, and its log says where")))
	}
	return findings
}

// Name is the gate's or, for a finding about the whole policy, a word such as override or rampUp.
func (f *Finding) Name() string {
	if f.Gate == nil {
		return policyWideNames[f.Cause]
	}
	return f.Gate.Name
}

// Reason is one word for the finding.
func (f *Finding) Reason() string { return cmp.Or(string(f.Cause), f.Verdict.Reason) }

// Unanswered reports whether the gate has only just started.
func (f *Finding) Unanswered() bool { return f.Cause == NoAnswerYet }

// Broken reports whether the Workload cannot be judged until someone mends something.
func (f *Finding) Broken() bool {
	return f.Cause == InvalidPolicy || f.Cause == InvalidAdmission || f.Cause == Crashed
}

// InDoubt reports whether the Workload is held only for want of a verdict.
func (f *Finding) InDoubt() bool { return f.Unanswered() || f.Broken() || f.Cause == GateFailed }

// Steers reports whether the finding is a reason to keep the Workload from these flavors.
func (f *Finding) Steers() bool { return f.Policy.Steer && f.Cause != RampUp && !f.InDoubt() }

// Needs is the room that the Workload waits for, if this gate hands out any.
func (f *Finding) Needs() (needs []ledger.Claim) {
	for _, claim := range f.claims {
		if ledger.Bookable(claim) && !f.Verdict.Hopeless {
			needs = append(needs, ledger.Claim{Claim: providers.Claim{Pool: claim.Pool, Part: claim.Part, Amount: claim.Amount}, Gate: f.Gate.ID})
		}
	}
	return needs
}

// Findings are those of one Workload, with each policy's together.
type Findings []Finding

// Holding yields the findings that hold the Workload. Those of a policy in Shadow mode do not.
func (fs Findings) Holding() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for i := range fs {
			if f := &fs[i]; f.Effect == Holds && !f.Policy.Shadow && !yield(f) {
				return
			}
		}
	}
}

// HoldBy reports whether a finding of some sort holds the Workload.
func (fs Findings) HoldBy(sort func(*Finding) bool) bool {
	for f := range fs.Holding() {
		if sort(f) {
			return true
		}
	}
	return false
}

// Hold reports whether anything holds the Workload.
func (fs Findings) Hold() bool { return fs.HoldBy(func(*Finding) bool { return true }) }

// GatesHold is false of a Workload that waits only for rampUp.
func (fs Findings) GatesHold() bool {
	return fs.HoldBy(func(f *Finding) bool { return f.Cause != RampUp })
}

// Hopeless reports whether waiting cannot help the Workload.
func (fs Findings) Hopeless() bool {
	return fs.HoldBy(func(f *Finding) bool { return f.Verdict.Hopeless })
}

// Claims lists what the Workload takes if it is let through.
func (fs Findings) Claims() (claims []ledger.Claim) {
	for i := range fs {
		for _, claim := range fs[i].claims {
			if ledger.Bookable(claim) {
				claims = append(claims, ledger.Claim{Claim: claim, Gate: fs[i].Gate.ID})
			}
		}
	}
	return claims
}

// DoubtBy passes the gates that might open once some claims have ended. A Credit of those tells only a gate that sums amounts.
func (fs Findings) DoubtBy(ending []ledger.Claim) {
	notSummed := func(claim providers.Claim) bool { return claim.Detail != nil || claim.Lasts > 0 }
	for f := range fs.Holding() {
		if f.keepsPlace && slices.ContainsFunc(f.claims, notSummed) && ledger.Overlap(f.Needs(), ending) {
			f.Effect = Passes
		}
	}
}

// ClaimAny reports whether it takes anything.
func (fs Findings) ClaimAny() bool {
	for i := range fs {
		if slices.ContainsFunc(fs[i].claims, ledger.Bookable) {
			return true
		}
	}
	return false
}

// Expires is when the first reading or override that lets the Workload pass runs out. It is zero if none does.
func (fs Findings) Expires() (first time.Time) {
	for i := range fs {
		f := &fs[i]
		if relied := !f.Policy.Shadow && (f.Effect == Passes || f.Effect == ByOverride); relied && !f.Until.IsZero() && (first.IsZero() || f.Until.Before(first)) {
			first = f.Until
		}
	}
	return first
}
