// Package manifest reads Kubernetes objects from files, and validates ours as the API server would.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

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

// Read returns the objects in the files, and in the folders at any depth. A path of - is stdin.
func Read(paths []string, stdin io.Reader) ([]Document, []Problem) {
	r := reader{seen: map[string]bool{}}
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
	seen      map[string]bool
	size      size
}

func (r *reader) fail(file string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	r.problems = append(r.problems, Problem{File: file, Message: strings.Join(strings.Fields(err.Error()), " ")})
}

func (r *reader) readPath(path string) {
	// A link may lead to what has been read, or back to a folder above it.
	target, _ := filepath.EvalSymlinks(path)
	if r.seen[target] && target != "" {
		return
	}
	r.seen[target] = true
	if !isFolder(path) {
		r.readFile(path)
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		r.fail(path, err)
	}
	for _, entry := range entries {
		name, child := entry.Name(), filepath.Join(path, entry.Name())
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) &&
			!strings.HasPrefix(name, "kustomization.")
		// Hidden folders, such as .git and .github, belong to tools, as a kustomization does.
		if isManifest || isFolder(child) && !strings.HasPrefix(name, ".") {
			r.readPath(child)
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *reader) readFile(path string) {
	file, err := os.Open(path)
	if err != nil {
		r.fail(path, err)
		return
	}
	defer func() { _ = file.Close() }()
	r.read(path, file)
}

func (r *reader) read(file string, source io.Reader) {
	documents, err := split(source, &r.size)
	if err != nil {
		r.fail(file, err)
	}
	for i, document := range documents {
		value, err := document()
		if err == nil && value != nil {
			err = r.add(file, value)
		}
		if err != nil {
			r.fail(file, fmt.Errorf("document %d: %w", i+1, err))
		}
	}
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
