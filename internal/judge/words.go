package judge

import (
	"strings"
	"time"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// Words is the finding as a Workload's owner reads it.
func (f *Finding) Words() string {
	if f.growth != nil {
		return f.reasonWords() + "; " + f.growth.String()
	}
	return f.reasonWords()
}

func (f *Finding) reasonWords() string {
	switch {
	case f.Effect == NotApplicable:
		return "does not apply"
	case f.Effect == ByOnUnknown:
		return "passed by onUnknown: Admit, as " + f.Verdict.Message.String()
	case f.Effect == ByOverride:
		return "passed by an operator's override" + overrideTerms(f.Override)
	case f.Effect == ByDeadline:
		return "passed by the deadline of " + text.Duration(f.Policy.Deadline)
	case f.Verdict.State == providers.Unknown && f.Gate != nil:
		return "unknown, as " + f.Verdict.Message.String()
	}
	words := f.Verdict.Message.String()
	if f.afterOthers {
		words += ", counting the Workloads ahead of this one"
	}
	if f.Gate != nil && f.Gate.Message != "" && f.Verdict.State == providers.Closed {
		return f.Gate.Message + " (" + words + ")"
	}
	return words
}

func overrideTerms(override *policy.Override) string {
	terms := ""
	if override.By != "" {
		terms = ", " + override.By + ","
	}
	if override.Until != nil {
		terms += " until " + override.Until.UTC().Format(time.RFC3339)
	}
	if override.Reason != "" {
		terms += " (" + override.Reason + ")"
	}
	return strings.TrimSuffix(terms, ",")
}
