package manifest

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
)

const (
	first     = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  note: |\n    Kühlung/🧊\n"
	second    = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: b\n"
	clean     = first + "---\n" + second
	firstJSON = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"note": "K\u00fchlung\/\ud83e\uddca\n"}}`
	otherJSON = "{\n\t\"apiVersion\": \"v1\", \"kind\": \"Namespace\", \"metadata\": {\"name\": \"b\"}}"
)

func savedForms() map[string]string {
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return encoded
	}
	return map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"BOM": "\ufeff" + clean, "a BOM for each document": "\ufeff" + first + "---\n\ufeff" + second,
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"empty documents":               "---\n# none\n---\n" + first + "--- # next\n\n---\n" + second + "---",
		"a directive and an end marker": "%YAML 1.1\n---\n" + first + "...\n---\n" + second,
		"a ! that hides nothing":        "# mind! this\n" + strings.Replace(clean, "name: b", "name: !!str b # b!", 1),
		"a List":                        `{"apiVersion": "v1", "kind": "List", "items": [` + firstJSON + "," + otherJSON + "]}",
		"a JSON stream":                 firstJSON + "\n" + otherJSON,
	}
}

func TestFilesAsTheyAreReallySavedGiveTheSameObjects(t *testing.T) {
	want := []any{
		map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "a"}, "stringData": map[string]any{"note": "Kühlung/🧊\n"}},
		map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": "b"}},
	}
	for form, content := range savedForms() {
		documents, problems := Read([]string{"-"}, strings.NewReader(content))
		var have []any
		for _, d := range documents {
			have = append(have, d.Object)
		}
		if diff := cmp.Diff(want, have); diff != "" || problems != nil {
			t.Errorf("%s: %v\n%s", form, problems, diff)
		}
	}
}

func TestEachValueIsWhatKubectlWouldSend(t *testing.T) {
	for _, value := range []string{
		"[yes, No, on, OFF, y, n, true, 'yes', \"no\", !!str on, !!bool yes, ~, null, '']",
		"[1, -1, 2.0, 0.5, 1e3, 1e30, 010, 0o10, 0x1f, 1_000, 9223372036854775807, 18446744073709551615, '1', 8x, 22:30, !!float 1]",
		"[2027-01-09, 2027-01-09T08:00:00Z, 2027-01-09 08:00:00, !!binary aGk=]",
		"{1: a, on: b, 0.5: c, 2027-01-09: d, '<<': e, empty: {}, none: [], unset: }",
		"[&a {p: 1, q: 1}, &b {q: 2, r: 2}, *a, {<<: *a, p: 3}, {p: 3, <<: *a}, {<<: [*a, *b]}]",
		">\n  a != b\n  ! c\n",
	} {
		content := []byte(second + "value: " + value)
		sent, err := kubeyaml.ToJSON(content)
		if err != nil {
			t.Fatal(err)
		}
		want, err := fromJSON(sent)
		if err != nil {
			t.Fatal(err)
		}
		documents, problems := Read([]string{"-"}, bytes.NewReader(content))
		if problems != nil {
			t.Fatalf("%s: %v", value, problems)
		}
		if diff := cmp.Diff(want, documents[0].Object); diff != "" {
			t.Errorf("%s:\n%s", value, diff)
		}
	}
}

func TestWhatCannotBeReadWholeIsAProblem(t *testing.T) {
	for content, words := range map[string]string{
		first + "...\n" + second:                     "document start",
		`{"kind": "a", "kind": "b"}`:                 `duplicate field "kind"`,
		"[" + strings.Repeat("0,", maxValues) + "0]": "1,000,000 values",
		"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 3000) + "]": "aliases",
		first + "  when: ! (a && b)\n":               "line 8: put a value that begins with ! in quotes",
		first + "  open: !response.active\n":         "line 8: put a value that begins with ! in quotes",
		first + "  ü: &not ! (a)\r\n":                "line 8: put a value that begins with ! in quotes",
		"{kind: é, when: ! a}":                       "line 1: put a value that begins with ! in quotes",
		first + "a: &a 1\n---\nb: *a\n":              "line 10: the anchor a is in another document",
		first + "a: .inf\n":                          "line 8: .inf is not a number",
		first + "<<: 1\n":                            "line 8: << needs a map",
		first + "? [a]\n: b\n":                       "line 8: a key must be text",
		"a: &a [*a]":                                 "aliases",
		first + second:                               `"apiVersion" already set`,
		clean + "\tlabels: {}\n":                     "line 13",
		first + "---\nname: b\n":                     "document 2: is not a Kubernetes object",
		clean + strings.Repeat("\n", maxFileBytes+1): "larger than 16 MiB",
	} {
		if _, problems := Read([]string{"-"}, strings.NewReader(content)); len(problems) != 1 || !strings.Contains(problems[0].String(), words) {
			t.Errorf("want %s, have %v", words, problems)
		}
	}
}

func TestAFolderGivesEachOfItsManifestsOnce(t *testing.T) {
	dir := t.TempDir()
	files := fstest.MapFS{
		"sub/deep/a.YML": {Data: []byte(first)}, "b.json": {Data: []byte(otherJSON)}, "notes.txt": {Data: []byte("{")},
		"kustomization.yaml": {Data: []byte("resources: [sub]")}, ".github/ci.yaml": {Data: []byte("on: push")}, "sub/up": {Data: []byte(".."), Mode: fs.ModeSymlink},
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	documents, problems := Read([]string{dir + "/", filepath.Join(dir, "b.json"), filepath.Join(dir, "absent.yaml")}, nil)
	if len(documents) != 2 || len(problems) != 1 || !strings.Contains(problems[0].String(), "absent.yaml: no such file") {
		t.Errorf("have %v and %v", documents, problems)
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range savedForms() {
		f.Add(content)
	}
	f.Add("{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: a}, spec: {gates: [{name: g, tenantQuota: {limits: {cpu: 1}}}]}}")
	f.Add("{apiVersion: batch/v1, kind: Job, spec: {template: {spec: {overhead: {cpu: '1e-999999999'}}}}}")
	f.Add("a: &a [*a]\n? [b]\n: .nan")
	f.Fuzz(func(t *testing.T, content string) {
		documents, problems := Read([]string{"-"}, strings.NewReader(content))
		for _, problem := range append(problems, Load(t.Context(), documents).Problems...) {
			if problem.File == "" || problem.Message == "" {
				t.Errorf("%+v does not say where or what", problem)
			}
		}
	})
}
