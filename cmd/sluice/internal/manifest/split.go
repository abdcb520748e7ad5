package manifest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	yamlnodes "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// An undecoded is one document of a file. It refuses a key that is there twice, which would lose the first value.
type undecoded func() (any, error)

// tidy removes what kubectl's splitter does not expect. Files that were joined with cat have a byte order mark each.
var tidy = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// split parts a file into its documents, as kubectl does: JSON values one after another, or else YAML.
func split(source io.Reader, total *size) ([]undecoded, error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if err := total.addText(content); err != nil {
		return nil, err
	}
	if documents, err := splitJSON(content); err == nil {
		return documents, nil
	}
	content = []byte(strings.TrimPrefix(tidy.Replace(string(content)), "%YAML 1.1"))
	if err := cmp.Or(checkSyntax(content), checkNodes(content, total)); err != nil {
		return nil, err
	}
	return splitYAML(content)
}

func splitJSON(content []byte) (documents []undecoded, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(content)); ; {
		var document json.RawMessage
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, func() (any, error) { return fromJSON(document) })
	}
}

// checkSyntax parses the file whole, so that a mistake has the line that an editor shows.
func checkSyntax(content []byte) error {
	for decoder := goyaml.NewDecoder(bytes.NewReader(content)); ; {
		if err := decoder.Decode(&skipped{}); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// checkNodes looks at aliases and tags, which only version 3 of the library shows.
func checkNodes(content []byte, total *size) error {
	for decoder := yamlnodes.NewDecoder(strings.NewReader(nameBareTags.Replace(string(content)))); ; {
		var document yamlnodes.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := cmp.Or(total.addAliases(&document), refuseTags(&document)); err != nil {
			return err
		}
	}
}

type skipped struct{}

func (*skipped) UnmarshalYAML(func(any) error) error { return nil }

func splitYAML(content []byte) (documents []undecoded, err error) {
	for reader := kubeyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, func() (any, error) {
			converted, err := yaml.YAMLToJSONStrict(document)
			if err != nil {
				return nil, err
			}
			return fromJSON(converted)
		})
	}
}

func fromJSON(document []byte) (value any, err error) {
	twice, err := strictjson.UnmarshalStrict(document, &value)
	return value, errors.Join(append(twice, err)...)
}
