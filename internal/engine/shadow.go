package engine

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// followShadowHolds counts each running Workload that Shadow mode let past a gate, until Enforce would have let it pass too.
func (p *pass) followShadowHolds() {
	byShadow := func(f workload.Finding) bool { return f.PassedBy == string(v1alpha1.ModeShadow) }
	enforced := func(pol *policy.Policy) bool { return !pol.Shadow }
	for _, t := range p.engine.inOrder {
		if t.object.Stage != workload.Running || t.shadowPassed || t.grant() == nil || !slices.ContainsFunc(t.grant().Passed, byShadow) {
			continue
		}
		p.guarded(t, func() {
			view := p.engine.viewOf(t)
			question := judge.Subject{
				View: view, Object: t.object, Credit: p.takenBy(t), HeldSince: t.object.AdmittedAt,
				Policies: slices.DeleteFunc(slices.Clone(t.situation.Policies), enforced),
			}
			held := p.round.CountShadowHeld(p.round.Judge(question), view)
			t.shadowPassed = !held
		})
	}
}
