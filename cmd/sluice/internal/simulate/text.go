package simulate

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"sluice.dev/sluice/cmd/sluice/internal/screen"
	"sluice.dev/sluice/internal/text"
)

// mostStuck is how many reasons are printed. The JSON has all.
const mostStuck = 10

// WriteText prints the result for a person. With two sets of policies, each figure is given for both.
func (r *Result) WriteText(out io.Writer) error {
	page, both := screen.New(out), []*Result{r}
	if r.Against != nil {
		both = append(both, r.Against)
		page.Line("Each figure is for the files of -f, and after the | for those of --against.")
		page.Gap()
	}
	page.Line(each(both, func(r *Result) any { return r.Finished }), " of ", r.Jobs, " jobs run to their end, within ",
		each(both, func(r *Result) any { return length(r.Seconds) }), " from ", r.From.Format(minuteLayout), " UTC.")
	if slices.ContainsFunc(both, func(r *Result) bool { return r.Pauses > 0 }) {
		page.Line("Pauses: ", each(both, func(r *Result) any { return r.Pauses }), ". Hours lost to them, summed over the jobs: ",
			each(both, func(r *Result) any { return tenths(r.PausedHours) }), ".")
	}
	writeWaits(page, both, "TENANT", "STARTED", func(r *Result) []Waits { return append(slices.Clone(r.Tenants), r.All) })
	writeWaits(page, both, "HELD BY", "JOBS", func(r *Result) []Waits { return r.Gates })
	writeFlavors(page, both)
	for i, one := range both {
		title := ""
		if len(both) > 1 {
			title = []string{", with -f", ", with --against"}[i]
		}
		one.writeStuck(page, title)
		one.plot(page, title)
	}
	var notes []string
	for _, one := range both {
		notes = append(notes, slices.DeleteFunc(slices.Clone(one.Notes), func(note string) bool { return slices.Contains(notes, note) })...)
	}
	if len(notes) > 0 {
		page.Gap()
	}
	page.Notes(notes)
	return page.Flush()
}

// each puts the same figure of one or two results side by side.
func each(both []*Result, figure func(*Result) any) string {
	words := fmt.Sprint(figure(both[0]))
	if len(both) > 1 {
		words += " | " + fmt.Sprint(figure(both[1]))
	}
	return words
}

func writeWaits(page *screen.Page, both []*Result, heading, count string, of func(*Result) []Waits) {
	var names []string
	for _, r := range both {
		for _, waits := range of(r) {
			if !slices.Contains(names, waits.Name) {
				names = append(names, waits.Name)
			}
		}
	}
	rows := []screen.Row{{heading, count, "MEAN WAIT", "MEDIAN", "95TH", "LONGEST"}}
	for _, name := range names {
		cell := func(figure func(Waits) any) string {
			return each(both, func(r *Result) any {
				all := of(r)
				at := slices.IndexFunc(all, func(waits Waits) bool { return waits.Name == name && waits.Jobs > 0 })
				if at < 0 {
					return "-"
				}
				return figure(all[at])
			})
		}
		rows = append(rows, screen.Row{
			name, cell(func(w Waits) any { return w.Jobs }), cell(func(w Waits) any { return length(w.Mean) }), cell(func(w Waits) any { return length(w.Median) }),
			cell(func(w Waits) any { return length(w.P95) }), cell(func(w Waits) any { return length(w.Longest) }),
		})
	}
	if len(names) > 0 {
		page.Gap()
		page.Table("", rows)
	}
}

func writeFlavors(page *screen.Page, both []*Result) {
	rows := []screen.Row{{"FLAVOR", "RESOURCE", "QUOTA", "MEAN USE", "PEAK"}}
	var listed []FlavorUse
	for _, r := range both {
		for _, use := range r.Flavors {
			if !slices.ContainsFunc(listed, use.isLike) {
				listed = append(listed, use)
			}
		}
	}
	for _, use := range listed {
		cell := func(figure func(FlavorUse) float64) string {
			return each(both, func(r *Result) any {
				at := slices.IndexFunc(r.Flavors, use.isLike)
				if at < 0 {
					return "-"
				}
				return screen.Hours(use.Resource, math.Round(figure(r.Flavors[at])*10)/10)
			})
		}
		rows = append(rows, screen.Row{
			use.Flavor, use.Resource, cell(func(u FlavorUse) float64 { return u.Quota }),
			cell(func(u FlavorUse) float64 { return u.Mean }), cell(func(u FlavorUse) float64 { return u.Peak }),
		})
	}
	page.Gap()
	page.Table("", rows)
}

func (u FlavorUse) isLike(other FlavorUse) bool {
	return u.Flavor == other.Flavor && u.Resource == other.Resource
}

func (r *Result) writeStuck(page *screen.Page, title string) {
	if len(r.Stuck) == 0 {
		return
	}
	page.Gap()
	page.Line("Jobs that never start, or never go on", title, ": ", r.Jobs-r.Finished)
	rows := []screen.Row{{"JOBS", "SUCH AS", "WHY"}}
	for _, stuck := range r.Stuck[:min(len(r.Stuck), mostStuck)] {
		rows = append(rows, screen.Row{stuck.Jobs, stuck.First, stuck.Reason})
	}
	page.Table("  ", rows)
	if more := len(r.Stuck) - mostStuck; more > 0 {
		page.Line("  and ", more, " more reasons; -o json lists all")
	}
}

// length keeps two units, such as 1h5m.
func length(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	switch {
	case d >= 24*time.Hour:
		return text.Duration(d.Round(time.Hour))
	case d >= time.Hour:
		return text.Duration(d.Round(time.Minute))
	case d >= time.Minute:
		return text.Duration(d.Round(time.Second))
	default:
		return tenths(seconds) + "s"
	}
}

func tenths(value float64) string { return text.Number(math.Round(value*10) / 10).String() }
