// Package prometheus is the promql gate: a threshold or headroom on the result of an instant query.
package prometheus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/webclient"
	"sluice.dev/sluice/prometheus/internal/query"
	"sluice.dev/sluice/providers"
)

const backendName = "prometheus"

// Backend connects to a GateProvider's prometheus.
func Backend() providers.Backend {
	return webclient.Backend(backendName, func(spec v1alpha1.GateProviderSpec) *v1alpha1.Endpoint { return spec.Prometheus })
}

// Type builds promql gates.
func Type() providers.Type {
	return providers.Type{
		Name: "promql", Backends: []string{backendName}, New: newGate,
		Waivable: func(spec v1alpha1.Gate) bool { return spec.PromQL.Threshold != nil },
	}
}

func newGate(config providers.Config) (providers.Gate, error) {
	spec := config.Spec.PromQL
	web, ok := config.Connection.(*webclient.Client)
	if !ok {
		return nil, errors.New("provider: is not a prometheus provider")
	}
	match, err := newMatcher(spec.Match, web.IsAzureMonitor())
	if err != nil {
		return nil, err
	}
	q := question{
		client: &query.Client{Web: web, AzureMonitor: web.IsAzureMonitor()}, promQL: spec.Query, match: match, fallback: spec.Default,
		ttl: config.TTL, maxStale: config.MaxStale,
	}
	if q.mustChangeWithin, err = spec.MustChangeWithin.Or(0); err != nil {
		return nil, fmt.Errorf("mustChangeWithin: %w", err)
	}
	if r := spec.Plausible; r != nil {
		if q.plausible = new(newBounds(v1alpha1.Threshold{Below: r.Below, AtMost: r.AtMost, Above: r.Above, AtLeast: r.AtLeast})); q.plausible.empty() {
			return nil, errors.New("plausible: no value is within these bounds")
		}
	}
	switch {
	case spec.Threshold != nil:
		return newThreshold(q, *spec.Threshold)
	case spec.Headroom != nil:
		return newHeadroom(q, *spec.Headroom, config.Spec.Provider)
	default:
		return nil, errors.New("threshold: is required, or else headroom")
	}
}

// A question is what threshold and headroom gates have in common.
type question struct {
	client        *query.Client
	promQL        string
	match         *matcher
	fallback      *float64
	ttl, maxStale time.Duration
	// plausible may be nil, and mustChangeWithin 0.
	plausible        *bounds
	mustChangeWithin time.Duration
}

// Key ignores the newline that a YAML block ends in.
func (q *question) Key() string { return strings.TrimSpace(q.promQL) }

func (q *question) Read(ctx context.Context) (providers.Reading, error) {
	return q.client.Instant(ctx, q.promQL)
}

func (q *question) ReadAfter(ctx context.Context, outage time.Time) (providers.Reading, error) {
	return q.client.InstantAfter(ctx, q.promQL, outage)
}

// answerOf takes what either kind of read gave.
func answerOf(reading providers.Reading) query.Answer {
	if answer, ok := reading.(query.Answer); ok {
		return answer
	}
	samples, _ := reading.(model.Vector)
	return query.Answer{Samples: samples}
}
