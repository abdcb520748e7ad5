package oncall

import (
	"strings"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

const mostNamed = 10

// unsteer takes Sluice's affinity out of a queued Workload, and reports whether there was any.
func unsteer(wl *kueue.Workload) (changed bool) {
	if facts := workload.FactsOf(wl); facts.Stage != workload.Queued || facts.Copy {
		return false
	}
	for i := range wl.Spec.PodSets {
		pod := &wl.Spec.PodSets[i].Template.Spec
		if own, avoids := workload.SplitAffinity(i, pod.Affinity); len(avoids) > 0 {
			pod.Affinity, changed = own, true
		}
	}
	return changed
}

// keepsSteering is true of a steered Workload that has quota. Kueue lets nobody change the pods of those.
func keepsSteering(wl *kueue.Workload) bool {
	facts := workload.FactsOf(wl)
	hasQuota := facts.Stage != workload.Queued && facts.Stage != workload.Finished
	return hasQuota && !facts.Copy && len(workload.DigestOf(wl).Avoids) > 0
}

func (p *Plan) warnOfSteering(names []string) {
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "and more")
	}
	if len(names) > 0 {
		p.warn("These Workloads keep Sluice's steering while they have quota: %s. If one is preempted with Sluice gone, run bypass again.", strings.Join(names, ", "))
	}
}
