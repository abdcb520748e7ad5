package manifest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/config/crd"
)

// A validator is the API server's own machinery, on one of our CRDs.
type validator struct {
	structural *schema.Structural
	openAPI    validation.SchemaValidator
	rules      *cel.Validator
}

// Definitions returns our CRDs.
func Definitions() ([]apiextensionsv1.CustomResourceDefinition, error) {
	names, err := fs.Glob(crd.Files, "*.yaml")
	definitions := make([]apiextensionsv1.CustomResourceDefinition, len(names))
	for i, name := range names {
		raw, readErr := crd.Files.ReadFile(name)
		if err := errors.Join(readErr, yaml.Unmarshal(raw, &definitions[i])); err != nil {
			return nil, err
		}
	}
	return definitions, err
}

var validators = sync.OnceValues(func() (map[string]*validator, error) {
	definitions, err := Definitions()
	if err != nil {
		return nil, err
	}
	byKind := map[string]*validator{}
	for _, definition := range definitions {
		if byKind[definition.Spec.Names.Kind], err = newValidator(definition.Spec.Versions[0].Schema.OpenAPIV3Schema); err != nil {
			return nil, err
		}
	}
	return byKind, nil
})

func newValidator(versioned *apiextensionsv1.JSONSchemaProps) (*validator, error) {
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(versioned, &props, nil); err != nil {
		return nil, err
	}
	structural, err := schema.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	openAPI, _, err := validation.NewSchemaValidator(&props)
	return &validator{structural, openAPI, cel.NewValidator(structural, true, celconfig.PerCallLimit)}, err
}

// IsOurs reports whether the document is meant for Sluice, even if its kind or version is misspelt.
func (d Document) IsOurs() bool {
	kind := strings.ToLower(d.GetKind())
	return strings.HasPrefix(d.GetAPIVersion(), v1alpha1.GroupVersion.Group) || kind == "gatepolicy" || kind == "gateprovider" || kind == "gateoverride"
}

// Admit does to one of our objects what `kubectl apply` would: it fills in defaults, and returns every refusal.
func (d Document) Admit(ctx context.Context) []error {
	byKind, err := validators()
	v := byKind[d.GetKind()]
	switch {
	case err != nil:
		return []error{err}
	case d.GetAPIVersion() != v1alpha1.GroupVersion.String():
		return []error{fmt.Errorf("apiVersion: must be %s", v1alpha1.GroupVersion)}
	case v == nil:
		return []error{fmt.Errorf("kind: must be one of %s", strings.Join(slices.Sorted(maps.Keys(byKind)), ", "))}
	}
	// Only a GateBudget's status is no subresource.
	if d.GetKind() != "GateBudget" {
		delete(d.Object, "status")
	}
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(d.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return []error{fmt.Errorf("metadata: %w", decodingWorded(err, d.Object))}
	}
	unknown = append(unknown, pruning.PruneWithOptions(d.Object, v.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	var refusals []error
	for _, path := range unknown {
		refusals = append(refusals, fmt.Errorf("%s: unknown field", path))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(d.Object, v.structural)
	defaulting.Default(d.Object, v.structural)
	invalid := field.ErrorList{field.Required(field.NewPath("metadata", "name"), "")}
	if metadata != nil {
		metadata.Namespace = ""
		invalid = apivalidation.ValidateObjectMeta(metadata, false, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	}
	invalid = append(invalid, validation.ValidateCustomResource(nil, d.Object, v.openAPI)...)
	invalid = append(invalid, listtype.ValidateListSetsAndMaps(nil, v.structural, d.Object)...)
	// The rules take the shape for granted.
	if len(invalid) == 0 {
		invalid, _ = v.rules.Validate(ctx, nil, v.structural, d.Object, nil, celconfig.RuntimeCELCostBudget)
	}
	return append(refusals, v.allWorded(invalid)...)
}
