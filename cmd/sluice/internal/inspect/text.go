package inspect

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"k8s.io/apimachinery/pkg/util/duration"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/screen"
	"sluice.dev/sluice/internal/text"
)

// longestInList keeps a long list to about a line for each job. Explain has the rest.
const longestInList = 120

// age is as kubectl prints one. The cluster's clock may be ahead of ours.
func age(d time.Duration) string { return duration.HumanDuration(max(0, d)) }

// WriteText prints the explanation for a person.
func (x *Explanation) WriteText(out io.Writer) error {
	page := screen.New(out)
	warn(page, x.Controller.Warning)
	heading := []any{x.Kind, " ", x.Namespace, "/", x.Name, ": ", screen.State(x.State)}
	if x.State == stateFinished || x.State == stateRejected {
		heading = append(heading, " ", age(x.now.Sub(x.Since)), " ago")
	} else if !x.Since.IsZero() {
		heading = append(heading, " for ", age(x.now.Sub(x.Since)))
	}
	if x.HeldBy != "" {
		heading = append(heading, " (", strings.Replace(x.HeldBy, byCheck, "an admission check", 1), ")")
	}
	page.Gap()
	page.Line(heading...)
	page.Line()
	var rows []screen.Row
	field := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				rows, label = append(rows, screen.Row{label, line}), ""
			}
		}
	}
	field("Why:", x.Why...)
	field("Next:", append([]string{x.Next}, x.Commands...)...)
	field("Starts:", x.startWords()...)
	if len(x.Holds) > 0 {
		field("As of:", fmt.Sprintf("%s, which was %s ago.", x.DecidedAt.Format(time.RFC3339), age(x.now.Sub(x.DecidedAt))))
	}
	for _, line := range x.Lines {
		field("In line:", line.words()...)
	}
	for _, balance := range x.Balances {
		field("Budget:", fmt.Sprintf("At %s, before this job, %s in gate %s.", x.DecidedAt.Format(time.RFC3339), balance.Text, balance.Gate))
	}
	if x.Attempts > 0 {
		field("Backoffs:", fmt.Sprint(x.Attempts))
	}
	field("Workload:", x.Workload)
	field("Queue:", strings.TrimSuffix(x.LocalQueue+", in ClusterQueue "+x.ClusterQueue, ", in ClusterQueue "))
	page.Table("", rows)

	rows = nil
	for _, check := range x.Checks {
		rows = append(rows, screen.Row{check.Name, screen.State(check.State), cmp.Or(check.Controller, "-")})
	}
	// The states of Sluice's own checks add nothing to its reasons.
	if slices.ContainsFunc(x.Checks, func(check Check) bool { return !check.ours() && check.State != kueue.CheckStatePending }) {
		section(page, screen.Row{"CHECK", "STATE", "CONTROLLER"}, rows)
	}
	for _, p := range x.Policies {
		p.write(page, x.now)
	}
	rows = nil
	for _, event := range x.Events {
		rows = append(rows, screen.Row{age(x.now.Sub(event.At)), event.Reason, event.Message})
	}
	section(page, screen.Row{"AGE", "EVENT", "MESSAGE"}, rows)
	return finish(page, x.Notes)
}

// WriteText prints the status for a person.
func (s *Status) WriteText(out io.Writer) error {
	page := screen.New(out)
	warn(page, append([]string{s.Controller.Warning}, s.Warnings...)...)
	for _, p := range s.Policies {
		p.write(page, s.now)
		p.writePauses(page, s.running)
	}
	var rows []screen.Row
	for _, p := range s.Providers {
		rows = append(rows, screen.Row{p.Name, cmp.Or(p.Type, "-"), screen.State(p.State), p.Message})
	}
	section(page, screen.Row{"PROVIDER", "TYPE", "STATE", "MESSAGE"}, rows)
	if s.WaitingTotal != nil {
		s.writeWaiting(page)
	}
	return finish(page, s.Notes)
}

