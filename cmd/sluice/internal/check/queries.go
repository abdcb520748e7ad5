package check

import (
	"fmt"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
)

// queryWarnings are no problems, since VictoriaMetrics takes more than PromQL, and so may a newer Prometheus.
func queryWarnings(b *manifest.Bundle) (warnings []manifest.Problem) {
	for _, p := range b.Policies {
		for i, gate := range p.Spec.Gates {
			if gate.PromQL == nil {
				continue
			}
			if err := parse(gate.PromQL.Query); err != nil {
				warnings = append(warnings, b.PolicyProblem(p.Name, fmt.Errorf("spec.gates[%d].promql.query: %w", i, err)))
			}
		}
	}
	return warnings
}

func parse(query string) error {
	parsed, err := parser.ParseExpr(query)
	switch {
	case err != nil:
		return fmt.Errorf("is not PromQL: %w", err)
	case parsed.Type() != parser.ValueTypeVector && parsed.Type() != parser.ValueTypeScalar:
		return fmt.Errorf("gives a %s, and a gate needs one number for each series", parser.DocumentedType(parsed.Type()))
	default:
		return nil
	}
}

// addQueries gives each Unknown gate its query, since a wrong name in that is the usual cause.
func (r *Result) addQueries(policies []v1alpha1.GatePolicy) {
	queries := map[[2]string]string{}
	for _, p := range policies {
		for _, gate := range p.Spec.Gates {
			if gate.PromQL != nil {
				queries[[2]string{p.Name, gate.Name}] = strings.TrimSpace(gate.PromQL.Query)
			}
		}
	}
	for _, p := range r.Policies {
		for i, gate := range p.Gates {
			if gate.State == stateUnknown {
				p.Gates[i].Query = queries[[2]string{p.Name, gate.Name}]
			}
		}
	}
}
