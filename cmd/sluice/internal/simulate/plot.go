package simulate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sluice.dev/sluice/cmd/sluice/internal/screen"
)

const (
	// plotWidth leaves room for the axis in 80 columns.
	plotWidth    = 64
	plotHeight   = 4
	labelWidth   = 7
	minuteLayout = "2006-01-02 15:04"
)

// blocks fill a character by eighths.
var blocks = []rune(" ▁▂▃▄▅▆▇█")

// plot draws the use of each flavor's scarcest resource, and how many jobs wait.
func (r *Result) plot(page *screen.Page, title string) {
	page.Gap()
	for _, use := range r.Flavors {
		scarcer := func(other FlavorUse) bool {
			return other.Flavor == use.Flavor && other.Mean*use.Quota > use.Mean*other.Quota
		}
		if use.Peak > 0 && !slices.ContainsFunc(r.Flavors, scarcer) {
			page.Line(use.Resource, " in use on ", use.Flavor, title)
			bars(page, use.columns, max(use.Quota, use.Peak), screen.Hours(use.Resource, max(use.Quota, use.Peak)), "Open")
		}
	}
	most := max(1, math.Ceil(slices.Max(r.waiting)))
	page.Line("Jobs that wait", title)
	bars(page, r.waiting, most, tenths(most), "Held")
	times := fmt.Sprintf("%-*s%s", plotWidth-len(minuteLayout), r.From.Format(minuteLayout), r.To.Format(minuteLayout))
	page.Line(strings.Repeat(" ", labelWidth+2), times)
}

func bars(page *screen.Page, columns []float64, top float64, topLabel string, colour screen.State) {
	eighths := len(blocks) - 1
	labels := map[int]string{0: "0", plotHeight - 1: topLabel}
	for row := plotHeight - 1; row >= 0; row-- {
		var line []rune
		for _, value := range columns {
			filled := int(math.Round(value/top*float64(plotHeight*eighths))) - row*eighths
			line = append(line, blocks[min(eighths, max(0, filled))])
		}
		page.Line(fmt.Sprintf("%*s │", labelWidth, labels[row]), screen.Tinted{Text: strings.TrimRight(string(line), " "), As: colour})
	}
}
