package patch

import (
	"fmt"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
)

const (
	// leastPerReason is the fewest bytes in which a reason is still of use.
	leastPerReason = 100
	// maxReason bounds a plugin's one word.
	maxReason       = 64
	reservationLost = "The quota reservation was lost. The gates are asked again at the next one"
	quotaGivenBack  = "Sluice gave the quota back while the Workload backs off"
	backoffOver     = "The backoff is over. The gates are asked again once the Workload has quota"
	parkOver        = "It is no longer parked. The gates are asked again once the Workload has quota"
	// ReasonSteered is the reason of an Answer that tells of steering.
	ReasonSteered = "Steered"
	// ReasonShadowHold is the reason of a Ready that Enforce would not have given.
	ReasonShadowHold = "ShadowHold"
)

// recordOf gives a finding as the Decision keeps it.
func recordOf(f *judge.Finding) workload.Finding {
	record := workload.Finding{
		Policy: f.Policy.Name, Gate: f.Name(), State: v1alpha1.GateState(f.Verdict.State.String()),
		Reason: text.Line(f.Reason(), maxReason), Text: text.ForOwner(f.Words(), text.MaxMessage),
	}
	if f.Override != nil {
		record.Override, record.By = f.Override.Name, f.Override.By
	}
	switch {
	case f.Effect != judge.Holds:
		record.PassedBy = string(f.Effect)
	case f.Policy.Shadow:
		record.PassedBy = string(v1alpha1.ModeShadow)
	case f.Cause == judge.OverrideClosed:
		record.OpensAt = f.Until.UTC()
	default:
		record.OpensAt, record.Needs = f.Verdict.OpensAt.UTC(), f.Needs()
	}
	return record
}

// listed joins the findings that keep picks, sharing out the room so that a long one cannot crowd out the rest.
func listed(findings judge.Findings, room int, keep func(*judge.Finding) bool) string {
	var parts []string
	for i := range findings {
		if f := &findings[i]; keep(f) {
			parts = append(parts, text.ForOwner(f.Name()+": "+f.Words(), room))
		}
	}
	if all := strings.Join(parts, "; "); len(all) <= room {
		return all
	}
	more := ""
	if most := room/leastPerReason - 1; len(parts) > most {
		parts, more = parts[:most], fmt.Sprintf("; and %d more gates", len(parts)-most)
	}
	for i := range parts {
		parts[i] = text.Line(parts[i], (room-len(more))/len(parts)-len("; "))
	}
	return strings.Join(parts, "; ") + more
}

func holdsUnder(p *policy.Policy) func(*judge.Finding) bool {
	return func(f *judge.Finding) bool { return f.Policy == p && f.Effect == judge.Holds }
}

func hopelessFirst(findings judge.Findings) judge.Findings {
	var hopeless, others judge.Findings
	for _, f := range findings {
		if f.Verdict.Hopeless {
			hopeless = append(hopeless, f)
		} else {
			others = append(others, f)
		}
	}
	return append(hopeless, others...)
}

// holdingWords gives every reason that the policy has, and then next.
func holdingWords(p *policy.Policy, findings judge.Findings, next string) string {
	return listed(hopelessFirst(findings), text.MaxMessage-len(next)-len(". "), holdsUnder(p)) + ". " + next
}

func steeringWords(avoids []workload.Exclusion, by judge.Findings) string {
	words := workload.SteeringWords(avoids)
	for f := range by.Holding() {
		return text.ForOwner(f.Name()+": "+f.Words()+". "+words, text.MaxMessage)
	}
	return words
}

func (d *draft) delayWords() string {
	decision := &d.patch.Decision
	// The end of the delay would mislead where a gate has a time of its own, or none will do.
	outlasts := d.Findings.Hopeless() || d.Findings.HoldBy(func(f *judge.Finding) bool { return !f.Verdict.OpensAt.IsZero() || f.Cause == judge.OverrideClosed })
	switch {
	case decision.Reason == workload.Paused:
		return "Paused until this clears: it keeps its place, and then starts again"
	case decision.Attempts == 0:
		return "Parked until this clears: it keeps its place, and takes no quota"
	case decision.Renewals > 0 || outlasts:
		return fmt.Sprintf("Backing off (attempt %d) until this clears", decision.Attempts)
	default:
		return fmt.Sprintf("Backing off (attempt %d) until %s, or until this clears", decision.Attempts, decision.RequeueAt.UTC().Format(time.RFC3339))
	}
}

func rejectionWords(p *policy.Policy) string {
	return "Rejected, as it has waited past the deadline of " + text.Duration(p.Deadline)
}

// nextWords says what happens next to a Workload that a policy holds.
func (d *draft) nextWords(p *policy.Policy) string {
	if d.Stage == decide.Parked {
		return d.delayWords()
	}
	next, or := "It starts when this clears", "or"
	if d.Findings.Hopeless() {
		next, or = "It waits until the Job or the setup is changed", "and"
	}
	if limit := d.HoldLimit(p, d.Kind == decide.TakeBack); limit == 0 {
		next += ", and backs off meanwhile"
	} else if limit != policy.Forever {
		next += ", " + or + " backs off after " + text.Duration(limit)
	}
	waivable := func(f *judge.Finding) bool { return f.Policy == p && p.DeadlinePasses(f.Gate) }
	switch {
	case d.Workload.Paused:
	case p.DeadlineAction == v1alpha1.DeadlineAdmit && d.Findings.HoldBy(waivable):
		next += "; the deadline passes " + p.DeadlineGates() + " after " + text.Duration(p.Deadline)
	case p.DeadlineAction == v1alpha1.DeadlineReject && d.MayBeRejected():
		next += "; a closed gate rejects it after " + text.Duration(p.Deadline)
	}
	return next
}

func readyWords(p *policy.Policy, findings judge.Findings) (reason, message string) {
	const room = text.MaxMessage - 64
	if holding := listed(findings, room, holdsUnder(p)); holding != "" {
		return ReasonShadowHold, "Admitted in Shadow mode; Enforce would have held it for " + holding
	}
	waived := func(f *judge.Finding) bool {
		return f.Policy == p && f.Effect != judge.Passes && f.Effect != judge.NotApplicable
	}
	for i := range findings {
		if waived(&findings[i]) {
			return string(findings[i].Effect), listed(findings, room, waived)
		}
	}
	return reasonOpen, "Every gate that applies is open"
}

// firstReason is a word of a small, fixed set, since a plugin's own reasons could be anything.
func firstReason(p *policy.Policy, findings judge.Findings) string {
	for f := range hopelessFirst(findings).Holding() {
		switch {
		case f.Policy != p:
		case f.Gate == nil || f.Cause == judge.Over || f.Reason() == string(judge.ExpressionFailed):
			return f.Reason()
		default:
			return "Gate" + f.Verdict.State.String()
		}
	}
	return ""
}
