package query

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/replay"
	"sluice.dev/sluice/providers"
)

const (
	// firstSteps is few, as the number of series is not known yet.
	firstSteps = 100
	// mostSteps is within the 11,000 that Prometheus allows a query.
	mostSteps = 10_000
	// mostPoints, at up to 40 bytes each, fill half of the largest reply that is read.
	mostPoints = 200_000
	// azureRange is within both of Azure Monitor's limits: 32 days a query, and under 48 hours for steps below a minute.
	azureRange = 47 * time.Hour
)

// Range gives visit what Instant would have returned at each step. It asks in parts that fit the server's limits and ours.
func (c *Client) Range(ctx context.Context, promQL string, span replay.Span, timeout time.Duration, visit func(step int, samples model.Vector)) error {
	ceiling := mostSteps
	if c.AzureMonitor {
		ceiling = min(ceiling, 1+int(azureRange/span.Step))
	}
	steps := min(firstSteps, ceiling)
	for done := 0; done < span.Steps; {
		part := replay.Span{Start: span.At(done), Step: span.Step, Steps: min(steps, span.Steps-done)}
		request, cancel := context.WithTimeout(ctx, timeout)
		matrix, err := c.matrix(request, promQL, part)
		cancel()
		if err != nil {
			if ctx.Err() != nil || !askedTooMuch(err, part.Steps) {
				return err
			}
			ceiling = max(1, part.Steps/4)
			steps = ceiling
			continue
		}
		for i, samples := range byStep(matrix, part) {
			visit(done+i, samples)
		}
		done += part.Steps
		steps = min(ceiling, max(1, mostPoints/max(1, len(matrix))))
	}
	return nil
}

func (c *Client) matrix(ctx context.Context, promQL string, span replay.Span) (model.Matrix, *providers.ReadError) {
	asked := promv1.Range{Start: span.Start, End: span.At(span.Steps - 1), Step: span.Step}
	value, _, _, err := promv1.NewAPI(&transport{Client: c}).QueryRange(ctx, promQL, asked, timeoutOf(ctx))
	if known, ok := errors.AsType[*providers.ReadError](err); ok {
		return nil, known
	}
	matrix, ok := value.(model.Matrix)
	if err != nil || !ok || slices.Contains(matrix, nil) {
		return nil, &providers.ReadError{Summary: notAResult}
	}
	return matrix, nil
}

// askedTooMuch reports whether fewer steps may succeed. Servers tell of their limits only in words.
func askedTooMuch(err *providers.ReadError, steps int) bool {
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
	}
	if mentions("did not answer in time", "timed out", "deadline exceeded") {
		return steps > firstSteps
	}
	return steps > 1 && mentions("reply is larger than", tooManySeries, tooManyValues,
		"too many samples", "too many points", "maximum resolution", "time range exceeds",
		"maximum number of chunks", "aggregated chunks size limit", "maximum number of series")
}

// byStep turns series into one vector for each step. A step at which a series has no point lacks that series.
func byStep(matrix model.Matrix, span replay.Span) []model.Vector {
	vectors := make([]model.Vector, span.Steps)
	add := func(sample *model.Sample) {
		// Rounded, as the times travel as binary fractions.
		if step := int(sample.Timestamp.Time().Sub(span.Start).Round(span.Step) / span.Step); step >= 0 && step < span.Steps {
			vectors[step] = append(vectors[step], sample)
		}
	}
	for _, series := range matrix {
		for _, point := range series.Values {
			add(&model.Sample{Metric: series.Metric, Timestamp: point.Timestamp, Value: point.Value})
		}
		for _, point := range series.Histograms {
			add(&model.Sample{Metric: series.Metric, Timestamp: point.Timestamp, Histogram: point.Histogram})
		}
	}
	return vectors
}
