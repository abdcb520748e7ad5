// Package gatetest has helpers for testing gates.
package gatetest

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/providers"
)

// Parse decodes YAML strictly.
func Parse[T any](t testing.TB, source string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(source), &value); err != nil {
		t.Fatalf("%v in %s", err, source)
	}
	return value
}

// Secrets serves the values as the keys of every Secret.
func Secrets(values map[string]string) secrets.Source {
	return func(context.Context, string) (map[string][]byte, bool) {
		data := map[string][]byte{}
		for key, value := range values {
			data[key] = []byte(value)
		}
		return data, true
	}
}

// Build makes a gate from the YAML of its spec.
func Build(t testing.TB, gateType providers.Type, connection providers.Connection, spec string) providers.Gate {
	t.Helper()
	gate, err := gateType.New(providers.Config{Policy: "test", Spec: Parse[v1alpha1.Gate](t, spec), Connection: connection,
		TTL: 15 * time.Second, MaxStale: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return gate
}

// Workload returns one with the given pods, of one GPU each, on the flavor h100.
func Workload(namespace string, pods int32) *providers.Workload {
	return &providers.Workload{Name: "train", Namespace: namespace, ClusterQueue: "gpu", PodSets: []providers.PodSet{{
		Name: "main", Count: pods, Flavors: map[corev1.ResourceName]string{"nvidia.com/gpu": "h100"},
		Requests: corev1.ResourceList{"nvidia.com/gpu": *resource.NewQuantity(int64(pods), resource.DecimalSI)},
		Pod: func() providers.Pod {
			return providers.Pod{Requests: providers.Resources{"nvidia.com/gpu": 1000, corev1.ResourcePods: 1000}}
		},
	}}}
}

// Read reads and prepares, as the cache would.
func Read(t testing.TB, gate providers.Gate, at time.Time, previous providers.Reading) providers.Reading {
	t.Helper()
	switch timed := gate.(type) {
	case providers.Timed:
		return timed.At(at)
	case providers.Metered:
		return timed.With(meter.NewBook().Open(timed.Budget(), at), at)
	}
	if gate.Key() == "" {
		return nil
	}
	reading, err := gate.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if preparer, ok := gate.(providers.Preparer); ok {
		return preparer.Prepare(reading, at, previous)
	}
	return reading
}
