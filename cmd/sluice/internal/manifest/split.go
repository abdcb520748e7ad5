package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	strictjson "sigs.k8s.io/json"
)

// An undecoded is one document of a file. It refuses a key that is there twice, which would lose the first value.
type undecoded func() (any, error)

// split parts a file into its documents, as kubectl does: JSON values one after another, or else YAML.
func split(source io.Reader, total *size) ([]undecoded, error) {
	text := transform.NewReader(source, unicode.BOMOverride(transform.Nop))
	content, err := io.ReadAll(io.LimitReader(text, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if err := total.addText(content); err != nil {
		return nil, err
	}
	documents, err := splitJSON(content)
	if err == nil {
		return documents, nil
	}
	// Files that were joined with cat have a byte order mark each.
	content = bytes.ReplaceAll(content, []byte("\n\ufeff"), []byte("\n"))
	return splitYAML(content, total)
}

func splitJSON(content []byte) (documents []undecoded, err error) {
	decoder := json.NewDecoder(bytes.NewReader(content))
	for {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, func() (any, error) { return fromJSON(document) })
	}
}

func fromJSON(document []byte) (value any, err error) {
	twice, err := strictjson.UnmarshalStrict(document, &value)
	return value, errors.Join(append(twice, err)...)
}

func splitYAML(content []byte, total *size) (documents []undecoded, err error) {
	lines := linesOf(content)
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, cmp.Or(locateSyntaxError(content), err)
		}
		if err := total.addAliases(&document); err != nil {
			return nil, err
		}
		// Converting now lets go of the nodes, which are many times larger than their values.
		value, err := converter{lines: lines, firstLine: document.Line}.value(document.Content[0])
		documents = append(documents, func() (any, error) { return value, err })
	}
}

// locateSyntaxError is only for a broken file. Version 2 of the library names the line of the mistake,
// and version 3 the line where the block around it begins.
func locateSyntaxError(content []byte) error {
	decoder := yamlv2.NewDecoder(bytes.NewReader(content))
	for {
		err := decoder.Decode(&skipped{})
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

type skipped struct{}

func (*skipped) UnmarshalYAML(func(any) error) error { return nil }
