package prometheus

import (
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// A threshold stays open within toStayOpen, and opens only within the narrower toOpen.
type threshold struct {
	question
	toStayOpen, toOpen bounds
}

func newThreshold(q question, spec v1alpha1.Threshold) (providers.Gate, error) {
	outer := newBounds(spec)
	t := &threshold{question: q, toStayOpen: outer, toOpen: outer.narrowed(spec.Hysteresis)}
	if t.toOpen.empty() {
		return nil, errors.New("threshold.hysteresis: is so large that the gate could never open")
	}
	return t, nil
}

func (t *threshold) Screen(workload *providers.Workload) (bool, error) {
	keys, err := t.match.keysFor(workload)
	return len(keys) > 0, err
}

func (t *threshold) Prepare(reading providers.Reading, readAt time.Time, previous providers.Reading) providers.Reading {
	openByDefault := previous != nil && t.fallback != nil && t.toOpen.contains(*t.fallback)
	v := t.newView(reading, readAt, previous, func(g, was *group) {
		if was == nil && openByDefault || was != nil && was.staysOpen {
			t.judgeGroup(g, t.toStayOpen)
			g.staysOpen = g.staysOpen || g.verdict.Reason == reasonImplausible
		} else {
			t.judgeGroup(g, t.toOpen)
		}
	})
	v.openToSome = len(t.match.labels) > 0 && t.fallback != nil && t.toOpen.contains(*t.fallback)
	for _, g := range v.groups {
		v.openToSome = v.openToSome || g.verdict.State == providers.Open
	}
	return v
}

func (t *threshold) judgeGroup(g *group, needs bounds) {
	var flawed *providers.Verdict
	closed := false
	for i := range g.samples {
		sample := &g.samples[i]
		if sample.flaw != nil {
			flawed = sample.flaw
			continue
		}
		closed = closed || !needs.contains(float64(sample.Value))
		if g.worst == nil || t.excess(sample) > t.excess(g.worst) {
			g.worst = sample
		}
	}
	if flawed != nil && !closed {
		g.worst, g.verdict = nil, *flawed
		return
	}
	g.verdict, g.staysOpen = providers.Verdict{State: providers.Open, Reason: "WithinBounds"}, !closed
	relation := "which is"
	if needs = t.toStayOpen; closed {
		relation, needs = "needs", t.toOpen
		g.verdict = providers.Verdict{State: providers.Closed, Reason: "OutOfBounds"}
	}
	worst := g.worst
	g.verdict.Message = t.remark(worst.Metric, func(series string) string {
		return fmt.Sprintf("%s%s at %s, %s %s", text.Number(worst.Value), series, text.Clock(worst.readAt), relation, needs)
	})
}

func (t *threshold) excess(sample *sample) float64 {
	return t.toStayOpen.excess(float64(sample.Value))
}

func (t *threshold) Judge(reading providers.Reading, workload *providers.Workload, _ providers.Ledger) providers.Verdict {
	v, isView := reading.(*view)
	keys, err := t.match.keysFor(workload)
	if !isView || err != nil {
		return providers.Verdict{}
	}
	verdict := t.worstOf(v, keys).verdict
	if verdict.State == providers.Closed {
		verdict.Own = v.openToSome
	}
	return verdict
}

func (t *threshold) worstOf(v *view, keys []key) group {
	var worst group
	for i, k := range keys {
		if g := t.groupFor(v, k); i == 0 || t.worse(g, worst) {
			worst = g
		}
	}
	return worst
}

func (t *threshold) groupFor(v *view, k key) group {
	if !t.usable(v, k) {
		return group{verdict: t.unknown(v, k)}
	}
	if g := v.groups[k]; g != nil {
		return *g
	}
	verdict := providers.Verdict{State: providers.Open, Reason: "WithinBounds",
		Message: providers.Textf("no data%s, so the default %s, needs %s", absent{t.match, k}, text.Number(*t.fallback), &t.toOpen)}
	if !t.toOpen.contains(*t.fallback) {
		verdict.State, verdict.Reason = providers.Closed, "DefaultOutOfBounds"
	}
	return group{worst: &sample{Sample: &model.Sample{Value: model.SampleValue(*t.fallback)}}, verdict: verdict}
}

func (t *threshold) worse(a, b group) bool {
	switch {
	case a.verdict.State != b.verdict.State:
		return severity(a.verdict.State) > severity(b.verdict.State)
	case a.verdict.State == providers.Unknown:
		// The series lost last decides when onUnknown applies.
		return !b.verdict.UnknownSince.IsZero() && (a.verdict.UnknownSince.IsZero() || a.verdict.UnknownSince.After(b.verdict.UnknownSince))
	default:
		return t.excess(a.worst) > t.excess(b.worst)
	}
}

func (t *threshold) Describe(reading providers.Reading, _ providers.Ledger) providers.Description {
	description := providers.Description{}
	t.toStayOpen.describe(&description)
	v, ok := reading.(*view)
	if !ok {
		return description
	}
	if len(v.keys) == 0 && t.fallback == nil {
		description.Message = "the query gives no data"
		return description
	}
	if v.wrongLabel != nil {
		description.Message = v.wrongLabel.Message.String()
		return description
	}
	worst := t.worstOf(v, t.keysOrBlank(v))
	description.State, description.Message = worst.verdict.State, inStatus(worst.verdict.Message)
	if worst.worst != nil {
		description.Value = new(float64(worst.worst.Value))
	}
	if worst.verdict.State == providers.Closed {
		t.toOpen.describe(&description)
	}
	if len(v.keys) > 1 {
		open := 0
		for _, g := range v.groups {
			if g.verdict.State == providers.Open {
				open++
			}
		}
		description.Message += fmt.Sprintf(" (%d of %d matches open)", open, len(v.keys))
	}
	return description
}

// keysOrBlank gives the view's keys or, if the result is empty, one that stands for any.
func (q *question) keysOrBlank(v *view) []key {
	if len(v.keys) == 0 {
		return []key{q.match.keyOf(nil)}
	}
	return v.keys
}
