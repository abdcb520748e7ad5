package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A value is one setting in values.yaml: a key with a comment above it. A key without one only groups others.
type value struct {
	path        []string
	description string
	initial     any
}

func (v value) name() string { return strings.Join(v.path, ".") }

func readValues(repository fs.FS) ([]value, error) {
	content, err := fs.ReadFile(repository, chart+"values.yaml")
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		return nil, err
	}
	return valuesIn(document.Content[0], nil)
}

func valuesIn(group *yaml.Node, path []string) ([]value, error) {
	if group.Kind != yaml.MappingNode || len(group.Content) == 0 {
		return nil, fmt.Errorf("values.yaml: %s needs a comment above it", strings.Join(path, "."))
	}
	var values []value
	for i := 0; i < len(group.Content); i += 2 {
		key, node := group.Content[i], group.Content[i+1]
		v := value{path: append(path[:len(path):len(path)], key.Value)}
		if key.HeadComment == "" {
			inner, err := valuesIn(node, v.path)
			if err != nil {
				return nil, err
			}
			values = append(values, inner...)
			continue
		}
		v.description = strings.ReplaceAll(strings.TrimPrefix(key.HeadComment, "# "), "\n# ", " ")
		if err := node.Decode(&v.initial); err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

func reference(values []value) []byte {
	page := []byte(`# Helm values

<!-- Generated from charts/sluice/values.yaml by make generate. -->

A value that is not listed here fails the install, as does an unknown field inside one. [Install](../install.md) has examples.

| Value | Default | Meaning |
|---|---|---|
`)
	for _, v := range values {
		// It was decoded from YAML with string keys, so it encodes.
		initial, _ := json.Marshal(v.initial)
		page = fmt.Appendf(page, "| `%s` | `%s` | %s |\n", v.name(), initial, v.description)
	}
	return page
}
