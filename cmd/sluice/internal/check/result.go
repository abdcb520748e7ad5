package check

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/text"
)

const (
	stateValid   = "Valid"
	stateSkipped = "Skipped"
	stateOpen    = "Open"
	stateUnknown = "Unknown"
	stateClosed  = "Closed"
	stateInvalid = "Invalid"
	longestLine  = 2048
)

// A Result is all that check found. Its JSON is the command's output.
type Result struct {
	// State is Open, Closed, Unknown or Invalid, or with --offline Valid.
	State    string             `json:"state"`
	Problems []manifest.Problem `json:"problems,omitempty"`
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
	var page bytes.Buffer
	for _, p := range r.Policies {
		heading := "Policy " + p.Name
		if p.Workload != "" {
			heading += ", " + p.Workload
		}
		heading += ": " + p.State
		if p.Shadow {
			heading += " (in Shadow mode, which admits regardless)"
		}
		page.WriteString(text.Line(heading, longestLine) + "\n")
		table := tabwriter.NewWriter(&page, 0, 0, 2, ' ', 0)
		for _, gate := range p.Gates {
			_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", gate.Name, gate.State, text.Line(gate.Message, longestLine))
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	for _, problem := range r.Problems {
		page.WriteString("Invalid: " + text.Line(problem.String(), longestLine) + "\n")
	}
	if r.State == stateValid {
		page.WriteString("Valid\n")
	}
	for _, note := range r.Notes {
		page.WriteString("Note: " + text.Line(note, longestLine) + "\n")
	}
	_, err := page.WriteTo(out)
	return err
}
