package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/screen"
	"sluice.dev/sluice/internal/workload"
)

func pauseWords(record *workload.Pause) string {
	at := record.At.UTC().Format(time.RFC3339)
	return sentence(fmt.Sprintf("Gate %s of policy %s paused it at %s: %s", record.Gate, record.Policy, at, record.Text))
}

// paused is for a Workload whose pods are stopping, or that is parked since.
func (e evidence) paused() Diagnosis {
	record := e.facts.LastPause()
	d := Diagnosis{State: statePaused, HeldBy: bySluice, Since: record.At.Truncate(time.Second), Why: []string{pauseWords(record)}}
	if e.facts.Stopping {
		d.Next = "Its pods are stopping. It keeps its place in the queue, and starts again once the gates would allow it."
		return d
	}
	for _, hold := range e.facts.Wait().Holds {
		if hold.Text != record.Text {
			d.Why = append(d.Why, sentence("It waits for "+hold.Gate+": "+hold.Text))
		}
	}
	d.Next = "It takes no quota and keeps its place in the queue. It starts again as soon as the gates would allow it."
	return d
}

// warnOfPauses is for a running Workload, if the user may read its policies.
func (c *Cluster) warnOfPauses(ctx context.Context, x *Explanation) {
	for _, check := range x.Checks {
		var object v1alpha1.GatePolicy
		if check.Policy == "" || c.reader.Get(ctx, client.ObjectKey{Name: check.Policy}, &object) != nil {
			continue
		}
		for _, gate := range object.Status.Gates {
			if gate.Pause != nil && slices.Contains(gate.Pause.DueWorkloads, x.Namespace+"/"+x.Workload) {
				x.Next = sentence(fmt.Sprintf("Gate %s of policy %s has picked it to be paused: %s", gate.Name, object.Name, gate.Pause.Message))
			}
		}
	}
}

// writePauses tells of each gate that has paused a job, or is over. jobs names the job of each Workload that is known.
func (p Policy) writePauses(page *screen.Page, jobs map[string]string) {
	for _, gate := range p.Gates {
		status := cmp.Or(gate.Pause, &v1alpha1.PauseStatus{})
		if status.Paused > 0 {
			page.Line("  Gate ", gate.Name, " has paused ", status.Paused, ".")
		}
		if status.Message != "" {
			page.Line("  Pause of gate ", gate.Name, ": ", sentence(status.Message))
		}
		if status.Due == 0 {
			continue
		}
		verb := " is due to pause "
		if p.Mode == v1alpha1.ModeShadow || p.fallsBack {
			verb = " would pause "
		}
		page.Line("  Gate ", gate.Name, verb, status.Due, ", in this order: ", dueWords(status, jobs), ".")
	}
}

func dueWords(status *v1alpha1.PauseStatus, jobs map[string]string) string {
	var names []string
	for _, key := range status.DueWorkloads {
		names = append(names, cmp.Or(jobs[key], key))
	}
	words := strings.Join(names, ", ")
	if more := int(status.Due) - len(names); more > 0 {
		words += fmt.Sprintf(" and %d more", more)
	}
	return words
}
