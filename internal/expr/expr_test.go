package expr_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
)

func twoPodSets() *providers.Workload {
	w := gatetest.Workload("team-a", 2)
	w.Priority, w.NamespaceLabels = 100, map[string]string{"team": "vision"}
	w.PodSets = append(w.PodSets, providers.PodSet{
		Name: "launcher", Count: 1, Annotations: map[string]string{"seats": "3"}, NodeLabels: map[string]string{"zone": "a"},
		Flavors:  map[corev1.ResourceName]string{"cpu": "general", "nvidia.com/gpu": "l4"},
		Requests: corev1.ResourceList{"cpu": resource.MustParse("1500m"), "nvidia.com/gpu": resource.MustParse("0")},
	})
	return w
}

func TestTheseAreTrue(t *testing.T) {
	for _, source := range []v1alpha1.Expression{
		"workload.pods * 2 == 6 && workload.pods * 0.5 == 1.5 && 0.5 + workload.pods > 3 && workload.pods / 2 == 1",
		"workload.requests['cpu'] * 2 == 3 && 2 * workload.requests.cpu * 0.5 - 1 == 0.5 && workload.requests['cpu'] / workload.pods == 0.5",
		"workload.requests['amd.com/gpu'] == 0 && !('amd.com/gpu' in workload.requests) && workload.requests['nvidia.com/gpu'] > 1",
		"workload.flavors == ['general', 'h100', 'l4']",
		"workload.flavorsByResource['nvidia.com/gpu'] == ['h100'] && workload.flavorsByResource['memory'] == []",
		"workload.podSets.map(p, p.name + string(p.count)) == ['main2', 'launcher1']",
		"workload.podSets.exists(p, p.nodeLabels[?'zone'].orValue('') == 'a' && double(p.annotations['seats']) * p.count == 3.0)",
		"workload.namespace.startsWith('team-') && workload.namespaceLabels['team'].upperAscii() == 'VISION' && workload.priority >= 99.5",
		"!has(workload.priorityClass) && has(workload.clusterQueue) && size(workload.labels) == 0",
		"workload.podSets.map(p, p.count).sum() == 3 && workload.podSets.map(p, p.requests['cpu']).sum() == 1.5 && workload.podSets.filter(p, false).map(p, p.count).sum() == 0",
		"[1, 0.5].sum() == 1.5 && workload.podSets.map(p, p.count * 0.5).sum() == 1.5 && workload.maxRunSeconds == 0",
		"math.ceil(workload.requests['cpu']) == 2.0 && [1] + [2] == [1, 2] && duration('1m') + duration('1m') == duration('2m')",
	} {
		program, err := expr.Bool(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if result, err := program.Eval(twoPodSets()); !result {
			t.Errorf("%s is not true: %v", source, err)
		}
	}
}

func TestAnExpressionThatRunsTooLongFails(t *testing.T) {
	program, err := expr.ResponseBool("response.exists(e, e == workload.namespace)")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := program.EvalResponse(twoPodSets(), make([]string, 100_000)); !errors.Is(err, expr.ErrTooSlow) {
		t.Error(err)
	}
}

func TestMistakesAreFoundAtLoadingOrElseAtEvaluation(t *testing.T) {
	// Time stands still in the bubble, so that the cost limit is what ends a long loop.
	synctest.Test(t, testMistakes)
}

func testMistakes(t *testing.T) {
	again := func(start, step string, times int) string { return "size(" + start + strings.Repeat(step, times) + ")" }
	hundred := "[" + strings.Repeat("1,", 99) + "1]"
	for source, want := range map[string]string{
		"workload.podSets[0].cuont":     "load: line 1, column 20: undefined field 'cuont'",
		"pods":                          "load: line 1, column 1: undeclared reference to 'pods'",
		"response.x":                    "load: line 1, column 1: undeclared reference",
		"workload.annotations['seats']": "load: must give a number, not string",
		"workload.name * 2":             "load: line 1, column 15: found no matching overload",
		"dyn(workload.name)":            "run: must give a number, not string",
		"dyn(workload.name) * 2":        "run: no such overload",
		"workload.podSets[5].count":     "run: index out of bounds",
		"[1, workload.name].sum()":      "run: sum: the list has a string",
		"1 / (workload.pods - 3)":       "run: division by zero",
		strings.ReplaceAll("size(L.map(a, L.map(b, L.map(c, L.map(d, 1)))))", "L", hundred): "run: actual cost limit exceeded",

		again("[1]", ".map(x, {x: x})", 24):            "load: is too complex",
		again("[1]", ".map(x, [x, x])", 60):            "load: is too complex",
		again("[[1]]", ".map(x, x + x)", 60):           "load: is too complex",
		again("optional.of(1)", ".optMap(x, 1)", 60):   "load: is too complex",
		again("[1]", ".map(x, [x, x])", 8):             "run: <nil>",
		again("[1]", ".filter(x, x > 0 && x < 9)", 30): "run: <nil>",
	} {
		program, err := expr.Number(v1alpha1.Expression(source))
		have := fmt.Sprint("load: ", err)
		if err == nil {
			_, err = program.Eval(twoPodSets())
			have = fmt.Sprint("run: ", err)
		}
		if !strings.HasPrefix(have, want) {
			t.Errorf("%.40s: want %q, have %q", source, want, have)
		}
	}
}

func TestTheResourcesThatAnExpressionNamesAreFound(t *testing.T) {
	for source, want := range map[v1alpha1.Expression]string{
		"workload.requests['a/b'] > 0 && workload.requests.cpu > workload.requests['a/b']": "a/b cpu",
		"workload.podSets.exists(s, s.requests[?'a'].orValue(0) > 0)":                      "a",
		"'a' in workload.requests || has(workload.requests.b)":                             "a b",
		"workload.requests.?a.hasValue()":                                                  "a",
		"'h100' in workload.flavorsByResource['a']":                                        "a",
		"workload.requests[workload.name] > 0":                                             "",
		"workload.labels['requests'] == 'a' && workload.labels.cpu == ''":                  "",
		"response.requests['a'] > 0":                                                       "",
	} {
		program, err := expr.ResponseBool(source)
		if err != nil {
			t.Fatal(source, err)
		}
		if got := strings.Join(program.Resources(), " "); got != want {
			t.Errorf("%s: want %q, have %q", source, want, got)
		}
	}
}
