package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// A docExample is a block of YAML in the manual, or a sample file.
type docExample struct {
	page string
	line int
	text string
}

var (
	fencedYAML = regexp.MustCompile("(?ms)^( *)```ya?ml[^\n]*\n(.*?)^ *```")
	// pipedYAML is a here-document that a shell example hands to a command, or saves as a YAML file.
	pipedYAML   = regexp.MustCompile(`(?ms)^( *)[^\n]*(?:(?:-f -|\.yaml)[^\n]*<< ?['"]?EOF|<< ?['"]?EOF[^\n]*(?:-f -|\.yaml))[^\n]*\n(.*?)^ *EOF$`)
	helmValues  = regexp.MustCompile(`^#.*values\.yaml`)
	servedGroup = regexp.MustCompile(`^([a-z]*|kueue\.x-k8s\.io|.*sluice.*)$`)
)

func examplesIn(page, text string) (examples []docExample) {
	if filepath.Ext(page) == ".yaml" {
		return []docExample{{page, 1, text}}
	}
	for _, at := range slices.Concat(fencedYAML.FindAllStringSubmatchIndex(text, -1), pipedYAML.FindAllStringSubmatchIndex(text, -1)) {
		indent, body := text[at[2]:at[3]], text[at[4]:at[5]]
		examples = append(examples, docExample{page, 1 + strings.Count(text[:at[0]], "\n"), strings.ReplaceAll("\n"+body, "\n"+indent, "\n")[1:]})
	}
	return examples
}

func (s *scenario) docExamples() (examples []docExample) {
	root := os.DirFS(bed.Root)
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "charts/*/README.md", "headlamp/README.md", "config/samples/*.yaml"} {
		found, err := fs.Glob(root, pattern)
		s.must(err)
		pages = append(pages, found...)
	}
	for _, page := range pages {
		text, err := fs.ReadFile(root, page)
		s.must(err)
		examples = append(examples, examplesIn(page, string(text))...)
	}
	return examples
}

// objectsIn skips fragments, which need only parse.
func objectsIn(text string) (objects []*unstructured.Unstructured, err error) {
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text))); ; {
		raw, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var value any
		if err := errors.Join(err, yaml.UnmarshalStrict(raw, &value)); err != nil {
			return nil, err
		}
		if fields, _ := value.(map[string]any); fields["apiVersion"] != nil && fields["kind"] != nil {
			objects = append(objects, &unstructured.Unstructured{Object: fields})
		}
	}
}

// tryExample creates nothing and asks no backend. All are the examples that it may take its providers from.
func (s *scenario) tryExample(example docExample, all []docExample) error {
	objects, err := objectsIn(example.text)
	if chart := filepath.Join(bed.Root, "charts", "sluice"); err == nil && helmValues.MatchString(example.text) {
		objects, err = s.renderedWith(chart, example.text)
	}
	for _, object := range objects {
		err = errors.Join(err, s.dryRun(object.DeepCopy()))
	}
	if err != nil {
		return err
	}
	return s.checkOffline(objects, example.page, all)
}

// renderedWith returns those of the chart's objects that the values spell out.
func (s *scenario) renderedWith(chart, values string) ([]*unstructured.Unstructured, error) {
	if _, err := os.Stat(chart); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var problems strings.Builder
	helm := exec.CommandContext(s.Context(), filepath.Join(bed.Root, ".cache", "bin", "helm"), "template", "sluice", chart, "--namespace=sluice-system", "--values=-")
	helm.Env, helm.Stdin, helm.Stderr = []string{"HOME=" + s.TempDir()}, strings.NewReader(values), &problems
	rendered, err := helm.Output()
	if err != nil {
		return nil, fmt.Errorf("helm template: %w: %s", err, &problems)
	}
	objects, err := objectsIn(string(rendered))
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		return !strings.Contains(object.GetAPIVersion(), "sluice.dev")
	}), err
}

func (s *scenario) dryRun(object *unstructured.Unstructured) error {
	if object.SetNamespace("default"); object.GetKind() == "GateOverride" {
		// The chart's admission policy takes no other name than the user's own.
		s.must(unstructured.SetNestedField(object.Object, "admin", "spec", "by"))
	}
	err := bed.Client.Create(s.Context(), object, client.DryRunAll, client.FieldValidation("Strict"))
	// A name is found to be taken only after validation. Other projects' kinds are not installed.
	if err == nil || apierrors.IsAlreadyExists(err) || meta.IsNoMatchError(err) && !servedGroup.MatchString(object.GroupVersionKind().Group) {
		return nil
	}
	return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
}

