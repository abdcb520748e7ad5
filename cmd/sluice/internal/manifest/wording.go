package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	wantAmount = `must be an amount such as 16, "0.5", 500m or 64Gi`
	wantHours  = `must be a number of hours with no unit, such as 2000 or "0.5"`
	wantTime   = "must be a date-time such as 2027-01-05T09:00:00Z"
	wantText   = "must be text; put a number, true or false in quotes"
	wantWhole  = "must be a whole number, with no quotes and not too large"
	wantNumber = "must be a number, with no quotes or unit"
	wantTruth  = "must be true or false, with no quotes"
	wantList   = "must be a list"
	wantMap    = "must be a map of names and values"
)

var (
	// The validator gives these two refusals no field, and names it in their words.
	outOfRange   = regexp.MustCompile(`^Checked value must be of type .* in (\S+)$`)
	noneOfItsTwo = regexp.MustCompile(`^"(\S+)" must validate at least one schema`)

	hoursField = regexp.MustCompile(`\.budget\.(.*\.)?limits\.|\.topUp\.hours$`)
)

// patternWords are for the patterns whose fields do not describe their form.
var patternWords = map[string]string{
	`\S`:                                   "must not be blank",
	`^[^:]+$`:                              "must not be empty, or have a colon",
	`^[-._a-zA-Z0-9]+$`:                    "must have only letters, digits, dots, dashes and underscores",
	`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`:      "must have only lower-case letters, digits and dashes, with no dash at either end",
	`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`:     "must have only lower-case letters, digits, dots and dashes, with no dot or dash at either end",
	`^/([^/#\s][^#\s]*)?$`:                 "must begin with one /, and have no space or #",
	`^arn:[-a-z]+:iam::[0-9]{12}:role/.+$`: "must be a role's ARN, such as arn:aws:iam::123456789012:role/sluice",
}

// allWorded says each mistake once, though the validator may refuse one value in several ways.
func (v *validator) allWorded(invalid field.ErrorList) (refusals []error) {
	var said []string
	for _, refusal := range invalid {
		words := v.worded(refusal)
		if !slices.Contains(said, words) {
			said = append(said, words)
			refusals = append(refusals, errors.New(words))
		}
	}
	return refusals
}

// worded leaves out the value, which the file shows and which may be a URL with a password in it.
func (v *validator) worded(refusal *field.Error) string {
	path := refusal.Field
	words := refusal.ErrorBody()
	if refusal.Type == field.ErrorTypeInvalid || refusal.Type == field.ErrorTypeTypeInvalid {
		words = strings.TrimPrefix(refusal.Detail, path+" in body ")
	}
	wrongType := refusal.Type == field.ErrorTypeTypeInvalid
	for _, form := range []*regexp.Regexp{outOfRange, noneOfItsTwo} {
		if found := form.FindStringSubmatch(words); found != nil {
			path, wrongType = found[1], true
		}
	}
	if path == "<nil>" || path == "" {
		return words
	}
	about := v.fieldAt(path)
	switch {
	case about == nil:
	case wrongType && about.XIntOrString:
		words = wantedType(path, about) + `; put a fraction in quotes`
	case wrongType:
		words = wantedType(path, about)
	case strings.HasPrefix(words, "should match '"):
		words = wantedForm(path, about)
	}
	return path + ": " + words
}

func wantedType(path string, about *schema.Structural) string {
	checks := cmp.Or(about.ValueValidation, &schema.ValueValidation{})
	switch {
	case about.XIntOrString && checks.Pattern == "":
		return "must be a whole number or a CEL expression"
	case about.XIntOrString, checks.Format == "date-time":
		return wantedForm(path, about)
	case len(checks.Enum) > 0:
		var choices []string
		for _, choice := range checks.Enum {
			choices = append(choices, fmt.Sprint(choice.Object))
		}
		return "must be one of " + strings.Join(choices, ", ")
	}
	// A duration or a time of day has a rule that gives examples, but no rule is run on a value of the wrong type.
	for _, rule := range about.XValidations {
		if about.Type == "string" && strings.Contains(rule.Message, " such as ") {
			return rule.Message
		}
	}
	return map[string]string{
		"string": wantText, "integer": wantWhole, "number": wantNumber, "boolean": wantTruth, "array": wantList, "object": wantMap,
	}[about.Type]
}

func wantedForm(path string, about *schema.Structural) string {
	checks := cmp.Or(about.ValueValidation, &schema.ValueValidation{})
	switch {
	case about.XIntOrString && hoursField.MatchString(path):
		return wantHours
	case about.XIntOrString:
		return wantAmount
	case checks.Format == "date-time":
		return wantTime
	case patternWords[checks.Pattern] != "":
		return patternWords[checks.Pattern]
	default:
		return strings.Join(strings.Fields("is not in the right form. "+about.Description), " ")
	}
}

// fieldAt returns the schema at a path such as spec.gates[0].name, or nil.
func (v *validator) fieldAt(path string) *schema.Structural {
	at := v.structural
	for step := range strings.SplitSeq(path, ".") {
		// The rest of the path is a key, which may have dots of its own, as nvidia.com/gpu does.
		if at.AdditionalProperties != nil {
			return at.AdditionalProperties.Structural
		}
		name, _, indexed := strings.Cut(step, "[")
		property, exists := at.Properties[name]
		if !exists {
			return nil
		}
		at = &property
		if indexed && at.Items != nil {
			at = at.Items
		}
	}
	return at
}
