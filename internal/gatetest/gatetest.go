// Package gatetest is the contract that every gate must keep, and helpers for testing gates.
package gatetest

import (
	"context"
	"math"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/internal/text"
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
	gate, err := gateType.New(providers.Config{Policy: "test", Spec: Parse[v1alpha1.Gate](t, spec), Connection: connection, MaxStale: time.Minute})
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

// A Subject is a gate type under test, set up against a backend that answers.
type Subject struct {
	// New builds the same gate at every call.
	New func() providers.Gate
	// Passes and Held give Workloads that the gate finds Open and Closed with an empty ledger.
	Passes, Held func() *providers.Workload
}

// Contract checks what the cache and the decision code rely on.
func Contract(t *testing.T, subject Subject) {
	gate := subject.New()
	reading := Read(t, gate, time.Now(), nil)
	empty := func() providers.Ledger { return ledger.New().Against(time.Now()) }

	t.Run("equal gates have equal keys", func(t *testing.T) {
		if other := subject.New().Key(); other != gate.Key() {
			t.Errorf("%q and %q", gate.Key(), other)
		}
	})
	t.Run("verdicts repeat, also at once, and can be shown", func(t *testing.T) {
		var group sync.WaitGroup
		for want, workload := range map[providers.State]*providers.Workload{providers.Open: subject.Passes(), providers.Closed: subject.Held()} {
			for range 4 {
				group.Go(func() {
					verdict := gate.Judge(reading, workload, empty())
					if verdict.State != want || verdict.Reason == "" || verdict.Message == nil {
						t.Errorf("want %s with a reason and a message, have %+v", want, verdict)
					} else if message := verdict.Message.String(); message != text.ForOwner(message, text.MaxMessage) {
						t.Errorf("the message is not fit to show: %q", message)
					}
				})
			}
		}
		group.Wait()
	})
	if gate.Key() != "" {
		readingContract(t, subject, gate)
	}
	if claimer, ok := gate.(providers.Claimer); ok {
		claimContract(t, subject, gate, claimer, reading)
	}
	if describer, ok := gate.(providers.Describer); ok {
		t.Run("it describes itself with or without a reading", func(t *testing.T) {
			describer.Describe(nil, empty())
			if description := describer.Describe(reading, empty()); description.State == providers.Unknown || description.Message == "" {
				t.Errorf("%+v", description)
			}
		})
	}
}

func readingContract(t *testing.T, subject Subject, gate providers.Gate) {
	t.Run("no reading never admits", func(t *testing.T) {
		if verdict := gate.Judge(nil, subject.Passes(), ledger.New().Against(time.Now())); verdict.State == providers.Open {
			t.Errorf("%+v", verdict)
		}
	})
	t.Run("a read ends with its context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := subject.New().Read(ctx); err == nil {
			t.Error("it read all the same")
		}
	})
}

func claimContract(t *testing.T, subject Subject, gate providers.Gate, claimer providers.Claimer, reading providers.Reading) {
	t.Run("claims are known without a reading", func(t *testing.T) {
		claims := claimer.Claims(nil, subject.Passes())
		if len(claims) == 0 {
			t.Error("a running Workload would go uncounted")
		}
		for _, claim := range claims {
			if claim.Pool == "" || claim.Amount <= 0 || math.IsInf(claim.Amount, 0) {
				t.Errorf("%+v", claim)
			}
		}
	})
	t.Run("grants use up the room", func(t *testing.T) {
		book := ledger.New()
		for granted := 0; ; granted++ {
			workload := subject.Passes()
			if gate.Judge(reading, workload, book.Against(time.Now())).State != providers.Open {
				return
			} else if granted == 1000 {
				t.Fatal("still open after 1,000 grants")
			}
			for _, claim := range claimer.Claims(reading, workload) {
				book.Book(claim, time.Time{})
			}
		}
	})
}
