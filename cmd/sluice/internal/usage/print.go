package usage

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"sluice.dev/sluice/cmd/sluice/internal/screen"
	"sluice.dev/sluice/internal/text"
)

// WriteText prints the report for a person.
func (r *Report) WriteText(out io.Writer) error {
	page := screen.New(out)
	if len(r.Rows) == 0 {
		page.Line("Nothing was spent in that time.")
		return page.Flush()
	}
	rows := []screen.Row{{"POLICY", "GATE", "FROM", "TO", "TENANT", "RESOURCE", "SPENT", "LIMIT"}}
	for _, row := range r.Rows {
		to, limit := "now", "-"
		if row.Ended {
			to = row.To.Format(time.DateOnly)
		}
		if row.Limit != nil {
			limit = screen.Hours(row.Resource, *row.Limit)
		}
		if row.ToppedUp > 0 {
			limit += ", with " + screen.Hours(row.Resource, row.ToppedUp) + " topped up"
		}
		rows = append(rows, screen.Row{row.Policy, row.Gate, row.From.Format(time.DateOnly), to, row.Tenant, row.Resource, screen.Hours(row.Resource, row.Spent), limit})
	}
	page.Table("", rows)
	return page.Flush()
}

// WriteCSV prints the report for a spreadsheet, with the columns of its JSON.
func (r *Report) WriteCSV(out io.Writer) error {
	number := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	records := [][]string{{"policy", "gate", "from", "to", "ended", "tenant", "resource", "spent", "limit", "toppedUp"}}
	for _, row := range r.Rows {
		limit := ""
		if row.Limit != nil {
			limit = number(*row.Limit)
		}
		records = append(records, []string{
			cell(row.Policy), cell(row.Gate), row.From.Format(time.DateOnly), row.To.Format(time.DateOnly), strconv.FormatBool(row.Ended),
			cell(row.Tenant), cell(row.Resource), number(row.Spent), limit, number(row.ToppedUp),
		})
	}
	return csv.NewWriter(out).WriteAll(records)
}

// cell puts an apostrophe before what a spreadsheet would take for a formula.
func cell(name string) string {
	name = text.Line(name, text.MaxMessage)
	if strings.IndexAny(strings.TrimSpace(name), "=+-@") == 0 {
		return "'" + name
	}
	return name
}
