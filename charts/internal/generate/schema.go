package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// A schema is a JSON Schema.
type schema = map[string]any

const (
	label     = `[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?`
	subdomain = `[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?`
)

func valuesSchema(repository fs.FS, values []value) (schema, error) {
	shapes, err := shapesOfValues(repository)
	if err != nil {
		return nil, err
	}
	// Helm gives global to every subchart, and a parent chart's condition is commonly enabled.
	root := closedObject(schema{"global": schema{"type": "object"}, "enabled": schema{"type": "boolean"}})
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	for _, v := range values {
		shape, listed := shapes[v.name()]
		if !listed {
			if shape = schemaOfType(reflect.TypeOf(v.initial)); shape["type"] == "object" || shape["type"] == "array" {
				return nil, fmt.Errorf("%s is a map or a list, and needs an entry in shapesOfValues", v.name())
			}
		}
		shape = maps.Clone(shape)
		shape["description"] = v.description
		insert(root, v.path, shape)
	}
	return root, nil
}

func insert(object schema, path []string, shape schema) {
	properties := object["properties"].(schema)
	if len(path) == 1 {
		properties[path[0]] = shape
		return
	}
	if properties[path[0]] == nil {
		properties[path[0]] = closedObject(schema{})
	}
	insert(properties[path[0]].(schema), path[1:], shape)
}

// shapesOfValues has the schema of each value whose default does not tell all.
func shapesOfValues(repository fs.FS) (map[string]schema, error) {
	provider, providerErr := specOf("sluice.dev_gateproviders.yaml")
	policy, policyErr := specOf("sluice.dev_gatepolicies.yaml")
	alerts, alertsErr := alertNames(repository)
	stringMap := schemaOf[map[string]string]()
	return map[string]schema{
		"image.digest":                     {"type": "string", "pattern": `^(sha256:[0-9a-f]{64})?$`},
		"image.pullPolicy":                 {"enum": []corev1.PullPolicy{corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever}},
		"image.pullSecrets":                schemaOf[[]corev1.LocalObjectReference](),
		"providers":                        named(subdomain, provider),
		"policies":                         named(label, policy),
		"secrets":                          named(subdomain, stringMap),
		"serviceAccount.annotations":       stringMap,
		"preemptionGate.namespaceSelector": schemaOf[metav1.LabelSelector](),
		"replicas":                         {"type": "integer", "minimum": 0},
		"resources":                        schemaOf[corev1.ResourceRequirements](),
		"env":                              schemaOf[[]corev1.EnvVar](),
		"volumes":                          schemaOf[[]corev1.Volume](),
		"volumeMounts":                     schemaOf[[]corev1.VolumeMount](),
		"podLabels":                        stringMap,
		"podAnnotations":                   stringMap,
		"podSecurityContext":               schemaOf[corev1.PodSecurityContext](),
		"securityContext":                  schemaOf[corev1.SecurityContext](),
		"nodeSelector":                     stringMap,
		"tolerations":                      schemaOf[[]corev1.Toleration](),
		"affinity":                         schemaOf[corev1.Affinity](),
		"topologySpreadConstraints":        schemaOf[[]corev1.TopologySpreadConstraint](),
		"serviceMonitor.labels":            stringMap,
		"serviceMonitor.interval":          {"type": "string", "pattern": `^([0-9]+(h|m|s|ms))+$`},
		"prometheusRule.labels":            stringMap,
		"prometheusRule.alertLabels":       stringMap,
		"prometheusRule.disabled":          {"type": "array", "items": schema{"enum": alerts}},
		"dashboard.labels":                 stringMap,
		"dashboard.annotations":            stringMap,
		"networkPolicy.metricsFrom":        schemaOf[[]networkingv1.NetworkPolicyPeer](),
		"networkPolicy.egress":             schemaOf[[]networkingv1.NetworkPolicyEgressRule](),
	}, errors.Join(providerErr, policyErr, alertsErr)
}

func closedObject(properties schema) schema {
	return schema{"type": "object", "properties": properties, "additionalProperties": false}
}

// named is a map of objects by name. An entry may be null, which is how a later values file removes it.
func named(pattern string, object schema) schema {
	object = maps.Clone(object)
	object["type"] = []string{"object", "null"}
	return schema{"type": "object", "propertyNames": schema{"pattern": "^" + pattern + "$"}, "additionalProperties": object}
}

func alertNames(repository fs.FS) ([]string, error) {
	content, err := fs.ReadFile(repository, chart+"files/alerts.yaml")
	var file struct {
		Groups []struct{ Rules []struct{ Alert string } }
	}
	err = errors.Join(err, yaml.Unmarshal(content, &file))
	var names []string
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			names = append(names, rule.Alert)
		}
	}
	return names, err
}
