package prometheus

import (
	"fmt"

	"github.com/prometheus/common/model"
)

// A remark is a message about one series. Its other labels may say whose it is, so the owner of a Workload sees only
// those that match names.
type remark struct {
	match  *matcher
	series model.Metric
	words  func(forSeries string) string
}

func (q *question) remark(series model.Metric, words func(forSeries string) string) *remark {
	return &remark{q.match, series, words}
}

func (r *remark) String() string { return r.words(r.match.forOwner(r.series)) }

// inStatus words a message for operators, who see every label.
func inStatus(message fmt.Stringer) string {
	if r, ok := message.(*remark); ok {
		return r.words(forOperator(r.series))
	}
	return message.String()
}

func (m *matcher) forOwner(series model.Metric) string { return absent{m, m.keyOf(series)}.String() }

// forOperator leaves out the metric's name, which the query shows.
func forOperator(series model.Metric) string {
	labels := series.Clone()
	delete(labels, model.MetricNameLabel)
	return forLabels(labels)
}

// absent names the series that a key would have matched.
type absent struct {
	match *matcher
	key   key
}

func (a absent) String() string { return forLabels(a.match.labelsOf(a.key)) }

func forLabels(labels model.Metric) string {
	if len(labels) == 0 {
		return ""
	}
	return " for " + model.LabelSet(labels).String()
}
