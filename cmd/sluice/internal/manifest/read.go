// Package manifest reads Kubernetes objects from files, and validates ours as the API server would.
package manifest

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

const maxFileBytes = 16 << 20

// A Document is one object of a file.
type Document struct {
	File string
	*unstructured.Unstructured
}

// A Problem is a mistake in the input.
type Problem struct {
	File string `json:"file,omitempty"`
	// Object is a kind and a name.
	Object string `json:"object,omitempty"`
	// Message begins with the field, if there is one.
	Message string `json:"message"`
}

func (p Problem) String() string {
	return strings.Join(slices.DeleteFunc([]string{p.File, p.Object, p.Message}, func(s string) bool { return s == "" }), ": ")
}

// Problem places an error in the document.
func (d Document) Problem(err error) Problem {
	return Problem{File: d.File, Object: strings.TrimSuffix(d.GetKind()+" "+d.GetName(), " "), Message: err.Error()}
}

// Read returns the objects in the files and folders. A path of - is stdin.
func Read(paths []string, stdin io.Reader) ([]Document, []Problem) {
	var r reader
	for _, path := range paths {
		if path == "-" {
			r.read("standard input", stdin)
		} else {
			r.readPath(filepath.Clean(path))
		}
	}
	return r.documents, r.problems
}

type reader struct {
	documents []Document
	problems  []Problem
	seen      []string
}

func (r *reader) fail(file string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	r.problems = append(r.problems, Problem{File: file, Message: err.Error()})
}

func (r *reader) readPath(path string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		r.readFile(path)
	}
	for _, entry := range entries {
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name()))) {
			r.readFile(filepath.Join(path, entry.Name()))
		}
	}
}

func (r *reader) readFile(path string) {
	if slices.Contains(r.seen, path) {
		return
	}
	r.seen = append(r.seen, path)
	file, err := os.Open(path)
	if err != nil {
		r.fail(path, err)
		return
	}
	defer func() { _ = file.Close() }()
	r.read(path, file)
}

func (r *reader) read(file string, source io.Reader) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err == nil && len(content) > maxFileBytes {
		err = errors.New("is larger than 16 MiB")
	}
	if err != nil {
		r.fail(file, err)
		return
	}
	// Files that were joined with cat have a byte order mark each.
	content = bytes.ReplaceAll(content, []byte("\n\ufeff"), []byte("\n"))
	decoder := goyaml.NewDecoder(bytes.NewReader(jsonStreamAsYAML(content)))
	decoder.SetStrict(true)
	for number := 1; ; number++ {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			r.fail(file, errors.New(strings.Join(strings.Fields(err.Error()), " ")))
			return
		}
		if err := r.decode(file, document); err != nil {
			r.fail(file, fmt.Errorf("document %d: %w", number, err))
		}
	}
}

// jsonStreamAsYAML parts JSON values that follow one another, as jq prints them. It leaves anything else as it is.
func jsonStreamAsYAML(content []byte) []byte {
	var values [][]byte
	for decoder := stdjson.NewDecoder(bytes.NewReader(content)); ; {
		var value stdjson.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return bytes.Join(values, []byte("\n---\n"))
		} else if err != nil {
			return content
		}
		// Written anew, as YAML lacks some of JSON's escapes. One with a key twice is left for the YAML decoder to refuse.
		var parsed any
		if twice, err := strictjson.UnmarshalStrict(value, &parsed); err == nil && len(twice) == 0 {
			if value, err = goyaml.Marshal(parsed); err != nil {
				return content
			}
		}
		values = append(values, value)
	}
}

func (r *reader) decode(file string, document any) error {
	raw, err := goyaml.Marshal(document)
	if err != nil {
		return err
	}
	converted, err := yaml.YAMLToJSONStrict(raw)
	if err != nil {
		return errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	var value any
	if err := json.Unmarshal(converted, &value); err != nil || value == nil {
		return err
	}
	return r.add(file, value)
}

func (r *reader) add(file string, value any) error {
	fields, _ := value.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	if object.GetKind() == "" || object.GetAPIVersion() == "" {
		return errors.New("is not a Kubernetes object: it needs apiVersion and kind")
	}
	if items, isList := fields["items"].([]any); isList && strings.HasSuffix(object.GetKind(), "List") {
		for _, item := range items {
			if err := r.add(file, item); err != nil {
				return err
			}
		}
		return nil
	}
	r.documents = append(r.documents, Document{file, object})
	return nil
}
