package judge

import "sluice.dev/sluice/providers"

// A ShadowHold is a gate, or a word such as override, and the state in which it would hold Workloads.
type ShadowHold struct {
	Gate  string
	State providers.State
}

// CountShadowHeld enters a running Workload under the first gate of each policy that would hold it, and reports whether any would.
func (r *Round) CountShadowHeld(findings Findings, view *providers.Workload) bool {
	var counted *policyRound
	for i := range findings {
		f := &findings[i]
		if f.Effect != Holds || counted == r.policies[f.Policy] {
			continue
		}
		counted = r.policies[f.Policy]
		hold := ShadowHold{f.Name(), f.Verdict.State}
		if counted.shadowHeld == nil {
			counted.shadowHeld = map[ShadowHold][]*providers.Workload{}
		}
		counted.shadowHeld[hold] = append(counted.shadowHeld[hold], view)
	}
	return counted != nil
}

// shadowTally sums what those Workloads request.
func (p *policyRound) shadowTally() map[ShadowHold]Requests {
	all := map[ShadowHold]Requests{}
	for hold, views := range p.shadowHeld {
		sums := Requests{}
		for _, view := range views {
			for _, set := range view.PodSets {
				for resource, amount := range set.Requests {
					sums[resource] += amount.AsApproximateFloat64()
				}
			}
		}
		all[hold] = sums
	}
	return all
}
