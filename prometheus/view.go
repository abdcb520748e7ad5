package prometheus

import (
	"math"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// A view is a result grouped by the match labels, with each group judged as far as it can be without a Workload.
type view struct {
	readAt time.Time
	// keys is in order, so that ties fall the same way at every reading.
	keys   []key
	groups map[key]*group
	// openToSome is set if some Workloads would pass, so that the others are held for a reason of their own.
	openToSome bool
	// began is the first of the readings that lead up to this one without a gap.
	began time.Time
	// lost holds when a group that had been usable ceased to be.
	lost map[key]time.Time
}

type group struct {
	samples []*model.Sample
	// worst is the sample that verdict is about.
	worst   *model.Sample
	verdict providers.Verdict
	// identity is the fingerprint of a headroom's one series.
	identity string
}

// newView groups a reading. judge fills in a group, and is given the same group of the previous view, if any.
func (q *question) newView(reading providers.Reading, readAt time.Time, previous providers.Reading, judge func(g, was *group)) *view {
	v := &view{readAt: readAt, began: readAt, groups: map[key]*group{}, lost: map[key]time.Time{}}
	samples, _ := reading.(model.Vector)
	for _, sample := range samples {
		k := q.match.keyOf(sample.Metric)
		if v.groups[k] == nil {
			v.groups[k], v.keys = &group{}, append(v.keys, k)
		}
		v.groups[k].samples = append(v.groups[k].samples, sample)
	}
	slices.Sort(v.keys)
	before, ok := previous.(*view)
	if !ok {
		before = &view{began: readAt}
	}
	for k, g := range v.groups {
		judge(g, before.groups[k])
	}
	q.carryLosses(before, v)
	return v
}

// carryLosses makes onUnknown count from when a series went away, not from when the gate started.
func (q *question) carryLosses(before, v *view) {
	v.began = before.began
	for k, at := range before.lost {
		if !q.usable(v, k) && v.readAt.Sub(at) <= q.maxStale {
			v.lost[k] = at
		}
	}
	for _, keys := range [][]key{before.keys, v.keys} {
		for _, k := range keys {
			if q.usable(before, k) && !q.usable(v, k) {
				v.lost[k] = v.readAt
			}
		}
	}
}

func (q *question) usable(v *view, k key) bool {
	if g := v.groups[k]; g != nil {
		return g.verdict.State != providers.Unknown
	}
	return q.fallback != nil
}

// unknown explains a key that has no usable series.
func (q *question) unknown(v *view, k key) providers.Verdict {
	verdict := providers.Verdict{Reason: "NoData", Message: providers.Textf("the query gives no data%s", absent{q.match, k}), Own: len(v.keys) > 0}
	if g := v.groups[k]; g != nil {
		verdict = g.verdict
	}
	since, wasLost := v.lost[k]
	if !wasLost {
		since = v.began
	}
	// One bad reading is not an outage, however long the TTL.
	if v.readAt.After(since) {
		verdict.UnknownSince = since
	}
	return verdict
}

// flaw explains a sample that is not a finite number.
func (q *question) flaw(sample *model.Sample) (providers.Verdict, bool) {
	series, value := shown{q.match, sample.Metric}, float64(sample.Value)
	switch {
	case sample.Histogram != nil:
		return providers.Verdict{Reason: "Histogram", Message: providers.Textf("the query gives a native histogram%s, not a number", series)}, true
	case math.IsNaN(value):
		return providers.Verdict{Reason: "NaN", Message: providers.Textf("the query gives NaN%s, as when 0 is divided by 0", series)}, true
	case math.IsInf(value, 0):
		return providers.Verdict{Reason: "Infinite", Message: providers.Textf("the query gives %s%s, as when dividing by 0", text.Number(value), series)}, true
	default:
		return providers.Verdict{}, false
	}
}

// severity orders states for summing up. Closed outranks Unknown, so that onUnknown: Admit never passes a known bad series.
func severity(state providers.State) int {
	return [...]int{providers.Open: 0, providers.Unknown: 1, providers.Closed: 2}[state]
}
