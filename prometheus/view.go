package prometheus

import (
	"slices"
	"time"

	"github.com/prometheus/common/model"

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
	lost  map[key]time.Time
	pasts map[model.Fingerprint]past
	// wrongLabel is the verdict on every key without a series, if it is set.
	wrongLabel *providers.Verdict
}

type group struct {
	samples []sample
	// worst is the sample that verdict is about.
	worst   *sample
	verdict providers.Verdict
	// staysOpen is set if a threshold was Open, and has had only implausible values since.
	staysOpen bool
	// identity is the fingerprint of a headroom's one series.
	identity string
}

// newView groups a reading. judge fills in a group, and is given the same group of the previous view, if any.
func (q *question) newView(reading providers.Reading, readAt time.Time, previous providers.Reading, judge func(g, was *group)) *view {
	v := &view{readAt: readAt, began: readAt, groups: map[key]*group{}, lost: map[key]time.Time{}, pasts: map[model.Fingerprint]past{}}
	before, ok := previous.(*view)
	if !ok {
		before = &view{began: readAt}
	}
	answer := answerOf(reading)
	v.wrongLabel = q.wrongLabel(answer.Samples)
	for _, sample := range answer.Samples {
		k := q.match.keyOf(sample.Metric)
		if v.groups[k] == nil {
			v.groups[k], v.keys = &group{}, append(v.keys, k)
		}
		v.groups[k].samples = append(v.groups[k].samples, q.weigh(sample, answer.Outdated[sample], before, v))
	}
	slices.Sort(v.keys)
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
	return q.fallback != nil && v.wrongLabel == nil
}

// unknown explains a key that has no usable series.
func (q *question) unknown(v *view, k key) providers.Verdict {
	verdict := providers.Verdict{Reason: "NoData", Message: providers.Textf("the query gives no data%s", absent{q.match, k}), Own: len(v.keys) > 0}
	if g := v.groups[k]; g != nil {
		verdict = g.verdict
	} else if v.wrongLabel != nil {
		verdict = *v.wrongLabel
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

// severity orders states for summing up. Closed outranks Unknown, so that onUnknown: Admit never passes a known bad series.
func severity(state providers.State) int {
	return [...]int{providers.Open: 0, providers.Unknown: 1, providers.Closed: 2}[state]
}
