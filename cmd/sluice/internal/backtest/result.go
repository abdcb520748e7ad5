package backtest

import (
	"fmt"
	"io"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/cmd/sluice/internal/screen"
	"sluice.dev/sluice/internal/text"
)

const (
	matchesShown = 10
	minuteLayout = "2006-01-02 15:04Z"
)

// A Result is all that backtest found. Its JSON is the command's output.
type Result struct {
	Gates    []GateResult       `json:"gates,omitempty"`
	Failures []Failure          `json:"failures,omitempty"`
	Problems []manifest.Problem `json:"problems,omitempty"`
	Notes    []string           `json:"notes,omitempty"`
}

// A Failure is a gate whose history could not be read.
type Failure struct {
	Policy  string `json:"policy"`
	Gate    string `json:"gate"`
	Message string `json:"message"`
}

// A GateResult is one gate's past. Its Summary and Periods are of the gate at its worst, as a policy's status shows it.
type GateResult struct {
	Policy      string             `json:"policy"`
	Name        string             `json:"name"`
	Bound       string             `json:"bound"`
	Threshold   v1alpha1.Threshold `json:"threshold"`
	Since       time.Time          `json:"since"`
	Until       time.Time          `json:"until"`
	StepSeconds float64            `json:"stepSeconds"`
	Summary
	// Matches has those that were closed most first.
	Matches []MatchResult `json:"matches,omitempty"`
	Periods []Period      `json:"periods"`

	columns []column
}

// A MatchResult is the past of the Workloads that match one set of labels.
type MatchResult struct {
	Match string `json:"match"`
	Summary
}

// A Summary has the share of time, from 0 to 1, spent in each state.
type Summary struct {
	Open           float64 `json:"open"`
	Closed         float64 `json:"closed"`
	Unknown        float64 `json:"unknown"`
	LongestClosure *Period `json:"longestClosure,omitempty"`
	// Flaps counts the changes from Open to Closed and back.
	Flaps int `json:"flaps"`
}

// A Period is a stretch of time in one state.
type Period struct {
	State string    `json:"state"`
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// ExitStatus is 3 for invalid input, 1 if a backend failed, and else 0.
func (r *Result) ExitStatus() int {
	if len(r.Problems) > 0 {
		return 3
	}
	return min(1, len(r.Failures))
}

// WriteText prints the result for a person.
func (r *Result) WriteText(out io.Writer) error {
	page := screen.New(out)
	for _, gate := range r.Gates {
		page.Gap()
		gate.write(page)
	}
	if len(r.Failures)+len(r.Problems)+len(r.Notes) > 0 {
		page.Gap()
	}
	for _, failure := range r.Failures {
		page.Line("Policy ", failure.Policy, ", gate ", failure.Gate, " could not be replayed: ", failure.Message)
	}
	for _, problem := range r.Problems {
		page.Line(screen.State("Invalid"), ": ", problem)
	}
	page.Notes(r.Notes)
	return page.Flush()
}

func (g *GateResult) write(page *screen.Page) {
	hysteresis := ""
	if g.Threshold.Hysteresis > 0 {
		hysteresis = " with hysteresis " + text.Number(g.Threshold.Hysteresis).String()
	}
	page.Line("Policy ", g.Policy, ", gate ", g.Name, ": needs ", g.Bound, hysteresis, ", read every ", text.Duration(time.Duration(g.StepSeconds)*time.Second))
	page.Line()
	g.plot(page)
	page.Line()
	rows := []screen.Row{{"MATCH", "OPEN", "CLOSED", "UNKNOWN", "FLAPS", "LONGEST CLOSURE"}, g.row("worst of all")}
	for _, match := range g.Matches[:min(matchesShown, len(g.Matches))] {
		rows = append(rows, match.row(match.Match))
	}
	if len(g.Matches) == 0 {
		rows = []screen.Row{rows[0][1:], rows[1][1:]}
	}
	page.Table("  ", rows)
	if more := len(g.Matches) - matchesShown; more > 0 {
		page.Line("  and ", more, " more, closed no more of the time; -o json lists all")
	}
}

func (s Summary) row(name string) screen.Row {
	longest := "-"
	if p := s.LongestClosure; p != nil {
		longest = text.Duration(p.Until.Sub(p.Since)) + " from " + p.Since.Format(minuteLayout)
	}
	return screen.Row{name, percent(s.Open), percent(s.Closed), percent(s.Unknown), s.Flaps, longest}
}

// percent does not round a short closure away.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share < 1 && share > 0.999:
		return ">99.9%"
	default:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
}
