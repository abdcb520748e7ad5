package prometheus

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

const (
	reasonImplausible = "Implausible"
	mostLabelsShown   = 12
)

// A past is what earlier readings showed of one series. It is kept only for plausible and mustChangeWithin.
type past struct {
	// good is its last plausible sample, read at goodAt. That has had its value since changedAt.
	good              *model.Sample
	goodAt, changedAt time.Time
	// falseSince is the first of the implausible readings since.
	falseSince time.Time
}

// A sample is one of a reading, or an earlier one that stands in for it.
type sample struct {
	*model.Sample
	readAt time.Time
	// flaw is set if it is no answer.
	flaw *providers.Verdict
}

// weigh tells whether a sample can be believed, and notes it in the view.
func (q *question) weigh(read *model.Sample, outdated bool, before, v *view) sample {
	s, value := sample{Sample: read, readAt: v.readAt, flaw: q.flaw(read, outdated)}, float64(read.Value)
	if s.flaw != nil || q.plausible == nil && q.mustChangeWithin == 0 {
		return s
	}
	id := read.Metric.Fingerprint()
	p := before.pasts[id]
	defer func() { v.pasts[id] = p }()
	if q.plausible != nil && !q.plausible.contains(value) {
		if p.falseSince.IsZero() {
			p.falseSince = v.readAt
		}
		if p.good == nil || v.readAt.Sub(p.falseSince) >= q.maxStale {
			s.flaw = &providers.Verdict{Reason: reasonImplausible, Message: q.remark(read.Metric, func(series string) string {
				return fmt.Sprintf("the query gives %s%s, and only what is %s is plausible", text.Number(value), series, q.plausible)
			})}
			return s
		}
		s.Sample, s.readAt = p.good, p.goodAt
	} else {
		if p.good == nil || p.good.Value != read.Value {
			p.changedAt = v.readAt
		}
		p.good, p.goodAt, p.falseSince = read, v.readAt, time.Time{}
	}
	if q.mustChangeWithin > 0 && v.readAt.Sub(p.changedAt) > q.mustChangeWithin {
		frozen := text.Number(s.Value)
		s.flaw = &providers.Verdict{Reason: "Frozen", Message: q.remark(read.Metric, func(series string) string {
			return fmt.Sprintf("the query has given %s%s for over %s, so its source may be stuck",
				frozen, series, text.Duration(q.mustChangeWithin))
		})}
	}
	return s
}

// flaw explains a sample that is outdated, or not a finite number.
func (q *question) flaw(read *model.Sample, outdated bool) *providers.Verdict {
	unknown := func(reason, what, why string) *providers.Verdict {
		words := func(series string) string { return "the query gives " + what + series + why }
		return &providers.Verdict{Reason: reason, Message: q.remark(read.Metric, words)}
	}
	switch value := float64(read.Value); {
	case outdated:
		return unknown("Outdated", "no data", " since the backend's outage, or only a part")
	case read.Histogram != nil:
		return unknown("Histogram", "a native histogram", ", not a number")
	case math.IsNaN(value):
		return unknown("NaN", "NaN", ", as when 0 is divided by 0")
	case math.IsInf(value, 0):
		return unknown("Infinite", text.Number(value).String(), ", as when dividing by 0")
	default:
		return nil
	}
}

// wrongLabel explains a result that has series, of which none has some label that match names. No default stands in then.
func (q *question) wrongLabel(samples model.Vector) *providers.Verdict {
	at := slices.IndexFunc(q.match.labels, func(label model.LabelName) bool {
		return !slices.ContainsFunc(samples, func(s *model.Sample) bool { return s.Metric[label] != "" })
	})
	if at < 0 || len(samples) == 0 {
		return nil
	}
	present := map[string]bool{}
	for _, s := range samples {
		for label := range s.Metric {
			present[string(label)] = true
		}
	}
	delete(present, model.MetricNameLabel)
	have := "no labels"
	if names := slices.Sorted(maps.Keys(present)); len(names) > mostLabelsShown {
		have = strings.Join(names[:mostLabelsShown], ", ") + " and more"
	} else if len(names) > 0 {
		have = strings.Join(names, ", ")
	}
	return &providers.Verdict{Reason: "NoSuchLabel", Message: providers.Textf("no series has the label %s, which match names; they have %s", q.match.labels[at], have)}
}
