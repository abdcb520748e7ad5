// Package lenient reads objects that have a field which the API server took and Go cannot decode, such as the quantity 1e1.5.
// It leaves out that field. A typed client would fail the whole list, or end the watch, for one such object.
package lenient

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

// A Report is told of each field that is left out, in a sentence.
type Report func(words string)

// decode fills an object or a list from JSON that has failed to decode as it is.
func decode(content map[string]any, into runtime.Object, report Report) error {
	kind := reflect.TypeOf(into).Elem()
	fits := func(value any) bool { return convert(value, reflect.New(kind).Interface()) == nil }
	p := pruner{kind: strings.TrimSuffix(kind.Name(), "List"), report: report}
	p.prune(content, fits)
	reflect.ValueOf(into).Elem().SetZero()
	return convert(content, into)
}

func convert(value, into any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// A pruner is at one path in one object.
type pruner struct {
	kind, name, path string
	report           Report
}

// prune takes out of a value the smallest parts that do not fit. It reports false if the value itself must go.
func (p pruner) prune(value any, fits func(any) bool) (rest any, kept bool) {
	if fits(value) {
		return value, true
	}
	switch whole := value.(type) {
	case map[string]any:
		if object := (unstructured.Unstructured{Object: whole}); p.name == "" && object.GetName() != "" {
			p.name, p.path = strings.TrimPrefix(object.GetNamespace()+"/"+object.GetName(), "/"), ""
		}
		for key, field := range whole {
			whole[key], kept = p.at("."+key).prune(field, func(part any) bool { return fits(map[string]any{key: part}) })
			if !kept {
				delete(whole, key)
			}
		}
	case []any:
		for i, item := range whole {
			whole[i], _ = p.at(fmt.Sprintf("[%d]", i)).prune(item, func(part any) bool { return fits([]any{part}) })
		}
		value = slices.DeleteFunc(whole, func(item any) bool { return item == nil })
	}
	if fits(value) {
		return value, true
	}
	p.report(fmt.Sprintf("%s %s is read without %s, which is malformed.", p.kind, p.name, strings.TrimPrefix(p.path, ".")))
	return nil, false
}

func (p pruner) at(step string) pruner {
	p.path += step
	return p
}
