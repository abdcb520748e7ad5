package backtest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sluice.dev/sluice/cmd/sluice/internal/screen"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

const (
	// plotWidth leaves room for the axis in 80 columns.
	plotWidth  = 64
	plotHeight = 10
)

// A column is the steps that share one character's width.
type column struct {
	hasValue        bool
	low, high       float64
	closed, unknown bool
}

func (c *column) add(d providers.Description) {
	c.closed, c.unknown = c.closed || d.State == providers.Closed, c.unknown || d.State == providers.Unknown
	if d.Value == nil {
		return
	}
	if !c.hasValue {
		c.hasValue, c.low, c.high = true, *d.Value, *d.Value
	}
	c.low, c.high = min(c.low, *d.Value), max(c.high, *d.Value)
}

// mark shows the worst of the column's states, so that no closure is too short to see.
func (c *column) mark() screen.Tinted {
	switch {
	case c.closed:
		return screen.Tinted{Text: "#", As: "Closed"}
	case c.unknown:
		return screen.Tinted{Text: "?", As: "Unknown"}
	default:
		return screen.Tinted{Text: ".", As: "Open"}
	}
}

// scale covers the bounds and all values but the few that lie so far out that they would flatten the rest.
func (g *GateResult) scale(bounds []float64) (low, high float64) {
	const outerShare, reach = 10, 5
	var values []float64
	for _, c := range g.columns {
		if c.hasValue {
			values = append(values, c.low, c.high)
		}
	}
	slices.Sort(values)
	outer := len(values) / outerShare
	low, high = min(slices.Min(bounds), values[outer]), max(slices.Max(bounds), values[len(values)-1-outer])
	margin := reach * max(high-low, math.Abs(high)/outerShare)
	values = slices.DeleteFunc(values, func(value float64) bool { return value < low-margin || value > high+margin })
	return min(low, values[0]), max(high, values[len(values)-1])
}

// plot draws the range of the value in each column, the bounds across it, and the state below.
func (g *GateResult) plot(page *screen.Page) {
	var bounds []float64
	for _, bound := range []*float64{g.Threshold.Below, g.Threshold.AtMost, g.Threshold.Above, g.Threshold.AtLeast} {
		if bound != nil {
			bounds = append(bounds, *bound)
		}
	}
	if !slices.ContainsFunc(g.columns, func(c column) bool { return c.hasValue }) {
		page.Line("  The query gives no number at any time from ", g.Since.Format(minuteLayout), " to ", g.Until.Format(minuteLayout), ".")
		return
	}
	low, high := g.scale(bounds)
	rowOf := func(value float64) int {
		// Halved, so that the differences cannot overflow.
		if share := (value/2 - low/2) / (high/2 - low/2); !math.IsNaN(share) {
			return int(math.Round(min(1, max(0, share)) * (plotHeight - 1)))
		}
		return 0
	}
	labels, width := map[int]string{}, 0
	for _, value := range append([]float64{low, high}, bounds...) {
		labels[rowOf(value)] = text.Number(value).String()
		width = max(width, len(labels[rowOf(value)]))
	}
	offScale := ""
	for row := rowOf(high); row >= 0; row-- {
		line, background := []any{fmt.Sprintf("  %*s │", width, labels[row])}, " "
		if slices.ContainsFunc(bounds, func(bound float64) bool { return rowOf(bound) == row }) {
			background = "┄"
		}
		for _, c := range g.columns {
			if c.hasValue && (c.high > high && row == rowOf(high) || c.low < low && row == 0) {
				line, offScale = append(line, screen.Tinted{Text: "!", As: c.mark().As}), "   ! off the scale"
			} else if c.hasValue && rowOf(c.low) <= row && row <= rowOf(c.high) {
				line = append(line, screen.Tinted{Text: "█", As: c.mark().As})
			} else {
				line = append(line, background)
			}
		}
		for line[len(line)-1] == " " {
			line = line[:len(line)-1]
		}
		page.Line(line...)
	}
	margin := strings.Repeat(" ", width+4)
	states := []any{margin}
	for _, c := range g.columns {
		states = append(states, c.mark())
	}
	page.Line(states...)
	page.Line(margin, fmt.Sprintf("%-*s %s", max(0, len(g.columns)-len(minuteLayout)-1), g.Since.Format(minuteLayout), g.Until.Format(minuteLayout)))
	page.Line(margin, ". Open   # Closed   ? Unknown   ┄ bound", offScale)
}
