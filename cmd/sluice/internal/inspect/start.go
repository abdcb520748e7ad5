package inspect

import (
	"fmt"
	"strings"
	"time"

	"sluice.dev/sluice/internal/workload"
)

// noteStart shows what the controller said of a held job's start, less the times that have passed since.
func (x *Explanation) noteStart(facts workload.Facts) {
	if len(facts.Wait().Holds) == 0 || facts.Decision.Start == nil {
		return
	}
	start := facts.Decision.Start
	x.Smaller = start.Smaller
	if start.NotBefore.After(x.now) {
		x.OpensAt = start.NotBefore
	}
	if start.RoomFreeBy.After(x.now) {
		x.RoomFreeBy = start.RoomFreeBy
	}
}

func (x *Explanation) startWords() (lines []string) {
	if !x.OpensAt.IsZero() {
		lines = append(lines, "Not before "+x.ahead(x.OpensAt)+".")
	}
	if !x.RoomFreeBy.IsZero() {
		lines = append(lines, "The jobs that have its room end by "+x.ahead(x.RoomFreeBy)+". Others may get that room first.")
	}
	if len(x.Smaller) > 0 {
		lines = append(lines, "It would be allowed with "+strings.Join(x.Smaller, ", or with ")+".")
	}
	return lines
}

func (x *Explanation) ahead(at time.Time) string {
	return fmt.Sprintf("%s, which is in %s", at.UTC().Format(time.RFC3339), age(at.Sub(x.now)))
}
