package prometheus

import (
	"fmt"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

var (
	_ providers.Pauser  = (*headroom)(nil)
	_ providers.Pauser  = (*threshold)(nil)
	_ providers.Divided = (*threshold)(nil)
)

// measured yields the matches whose worst sample is of this very reading, and can be believed.
func (v *view) measured(yield func(key, *sample) bool) {
	if v == nil || v.wrongLabel != nil {
		return
	}
	for _, k := range v.keys {
		worst := v.groups[k].worst
		if worst != nil && worst.readAt.Equal(v.readAt) && !yield(k, worst) {
			return
		}
	}
}

// Excesses are the series that are below 0 by themselves. What was only granted is no reason to stop a job.
func (h *headroom) Excesses(reading providers.Reading) (all []providers.Excess) {
	v, _ := reading.(*view)
	for k, worst := range v.measured {
		if worst.Value >= 0 {
			continue
		}
		message := h.remark(worst.Metric, func(series string) string {
			return fmt.Sprintf("over by %s%s at %s", text.Number(-worst.Value), series, text.Clock(worst.readAt))
		})
		all = append(all, providers.Excess{Pool: h.pool, Part: h.part(v, k), Amount: -float64(worst.Value), Settle: h.settle, Message: message})
	}
	return all
}

// Excesses leaves out the series that only hysteresis keeps closed.
func (t *threshold) Excesses(reading providers.Reading) (all []providers.Excess) {
	v, _ := reading.(*view)
	for k, worst := range v.measured {
		if t.toStayOpen.contains(float64(worst.Value)) {
			continue
		}
		message := t.remark(worst.Metric, func(series string) string {
			return fmt.Sprintf("%s%s at %s, which is not %s", text.Number(worst.Value), series, text.Clock(worst.readAt), t.toStayOpen)
		})
		all = append(all, providers.Excess{Part: text.Fingerprint(string(k)), Message: message})
	}
	return all
}

func (t *threshold) PartsOf(workload *providers.Workload) []string {
	return providers.Memo(workload, t, func() (parts []string) {
		keys, _ := t.match.keysFor(workload)
		for _, k := range keys {
			parts = append(parts, text.Fingerprint(string(k)))
		}
		return parts
	})
}
