package manifest

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"
)

// A converter gives the nodes of one YAML document the values that the API server would get from kubectl.
type converter struct {
	lines     markedLines
	firstLine int
}

// oldBooleans are text in YAML 1.2, which the library reads. kubectl reads YAML 1.1.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func (c converter) value(node *yaml.Node) (any, error) {
	if c.lines.dropsMark(node) {
		return nil, fmt.Errorf("line %d: put a value that begins with ! in quotes, or YAML drops that character", node.Line)
	}
	switch node.Kind {
	case yaml.AliasNode:
		if node.Alias.Line < c.firstLine {
			return nil, fmt.Errorf("line %d: the anchor %s is in another document", node.Line, node.Value)
		}
		return c.value(node.Alias)
	case yaml.SequenceNode:
		return c.list(node)
	case yaml.MappingNode:
		return c.fields(node)
	default:
		return scalar(node)
	}
}

func (c converter) list(node *yaml.Node) (any, error) {
	items := make([]any, len(node.Content))
	for i, child := range node.Content {
		item, err := c.value(child)
		if err != nil {
			return nil, err
		}
		items[i] = item
	}
	return items, nil
}

func (c converter) fields(node *yaml.Node) (any, error) {
	fields := map[string]any{}
	written := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		name, err := c.name(key)
		if err != nil {
			return nil, err
		}
		value, err := c.value(node.Content[i+1])
		if err != nil {
			return nil, err
		}
		if written[name] {
			return nil, fmt.Errorf("line %d: key %q already set", key.Line, name)
		}
		written[name] = true
		if key.Tag != "!!merge" {
			fields[name] = value
			continue
		}
		if err := merge(fields, value); err != nil {
			return nil, fmt.Errorf("line %d: %w", key.Line, err)
		}
	}
	return fields, nil
}

func (c converter) name(key *yaml.Node) (string, error) {
	value, err := c.value(key)
	if err != nil {
		return "", err
	}
	switch value.(type) {
	case string, bool, int64, float64:
		return fmt.Sprint(value), nil
	default:
		return "", fmt.Errorf("line %d: a key must be text", key.Line)
	}
}

// merge does what the key << asks for. As in kubectl, it replaces the keys above it, and the first of a list wins.
func merge(fields map[string]any, value any) error {
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		more, isMap := source.(map[string]any)
		if !isMap {
			return errors.New("<< needs a map, or a list of maps")
		}
		maps.Copy(fields, more)
	}
	return nil
}

func scalar(node *yaml.Node) (any, error) {
	// JSON has no dates.
	if node.Tag == "!!timestamp" {
		return node.Value, nil
	}
	truth, isBoolean := oldBooleans[node.Value]
	if isBoolean && (node.Style == 0 || node.Tag == "!!bool") {
		return truth, nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, fmt.Errorf("line %d: is not a %s", node.Line, node.Tag)
	}
	switch number := value.(type) {
	case int:
		return int64(number), nil
	case uint64:
		return float64(number), nil
	case float64:
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fmt.Errorf("line %d: %s is not a number that Kubernetes takes", node.Line, node.Value)
		}
		// JSON does not tell 2.0 from 2.
		if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
			return int64(number), nil
		}
	}
	return value, nil
}