func (s *Status) writeWaiting(page *screen.Page) {
	where := ""
	if s.Namespace != "" {
		where = " in namespace " + s.Namespace
	}
	page.Gap()
	if len(s.Waiting) == 0 {
		page.Line("Sluice holds no job", where, ".")
		return
	}
	page.Line("Held by Sluice", where, ": ", *s.WaitingTotal)
	rows := []screen.Row{{"NAMESPACE", "NAME", "STATE", "FOR", "WHY"}}
	for _, w := range s.Waiting {
		rows = append(rows, screen.Row{w.Namespace, w.Target, screen.State(w.State), age(s.now.Sub(w.Since)), text.Line(strings.Join(w.Why, " "), longestInList)})
	}
	page.Table("  ", rows)
	if more := *s.WaitingTotal - len(s.Waiting); more > 0 {
		page.Line("  and ", more, " more; --limit 0 lists all")
	}
}

func (p Policy) write(page *screen.Page, now time.Time) {
	page.Gap()
	heading := []any{"Policy ", p.Name, ": ", screen.State(p.State), ", ", p.Mode, ", ", p.Waiting, " waiting"}
	if len(p.ClusterQueues) > 0 {
		heading = append(heading, ", on ClusterQueue ", strings.Join(p.ClusterQueues, ", "))
	}
	page.Line(heading...)
	if p.State != "Ready" || len(p.Gates) == 0 {
		page.Line("  ", sentence(p.Message))
	}
	if len(p.UnavoidableFlavors) > 0 {
		page.Line("  It cannot steer jobs away from ", strings.Join(p.UnavoidableFlavors, ", "), ": no node label tells that apart from the queue's other flavors.")
	}
	for _, entry := range p.UncoveredFlavors {
		page.Line("  Gate ", entry.Gate, " does not cover flavor ", entry.Flavor, ": ", entry.Message, ".")
	}
	for _, o := range p.Overrides {
		line := []any{"  Override: ", screen.State(o.State)}
		if o.Namespace != "" {
			line = append(line, " to namespace ", o.Namespace)
		}
		if o.Until != nil {
			line = append(line, " until ", o.Until.UTC().Format(time.RFC3339))
		}
		if o.Reason != "" {
			line = append(line, " (", o.Reason, ")")
		}
		if o.Name != "" {
			line = append(line, ", by ", o.By, " in ", o.Name)
		}
		page.Line(append(line, "; ", sentence(o.Message))...)
	}
	if len(p.Gates) == 0 {
		return
	}
	rows := []screen.Row{{"GATE", "STATE", "VALUE", "CLAIMED", "NEEDS", "READ", "WAITING", "AT ITS WORST"}}
	for _, gate := range p.Gates {
		read := "-"
		if gate.ReadAt != nil {
			read = age(now.Sub(gate.ReadAt.Time)) + " ago"
		}
		rows = append(rows, screen.Row{gate.Name, screen.State(gate.State), number(gate.Value), number(gate.Claimed), cmp.Or(gate.Bound, "-"), read, gate.Waiting, gate.Message})
	}
	if !slices.ContainsFunc(p.Gates, func(gate v1alpha1.GateStatus) bool { return gate.Claimed != nil }) {
		claimed := slices.Index(rows[0], "CLAIMED")
		for i := range rows {
			rows[i] = slices.Delete(rows[i], claimed, claimed+1)
		}
	}
	page.Table("  ", rows)
	for _, budget := range p.Budgets {
		budget.write(page)
	}
}

func warn(page *screen.Page, warnings ...string) {
	for _, warning := range warnings {
		if warning != "" {
			page.Line(screen.Tinted{Text: "Warning: " + warning, As: "NotReady"})
		}
	}
}

func number(value *float64) string {
	if value == nil {
		return "-"
	}
	return text.Number(*value).String()
}

func section(page *screen.Page, header screen.Row, rows []screen.Row) {
	if len(rows) > 0 {
		page.Gap()
		page.Table("", append([]screen.Row{header}, rows...))
	}
}

func finish(page *screen.Page, notes []string) error {
	if len(notes) > 0 {
		page.Gap()
	}
	page.Notes(notes)
	return page.Flush()
}
