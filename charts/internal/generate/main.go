// Command generate writes the parts of the chart that are derived from other files. Run it with `make generate`.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/charts/internal/dashboard"
	"sluice.dev/sluice/config/crd"
)

const chart = "charts/sluice/"

func main() {
	files, err := generate(os.DirFS("."))
	for path, content := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// generate returns each file's content by its path in the repository.
func generate(repository fs.FS) (map[string][]byte, error) {
	values, valuesErr := readValues(repository)
	rules, rulesErr := rulesByKind(repository)
	board, boardErr := dashboard.Build()
	definitions, globErr := fs.Glob(crd.Files, "*.yaml")
	if err := errors.Join(valuesErr, rulesErr, boardErr, globErr); err != nil {
		return nil, err
	}
	schema, err := valuesSchema(repository, values)
	files := map[string][]byte{chart + "files/rbac.yaml": rules, "docs/reference/values.md": reference(values)}
	for path, object := range map[string]any{chart + "values.schema.json": schema, chart + "files/dashboard.json": board} {
		content, marshalErr := json.MarshalIndent(object, "", "  ")
		files[path], err = append(content, '\n'), errors.Join(err, marshalErr)
	}
	for _, name := range definitions {
		content, readErr := crd.Files.ReadFile(name)
		files[chart+"crds/"+name], err = content, errors.Join(err, readErr)
	}
	if err != nil {
		return nil, err
	}
	return files, nil
}

func rulesByKind(repository fs.FS) ([]byte, error) {
	content, err := fs.ReadFile(repository, "config/rbac/role.yaml")
	if err != nil {
		return nil, err
	}
	rules := map[string][]rbacv1.PolicyRule{}
	for document := range bytes.SplitSeq(content, []byte("\n---\n")) {
		var role rbacv1.Role
		if err := yaml.Unmarshal(document, &role); err != nil {
			return nil, err
		}
		rules[role.Kind] = append(rules[role.Kind], role.Rules...)
	}
	content, err = yaml.Marshal(rules)
	return append([]byte("# Generated from config/rbac/role.yaml by `make generate`.\n"), content...), err
}
