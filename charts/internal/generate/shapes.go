package main

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/config/crd"
)

// specOf is the schema of a kind's spec, made to refuse the unknown fields that the API server might only drop.
func specOf(file string) (schema, error) {
	content, err := crd.Files.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var definition struct{ Spec struct{ Versions []schema } }
	if err := yaml.Unmarshal(content, &definition); err != nil {
		return nil, err
	}
	if len(definition.Spec.Versions) != 1 {
		return nil, fmt.Errorf("%s: the chart knows only one version of a kind", file)
	}
	spec, _, err := unstructured.NestedMap(definition.Spec.Versions[0], "schema", "openAPIV3Schema", "properties", "spec")
	closeObjects(spec)
	return spec, err
}

func closeObjects(s schema) {
	if properties, has := s["properties"].(schema); has {
		s["additionalProperties"] = s["x-kubernetes-preserve-unknown-fields"] == true
		for _, property := range properties {
			closeObjects(property.(schema))
		}
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, has := s[keyword].(schema); has {
			closeObjects(inner)
		}
	}
	if s["x-kubernetes-int-or-string"] == true {
		// The templates put a fraction in quotes.
		s["type"] = []string{"number", "string"}
		delete(s, "anyOf")
	}
	maps.DeleteFunc(s, func(keyword string, _ any) bool {
		return keyword == "format" || strings.HasPrefix(keyword, "x-kubernetes-")
	})
}

func schemaOf[T any]() schema { return schemaOfType(reflect.TypeFor[T]()) }

// schemaOfType describes the JSON of a Kubernetes type: its fields and their types, and none of its other rules.
func schemaOfType(t reflect.Type) schema {
	switch t {
	case reflect.TypeFor[resource.Quantity](), reflect.TypeFor[intstr.IntOrString]():
		return schema{"type": []string{"string", "number"}}
	case reflect.TypeFor[metav1.ObjectMeta]():
		return schema{"type": "object"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOfType(t.Elem())
	case reflect.Slice:
		return schema{"type": "array", "items": schemaOfType(t.Elem())}
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": schemaOfType(t.Elem())}
	case reflect.Struct:
		return closedObject(fieldsOf(t))
	case reflect.String:
		return schema{"type": "string"}
	case reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.Int, reflect.Int32, reflect.Int64:
		return schema{"type": "integer"}
	default:
		return schema{}
	}
}

func fieldsOf(t reflect.Type) schema {
	fields := schema{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = schemaOfType(field.Type)
		} else if field.Anonymous {
			maps.Copy(fields, fieldsOf(field.Type))
		}
	}
	return fields
}