// checkOffline compiles the policies, with their CEL, which the API server does not.
func (s *scenario) checkOffline(objects []*unstructured.Unstructured, page string, all []docExample) error {
	ours := map[string]any{}
	for _, object := range objects {
		if strings.HasPrefix(object.GetAPIVersion(), "sluice.dev/") {
			ours[object.GetKind()+"/"+object.GetName()] = object.Object
		}
	}
	for _, object := range objects {
		gates, _, _ := unstructured.NestedSlice(object.Object, "spec", "gates")
		for _, item := range gates {
			gate, _ := item.(map[string]any)
			if name, _ := gate["provider"].(string); name != "" && ours["GateProvider/"+name] == nil {
				ours["GateProvider/"+name] = providerForExample(name, gate, page, all)
			}
		}
	}
	if len(ours) == 0 {
		return nil
	}
	var manifests strings.Builder
	for _, object := range ours {
		encoded, err := json.Marshal(object)
		s.must(err)
		fmt.Fprintf(&manifests, "---\n%s\n", encoded)
	}
	output, status := s.check(manifests.String(), "--offline")
	for line := range strings.Lines(output) {
		// A plugin is only in its author's build.
		if status != 0 && !strings.Contains(line, "plugin.name: this build of Sluice has no gate type") {
			return errors.New(output)
		}
	}
	return nil
}

// providerForExample prefers the page's own provider, then another page's, and else makes one up.
func providerForExample(name string, gate map[string]any, page string, all []docExample) map[string]any {
	own := slices.DeleteFunc(slices.Clone(all), func(example docExample) bool { return example.page != page })
	for _, example := range slices.Concat(own, all) {
		objects, _ := objectsIn(example.text)
		for _, object := range objects {
			if object.GetKind() == "GateProvider" && object.GetName() == name {
				return object.Object
			}
		}
	}
	spec := map[string]any{"prometheus": map[string]any{"url": "http://127.0.0.1"}}
	if gate["http"] != nil {
		spec = map[string]any{"http": spec["prometheus"]}
	} else if gate["cloud"] != nil {
		spec = map[string]any{"aws": map[string]any{"region": "us-east-1"}}
	}
	return map[string]any{"apiVersion": "sluice.dev/v1alpha1", "kind": "GateProvider", "metadata": map[string]any{"name": name}, "spec": spec}
}

func TestEveryYAMLExampleInTheDocsIsValid(t *testing.T) {
	s := parallel(t)
	examples := s.docExamples()
	if len(examples) == 0 {
		t.Fatal("found no examples")
	}
	for _, example := range examples {
		if err := s.tryExample(example, examples); err != nil {
			t.Errorf("%s:%d: %v", example.page, example.line, err)
		}
	}
	t.Logf("tried %d examples", len(examples))
}

func TestAWrongExampleInTheDocsIsCaught(t *testing.T) {
	s := parallel(t)
	fenced := func(text string) string { return "Text.\n\n```yaml\n" + text + "\n```\n" }
	for page, words := range map[string]string{
		fenced("gates: [unclosed"):                                                                       "yaml",
		fenced(promQLManifest("treshold: {below: 1}")):                                                   "treshold",
		fenced(promQLManifest("threshold: {below: 1}, match: {a: workload.namespce}")):                   "namespce",
		fenced("{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQeue, metadata: {name: a}}"):           "ClusterQeue",
		"1. Step\n\n   ```yaml\n   {apiVersion: v1, kind: Secret, metadata: {name: a}, dta: {}}\n   ```": "dta",
		"```sh\nkubectl apply -f - <<'EOF'\n" + promQLManifest("threshold: {}") + "EOF\n```":             "needs a bound",
	} {
		examples := examplesIn("page.md", s.named(page))
		if len(examples) != 1 {
			t.Errorf("found %d examples in %s", len(examples), page)
		} else if err := s.tryExample(examples[0], nil); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("want %s, have %v, for %s", words, err, page)
		}
	}
}

func TestThePluginPageShowsTheCodeThatIsBuilt(t *testing.T) {
	read := func(name string) string {
		text, err := fs.ReadFile(os.DirFS(bed.Root), name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	source := read("test/plugin/main.go") + read("test/plugin/switch.go") + strings.ReplaceAll(read("test/plugin/switch_test.go"), "\n\t", "\n")
	blocks := regexp.MustCompile("(?ms)^```go\n(.*?)^```").FindAllStringSubmatch(read("docs/plugins.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("found no Go in the page")
	}
	for _, block := range blocks {
		if !strings.Contains(source, block[1]) {
			t.Errorf("test/plugin does not have this:\n%s", block[1])
		}
	}
}
