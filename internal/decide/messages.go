package decide

import (
	"fmt"
	"slices"
	"strings"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

const (
	// leastPerReason is the fewest bytes in which a reason is still of use.
	leastPerReason   = 100
	passedByDeadline = "passed by the deadline"
	// These messages give no reason. The last begins those of Kueue's evictions.
	reservationLost = "The quota reservation was lost. The gates are asked again at the next one"
	backoffOver     = "The backoff is over. The gates are asked again once the Workload has quota"
	resetByEviction = "Reset to Pending after eviction"
	// ReasonShadowHold is the reason of a Ready that Enforce would not have given.
	ReasonShadowHold = "ShadowHold"
)

// Words is the finding as a Workload's owner reads it.
func (f *Finding) Words() string {
	switch {
	case f.Effect == NotApplicable:
		return "does not apply"
	case f.Effect == ByOnUnknown:
		return "passed by onUnknown: Admit, as " + f.Verdict.Message.String()
	case f.Effect == ByOverride:
		return "passed by an operator's override" + overrideTerms(f.Policy.Override)
	case f.Effect == ByDeadline:
		return passedByDeadline + " of " + text.Duration(f.Policy.Deadline)
	case f.Verdict.State == providers.Unknown && f.gate != nil:
		return "unknown, as " + f.Verdict.Message.String()
	default:
		return f.Verdict.Message.String()
	}
}

// listed joins the findings that keep picks, sharing out the room so that a long one cannot crowd out the rest.
func listed(findings []Finding, room int, keep func(*Finding) bool) string {
	var parts []string
	for i := range findings {
		if f := &findings[i]; keep(f) {
			parts = append(parts, text.ForOwner(f.Name+": "+f.Words(), room))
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

// holdingWords gives every reason that the policy has, or else points to the policy that has one, and then next.
func holdingWords(pol *policy.Policy, findings []Finding, next string) string {
	reasons := listed(findings, text.MaxMessage-len(next)-len(". "), func(f *Finding) bool { return f.Policy == pol && f.Effect == Holds })
	if at := slices.IndexFunc(findings, func(f Finding) bool { return f.enforced() }); reasons == "" && at >= 0 {
		reasons = "these gates are open, but policy " + findings[at].Policy.Name + " holds the Workload"
	}
	return reasons + ". " + next
}

func backoffWords(record *workload.Record) string {
	return fmt.Sprintf("Backing off (attempt %d) until %s, or until this clears", record.Attempts, record.RequeueAt.UTC().Format(time.RFC3339))
}

func (p *pass) pendingMessage(t *tracked, e entry, findings []Finding) string {
	if t.onRecord() {
		return holdingWords(e.policy, findings, backoffWords(t.object.Record))
	}
	next, or := "It starts when this clears", "or"
	if slices.ContainsFunc(findings, func(f Finding) bool { return f.enforced() && f.Verdict.Hopeless }) {
		next, or = "It waits until the Job or the setup is changed", "and"
	}
	if limit, _ := p.holdLimit(t, e, findings); limit == 0 {
		next += ", and backs off meanwhile"
	} else if limit != policy.Forever {
		next += ", " + or + " backs off after " + text.Duration(limit)
	}
	switch after := text.Duration(e.policy.Deadline); e.policy.DeadlineAction {
	case v1alpha1.DeadlineAdmit:
		if slices.ContainsFunc(findings, func(f Finding) bool {
			return f.Policy == e.policy && f.Effect == Holds && f.gate != nil && f.gate.Waivable
		}) {
			next += "; the deadline passes threshold and http gates after " + after
		}
	case v1alpha1.DeadlineReject:
		next += "; a closed gate rejects it after " + after
	}
	return holdingWords(e.policy, findings, next)
}

func readyWords(pol *policy.Policy, findings []Finding) (reason, message string) {
	const room = text.MaxMessage - 64
	if holding := listed(findings, room, func(f *Finding) bool { return f.Policy == pol && f.Effect == Holds }); holding != "" {
		return ReasonShadowHold, "Admitted in Shadow mode; Enforce would have held it for " + holding
	}
	waived := func(f *Finding) bool { return f.Policy == pol && f.Effect != Passes && f.Effect != NotApplicable }
	for i := range findings {
		if waived(&findings[i]) {
			return string(findings[i].Effect), listed(findings, room, waived)
		}
	}
	return "Open", "Every gate that applies is open"
}

// firstReason is a word of a small, fixed set, since a plugin's own reasons could be anything.
func firstReason(pol *policy.Policy, findings []Finding) string {
	for i := range findings {
		switch f := &findings[i]; {
		case f.Policy != pol || f.Effect != Holds:
		case f.gate == nil || f.Verdict.Reason == reasonExpression:
			return f.Verdict.Reason
		default:
			return "Gate" + f.Verdict.State.String()
		}
	}
	return "OtherPolicy"
}

// A reasonKey is what, of a message, must change for it to be rewritten.
type reasonKey struct {
	gate          *policy.Gate
	reason, cause string
	limit         time.Duration
}

// said is the messages that a Workload was last given, and their reasons.
type said struct {
	keys     []reasonKey
	messages []string
	// outdated is set if the messages are from before a restart, and all that is known is that keys are not their reasons.
	outdated bool
}

func saidBy(keys []reasonKey, t *tracked, entries []kueue.AdmissionCheckState) said {
	s := said{keys: slices.Clone(keys)}
	for _, e := range t.ours {
		s.messages = append(s.messages, entries[e.index].Message)
	}
	return s
}

func (p *pass) reasonKeys(keys []reasonKey, t *tracked, findings []Finding) []reasonKey {
	for i := range findings {
		if f := &findings[i]; f.enforced() {
			key := reasonKey{reason: f.Verdict.Reason, cause: f.cause}
			if f.gate != nil {
				key.gate = f.gate.Gate
			}
			keys = append(keys, key)
		}
	}
	for _, e := range t.ours {
		limit, _ := p.holdLimit(t, e, findings)
		keys = append(keys, reasonKey{limit: limit}, reasonKey{reason: string(e.policy.DeadlineAction), limit: e.policy.Deadline})
	}
	if t.onRecord() {
		keys = append(keys, reasonKey{reason: "BackingOff"})
	}
	return keys
}

// toldAReason reports whether the entries of a held Workload are in the right states, and give some reason.
func (t *tracked) toldAReason() bool {
	return !slices.ContainsFunc(t.ours, func(e entry) bool {
		if e.policy.Shadow {
			return t.owedShadowReady(e)
		}
		message := e.state.Message
		return e.state.State == kueue.CheckStateReady || message == "" || message == reservationLost || message == backoffOver || strings.HasPrefix(message, resetByEviction)
	})
}

// alreadySaid reports whether those reasons are p.keys.
func (p *pass) alreadySaid(t *tracked, findings []Finding) bool {
	known := slices.EqualFunc(t.ours, t.said.messages, func(e entry, message string) bool { return e.state.Message == message })
	if known && slices.Equal(p.keys, t.said.keys) {
		return !t.said.outdated
	}
	remembered := known && !t.said.outdated
	// Making a message is most of a pass's work, so it is not done again and again for those whose turn is far off.
	if remembered && len(p.planned[Reword]) == maxPlanned {
		return false
	}
	differs := slices.ContainsFunc(t.ours, func(e entry) bool {
		if e.policy.Shadow {
			return false
		}
		message := p.pendingMessage(t, e, findings)
		// After a restart the reasons are forgotten. A message that differs only in its numbers is taken to have the same.
		return message != e.state.Message && (remembered || text.WithoutNumbers(message) != text.WithoutNumbers(e.state.Message))
	})
	if !differs || !remembered {
		t.said = saidBy(p.keys, t, t.object.Checks)
		t.said.outdated = differs
	}
	return !differs
}
