package prometheus

import (
	"context"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

// A gate that starts looks back over as many readings as the default ttl gives in an hour, within these times.
const (
	readingsRecalled = 240
	shortestHistory  = time.Hour
	longestHistory   = 24 * time.Hour
)

var (
	_ readings.Historian = (*threshold)(nil)
	_ readings.Historian = (*headroom)(nil)
)

func (q *question) NeedsHistory() bool { return q.mustChangeWithin > 0 }

func (t *threshold) NeedsHistory() bool { return t.toOpen != t.toStayOpen || t.question.NeedsHistory() }

func (q *question) Recall(ctx context.Context, reading providers.Reading, readAt time.Time) (providers.Reading, error) {
	return q.recall(ctx, reading, readAt, func(_, _ *group) {})
}

// Recall has a match closed only if it was beyond the bound and has not come back. A gap changes nothing.
func (t *threshold) Recall(ctx context.Context, reading providers.Reading, readAt time.Time) (providers.Reading, error) {
	return t.recall(ctx, reading, readAt, func(kept, then *group) {
		needs := t.toOpen
		if kept.staysOpen {
			needs = t.toStayOpen
		}
		t.judgeGroup(then, needs)
		if then.verdict.State != providers.Unknown {
			kept.staysOpen = then.staysOpen
		}
	})
}

// recall goes through what the gate would have read, and has follow update what is kept of each group. The view that
// it gives has no verdicts and begins now, so that no time in the past counts towards onUnknown.
func (q *question) recall(
	ctx context.Context, reading providers.Reading, readAt time.Time, follow func(kept, then *group),
) (providers.Reading, error) {
	window := min(max(readingsRecalled*q.ttl, shortestHistory), longestHistory)
	window = max(window, q.mustChangeWithin+q.ttl)
	var last providers.Reading
	recalled := &view{readAt: readAt, began: readAt, groups: map[key]*group{}}
	err := q.client.Before(ctx, q.promQL, answerOf(reading).Samples, window, q.ttl, func(ago time.Duration, samples model.Vector) {
		then := q.newView(samples, readAt.Add(-ago), last, func(_, _ *group) {})
		for k, g := range then.groups {
			if recalled.groups[k] == nil {
				recalled.groups[k] = &group{staysOpen: true}
			}
			follow(recalled.groups[k], g)
		}
		last, recalled.pasts = then, then.pasts
	})
	if err != nil || len(recalled.groups) == 0 {
		return nil, err
	}
	return recalled, nil
}
