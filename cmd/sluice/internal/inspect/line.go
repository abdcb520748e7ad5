package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
)

const holdersShown = 5

// A Line is where a job stands among those that wait for the same room, of those that the user may see.
type Line struct {
	Policy string `json:"policy"`
	Gate   string `json:"gate"`
	// Place counts from 1, of Waiting.
	Place   int `json:"place"`
	Waiting int `json:"waiting"`
	// Holders are the first few of the jobs that were granted some of that room, and have not ended.
	Holders      []string `json:"holders,omitempty"`
	HoldersTotal int      `json:"holdersTotal"`
	// Namespace is set if the user may see no other.
	Namespace string `json:"namespace,omitempty"`

	hold workload.Finding
}

// lines has one for each gate that hands out room or turns. Any other lets all its jobs through at once.
func (c *Cluster) lines(ctx context.Context, wl *kueue.Workload, facts workload.Facts) (lines []Line) {
	for _, hold := range facts.Wait().Holds {
		if len(hold.Needs) > 0 || hold.Reason == string(judge.RampUp) {
			lines = append(lines, Line{Policy: hold.Policy, Gate: hold.Gate, Place: 1, Waiting: 1, hold: hold})
		}
	}
	if len(lines) == 0 {
		return nil
	}
	turn := workload.TurnInPools(wl)
	only := c.eachVisibleWorkload(ctx, func(other *kueue.Workload) {
		if other.UID != wl.UID {
			theirs := workload.FactsOf(other)
			for i := range lines {
				lines[i].count(other, theirs, workload.TurnInPools(other).Compare(turn) < 0)
			}
		}
	})
	for i := range lines {
		lines[i].Namespace = only
	}
	return lines
}

func (l *Line) count(other *kueue.Workload, facts workload.Facts, ahead bool) {
	sameRoom := func(hold workload.Finding) bool {
		return ledger.Overlap(hold.Needs, l.hold.Needs) || len(l.hold.Needs) == 0 && hold.Policy == l.Policy && hold.Gate == l.Gate
	}
	switch d := facts.Decision; {
	case slices.ContainsFunc(facts.Wait().Holds, sameRoom):
		l.Waiting++
		if ahead {
			l.Place++
		}
	case d != nil && d.Grant != nil && (facts.Stage == workload.Running || facts.Stage == workload.Reserved) && ledger.Overlap(d.Grant.Claims, l.hold.Needs):
		l.HoldersTotal++
		if len(l.Holders) < holdersShown {
			l.Holders = append(l.Holders, other.Namespace+"/"+ownerOf(other).Name)
		}
	}
}

func (l Line) words() []string {
	where := ""
	if l.Namespace != "" {
		where = " in namespace " + l.Namespace + ", which is all that you may see"
	}
	words := []string{fmt.Sprintf("For %s, it is number %d of the %d that wait%s.", l.Gate, l.Place, l.Waiting, where)}
	if more := l.HoldersTotal - len(l.Holders); more > 0 {
		words = append(words, fmt.Sprintf("That room was granted to %s and %d more.", strings.Join(l.Holders, ", "), more))
	} else if l.HoldersTotal > 0 {
		words = append(words, "That room was granted to "+strings.Join(l.Holders, ", ")+".")
	}
	return words
}
