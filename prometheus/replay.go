package prometheus

import (
	"context"
	"iter"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/replay"
	"sluice.dev/sluice/providers"
)

var _ replay.Gate = (*threshold)(nil)

func (t *threshold) History(ctx context.Context, span replay.Span, timeout time.Duration, visit func(int, providers.Reading)) error {
	return t.client.Range(ctx, t.promQL, span, timeout, func(step int, samples model.Vector) { visit(step, samples) })
}

func (t *threshold) Matches(reading providers.Reading) iter.Seq2[string, providers.State] {
	return func(yield func(string, providers.State) bool) {
		v, isView := reading.(*view)
		if !isView || len(t.match.labels) == 0 {
			return
		}
		for _, k := range v.keys {
			if !yield(string(k), v.groups[k].verdict.State) {
				return
			}
		}
	}
}

func (t *threshold) Unmatched() providers.State {
	return t.groupFor(&view{}, t.match.keyOf(nil)).verdict.State
}

func (t *threshold) MatchName(id string) string {
	return model.LabelSet(t.match.labelsOf(key(id))).String()
}
