package manifest

import (
	"bytes"
	"errors"

	"go.yaml.in/yaml/v3"
)

const (
	maxFileBytes = 16 << 20
	// A value of two bytes takes some hundreds once it is decoded, so a limit on bytes does not bound memory.
	maxValues = 1_000_000
	// valueMarks are the characters of which one comes with every value, in YAML and in JSON.
	valueMarks = ",:-?[{"

	maxAliasedBytes = 16 << 20
	// bytesPerValue makes maxAliasedBytes a limit on the number of values too.
	bytesPerValue = 64
)

// A size is that of all input so far. It is taken before anything is decoded.
type size struct {
	values, aliasedBytes int
}

func (s *size) addText(content []byte) error {
	if len(content) > maxFileBytes {
		return errors.New("is larger than 16 MiB")
	}
	values := s.values
	for _, mark := range []byte(valueMarks) {
		values += bytes.Count(content, []byte{mark})
	}
	if values > maxValues {
		return errors.New("takes the input past its limit of about 1,000,000 values")
	}
	s.values = values
	return nil
}

// addAliases counts what YAML's aliases stand for.
func (s *size) addAliases(document *yaml.Node) error {
	if !s.addNode(document, false) {
		return errors.New("has aliases that expand past the limit of 16 MiB")
	}
	return nil
}

func (s *size) addNode(node *yaml.Node, aliased bool) (fits bool) {
	if aliased {
		if s.aliasedBytes += bytesPerValue + len(node.Value); s.aliasedBytes > maxAliasedBytes {
			return false
		}
	}
	if node.Alias != nil {
		return s.addNode(node.Alias, true)
	}
	for _, child := range node.Content {
		if !s.addNode(child, aliased) {
			return false
		}
	}
	return true
}
