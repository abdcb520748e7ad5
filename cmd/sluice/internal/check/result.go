package check

import (
	"io"
	"slices"
	"strings"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/cmd/sluice/internal/screen"
)

const (
	stateValid   = "Valid"
	stateSkipped = "Skipped"
	stateOpen    = "Open"
	stateUnknown = "Unknown"
	stateClosed  = "Closed"
	stateInvalid = "Invalid"
)

// A Result is all that check found. Its JSON is the command's output.
type Result struct {
	// State is Open, Closed, Unknown or Invalid, or with --offline Valid.
	State    string             `json:"state"`
	Problems []manifest.Problem `json:"problems,omitempty"`
	// Warnings do not change State.
	Warnings []manifest.Problem `json:"warnings,omitempty"`
	Policies []PolicyResult     `json:"policies,omitempty"`
	Notes    []string           `json:"notes,omitempty"`
}

// A PolicyResult is one policy's verdict, on one Workload if the files have any.
type PolicyResult struct {
	Name     string `json:"name"`
	Workload string `json:"workload,omitempty"`
	// Shadow is set if the controller would admit whatever State is.
	Shadow bool         `json:"shadow,omitempty"`
	State  string       `json:"state"`
	Gates  []GateResult `json:"gates"`
}

// A GateResult is one gate's verdict.
type GateResult struct {
	Name    string   `json:"name"`
	State   string   `json:"state"`
	Value   *float64 `json:"value,omitempty"`
	Bound   string   `json:"bound,omitempty"`
	Message string   `json:"message"`
	// Query is that of a promql gate that is Unknown.
	Query string `json:"query,omitempty"`
}

// worse prefers Closed to Unknown: one closed gate settles the matter, whatever the others would say.
func worse(a, b string) string {
	order := []string{stateOpen, stateUnknown, stateClosed}
	return order[max(0, slices.Index(order, a), slices.Index(order, b))]
}

func (p *PolicyResult) add(gate GateResult) {
	p.Gates, p.State = append(p.Gates, gate), worse(p.State, gate.State)
}

func (r *Result) conclude() *Result {
	for _, p := range r.Policies {
		r.State = worse(r.State, p.State)
	}
	if len(r.Problems) > 0 {
		r.State = stateInvalid
	}
	return r
}

// ExitStatus is 0 for Open or Valid, 1 for Closed, 2 for Unknown and 3 for Invalid.
func (r *Result) ExitStatus() int {
	return slices.Index([]string{stateClosed, stateUnknown, stateInvalid}, r.State) + 1
}

// WriteText prints the result for a person.
func (r *Result) WriteText(out io.Writer) error {
	page := screen.New(out)
	for _, p := range r.Policies {
		subject, shadow := "", ""
		if p.Workload != "" {
			subject = ", " + p.Workload
		}
		if p.Shadow {
			shadow = " (in Shadow mode, which admits regardless)"
		}
		page.Line("Policy ", p.Name, subject, ": ", screen.State(p.State), shadow)
		var rows []screen.Row
		for _, gate := range p.Gates {
			rows = append(rows, screen.Row{gate.Name, screen.State(gate.State), gate.Message})
			if gate.Query != "" {
				rows = append(rows, screen.Row{"", "", "query: " + strings.Join(strings.Fields(gate.Query), " ")})
			}
		}
		page.Table("  ", rows)
	}
	for _, problem := range r.Problems {
		page.Line(screen.State(stateInvalid), ": ", problem)
	}
	for _, warning := range r.Warnings {
		page.Line("Warning: ", warning)
	}
	if r.State == stateValid {
		page.Line(screen.State(stateValid))
	}
	page.Notes(r.Notes)
	return page.Flush()
}
