package prometheus

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/alike"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/providers"
)

// maxKeys bounds the work that one Workload's lists can cause.
const maxKeys = 1024

// A key is the values of the match labels, in the order of their names.
type key string

// separator ends each value. It cannot occur in UTF-8, so no value can pose as two.
const separator = "\xff"

// A matcher picks a Workload's series out of a result.
type matcher struct {
	labels     []model.LabelName
	programs   []*expr.Program[[]string]
	selections alike.Pool[*selection]
	// anyCase is for a server that does not keep the letter case of labels or of their values.
	anyCase bool
}

func newMatcher(spec map[string]v1alpha1.Expression, anyCase bool) (*matcher, error) {
	m := &matcher{selections: alike.NewPool[*selection](), anyCase: anyCase}
	for _, label := range slices.Sorted(maps.Keys(spec)) {
		program, err := expr.Strings(spec[label])
		if err != nil {
			return nil, fmt.Errorf("match.%s: %w", label, err)
		}
		m.labels, m.programs = append(m.labels, model.LabelName(label)), append(m.programs, program)
	}
	return m, nil
}

func (q *question) NamedResources() map[string][]string {
	named := map[string][]string{}
	for i, label := range q.match.labels {
		named["match."+string(label)] = q.match.programs[i].Resources()
	}
	return named
}

type selection struct {
	keys []key
	err  error
}

// keysFor gives every combination of the values that match lists. With none, the gate does not apply.
func (m *matcher) keysFor(workload *providers.Workload) ([]key, error) {
	selected := providers.Memo(workload, m, func() *selection { return m.evaluate(workload) })
	return selected.keys, selected.err
}

func (m *matcher) evaluate(workload *providers.Workload) *selection {
	keys := []key{""}
	for i, program := range m.programs {
		values, err := program.Eval(workload)
		if err != nil {
			return &selection{err: fmt.Errorf("match.%s failed: %w", m.labels[i], err)}
		}
		if m.anyCase {
			values = inLowerCase(values)
		}
		slices.Sort(values)
		values = slices.Compact(values)
		if len(keys)*len(values) > maxKeys {
			return &selection{err: fmt.Errorf("match lists more than %d series", maxKeys)}
		}
		var longer []key
		for _, prefix := range keys {
			for _, value := range values {
				longer = append(longer, prefix+key(value+separator))
			}
		}
		if keys = longer; len(keys) == 0 {
			break
		}
	}
	if len(keys) != 1 {
		return &selection{keys: keys}
	}
	return m.selections.Share(string(keys[0]), &selection{keys: keys})
}

func (m *matcher) keyOf(series model.Metric) key {
	var k key
	for _, label := range m.labels {
		k += key(m.valueOf(series, label)) + separator
	}
	return k
}

func (m *matcher) valueOf(series model.Metric, label model.LabelName) string {
	if !m.anyCase {
		return string(series[label])
	}
	for name, value := range series {
		if strings.EqualFold(string(name), string(label)) {
			return strings.ToLower(string(value))
		}
	}
	return ""
}

func inLowerCase(values []string) (lower []string) {
	for _, value := range values {
		lower = append(lower, strings.ToLower(value))
	}
	return lower
}

func (m *matcher) labelsOf(k key) model.Metric {
	labels := model.Metric{}
	values := strings.Split(string(k), separator)
	for i, label := range m.labels {
		labels[label] = model.LabelValue(values[i])
	}
	return labels
}
