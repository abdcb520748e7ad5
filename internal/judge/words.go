package judge

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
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
		return "passed by the deadline of " + text.Duration(f.Policy.Deadline)
	case f.Verdict.State == providers.Unknown && f.Gate != nil:
		return "unknown, as " + f.Verdict.Message.String()
	case f.afterOthers:
		return f.Verdict.Message.String() + ", counting the Workloads ahead of this one"
	default:
		return f.Verdict.Message.String()
	}
}

func overrideTerms(override *v1alpha1.Override) string {
	terms := ""
	if override.Until != nil {
		terms = " until " + override.Until.UTC().Format(time.RFC3339)
	}
	if override.Reason != "" {
		terms += " (" + override.Reason + ")"
	}
	return terms
}
