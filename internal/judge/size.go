package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/text"
)

// A growth is one way in which a job is larger than its pass allows.
type growth struct{ allowed, present string }

// growthOf is nil if the pass is good for a job of that size. One that records no size is good for any.
func growthOf(pass *policy.Override, size v1alpha1.JobSize) *growth {
	allowed := pass.Job.Size
	if allowed == nil {
		return nil
	}
	if size.Pods > allowed.Pods {
		return &growth{podsWords(allowed.Pods), podsWords(size.Pods)}
	}
	for _, name := range slices.Sorted(maps.Keys(size.Requests)) {
		requested, most := size.Requests[name], allowed.Requests[name]
		if requested.Cmp(most.Quantity) > 0 {
			return &growth{most.String() + " " + name, requested.String()}
		}
	}
	runsLonger := size.MaxRunSeconds == 0 || size.MaxRunSeconds > allowed.MaxRunSeconds
	if allowed.MaxRunSeconds > 0 && runsLonger {
		return &growth{runWords(allowed.MaxRunSeconds), runWords(size.MaxRunSeconds)}
	}
	return nil
}

func (g *growth) String() string {
	return fmt.Sprintf("its pass is for %s, and it now asks for %s", g.allowed, g.present)
}

// SizeWords tells a job's size as its pass records it.
func SizeWords(size v1alpha1.JobSize) string {
	parts := []string{podsWords(size.Pods)}
	for _, name := range slices.Sorted(maps.Keys(size.Requests)) {
		amount := size.Requests[name]
		parts = append(parts, amount.String()+" "+name)
	}
	if size.MaxRunSeconds > 0 {
		parts = append(parts, runWords(size.MaxRunSeconds))
	}
	return strings.Join(parts, ", ")
}

func podsWords(pods int64) string {
	if pods == 1 {
		return "1 pod"
	}
	return fmt.Sprintf("%d pods", pods)
}

func runWords(seconds int64) string {
	if seconds == 0 {
		return "a run with no end"
	}
	return "a run of " + text.Duration(time.Duration(seconds)*time.Second)
}
