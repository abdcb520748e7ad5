package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/markdown"
)

type schema = apiextensionsv1.JSONSchemaProps

// A section is the table of one object's fields.
type section struct {
	path   string
	object schema
}

// sections gives each shape of object one table, however many fields have it.
type sections struct {
	pending []section
	byShape map[string]string
}

func apiPage() (*markdown.Page, error) {
	definitions, err := manifest.Definitions()
	page := markdown.New("API fields", "the comments in api/v1alpha1")
	page.Block("All kinds are cluster-scoped, with `apiVersion: " + v1alpha1.GroupVersion.String() + "`. `kubectl explain` shows the same text.\n" +
		"A duration is written as in Go or Prometheus: `90s`, `1h30m`, `1d`.")
	s := &sections{byShape: map[string]string{}}
	for _, definition := range definitions {
		kind, root := definition.Spec.Names.Kind, definition.Spec.Versions[0].Schema.OpenAPIV3Schema
		page.Block("## " + kind)
		page.Block(strings.TrimSpace(root.Description + " " + rules(*root)))
		for _, part := range []string{"spec", "status"} {
			s.write(page, section{kind + "." + part, root.Properties[part]})
		}
	}
	return page, err
}

func (s *sections) write(page *markdown.Page, at section) {
	s.pending = nil
	page.Block("### " + at.path)
	if words := rules(at.object); words != "" {
		page.Block(words)
	}
	rows := [][]string{{"Field", "Type", "Meaning"}}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(at.object.Properties)), func(name string) bool { return slices.Contains(at.object.Required, name) })
	for _, name := range slices.Concat(at.object.Required, optional) {
		field := at.object.Properties[name]
		kind := s.typeOf(at.path+"."+name, field)
		if slices.Contains(at.object.Required, name) {
			kind += ", required"
		}
		rows = append(rows, []string{markdown.Code(name), kind, meaning(name, field)})
	}
	page.Table(rows)
	for _, below := range s.pending {
		s.write(page, below)
	}
}

func (s *sections) typeOf(path string, field schema) string {
	switch {
	case strings.HasSuffix(path, ".status.conditions"):
		return "list of Kubernetes conditions"
	case field.Items != nil:
		return "list of " + s.typeOf(path+"[]", *field.Items.Schema)
	case field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil:
		return "map of " + s.typeOf(path+"[]", *field.AdditionalProperties.Schema)
	case len(field.Properties) > 0:
		return s.link(path, field)
	case len(field.Enum) > 0:
		var values []string
		for _, value := range field.Enum {
			values = append(values, literal(value))
		}
		return strings.Join(values, " or ")
	case field.XIntOrString:
		return "integer or string"
	case field.Format == "date-time":
		return "RFC 3339 time"
	case strings.Contains(rules(field), "Forever or a duration"):
		return "duration or `Forever`"
	case strings.Contains(rules(field), "a duration"):
		return "duration"
	default:
		return field.Type
	}
}

func (s *sections) link(path string, object schema) string {
	// A schema read from JSON can be written as JSON.
	shape, _ := json.Marshal(object.Properties)
	if s.byShape[string(shape)] == "" {
		s.byShape[string(shape)], s.pending = path, append(s.pending, section{path, object})
	}
	words := "object"
	if slices.Equal(slices.Sorted(maps.Keys(object.Properties)), []string{"key", "name"}) {
		words = "Secret key"
	}
	return fmt.Sprintf("[%s](#%s)", words, strings.NewReplacer(".", "", "[]", "").Replace(strings.ToLower(s.byShape[string(shape)])))
}

func literal(value apiextensionsv1.JSON) string {
	return markdown.Code(strings.Trim(string(value.Raw), `"`))
}

// meaning spells the field's name as users write it, where the comment begins with its name in Go.
func meaning(name string, field schema) string {
	words := field.Description
	if first, rest, _ := strings.Cut(words, " "); strings.EqualFold(first, name) {
		words = markdown.Code(name) + " " + rest
	}
	if field.Default != nil {
		words += " Default " + literal(*field.Default) + "."
	}
	if field.Format != "int32" || field.Maximum == nil || *field.Maximum < 1<<31-1 {
		words += limit("At least %.0f.", field.Minimum) + limit("At most %.0f.", field.Maximum)
	}
	words += limit("At most %d entries.", field.MaxItems)
	if len(field.Properties) == 0 {
		words += limit("At most %d entries.", field.MaxProperties)
	}
	if !strings.Contains(rules(field), "a duration") {
		words += limit("At most %d characters.", field.MaxLength)
	}
	return words
}

func limit[T any](format string, value *T) string {
	if value == nil {
		return ""
	}
	return " " + fmt.Sprintf(format, *value)
}

// rules gives the API server's own words for what it refuses.
func rules(object schema) string {
	var messages []string
	for _, part := range append([]schema{object}, object.AllOf...) {
		for _, rule := range part.XValidations {
			messages = append(messages, `"`+rule.Message+`"`)
		}
	}
	if len(messages) == 0 {
		return ""
	}
	return "The API server may refuse it with " + strings.Join(messages, ", or ") + "."
}
