package policy

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// A TopUp is a GateOverride that adds hours to a budget of its policy.
type TopUp struct {
	v1alpha1.TopUp
	// Record names the budget's GateBudget.
	Record        string
	MadeAt, Until time.Time
}

// TopUpOf says why a GateOverride with a top-up adds nothing to a policy, if so.
func (p *Policy) TopUpOf(object *v1alpha1.GateOverride) (TopUp, error) {
	spec := object.Spec.TopUp
	at := slices.IndexFunc(p.Gates, func(gate *Gate) bool { return gate.Name == spec.Gate && gate.Budget() != nil })
	if at < 0 {
		return TopUp{}, fmt.Errorf("policy %s has no budget gate %q", p.Name, spec.Gate)
	}
	budget := p.Gates[at].Budget()
	_, limited := budget.Limit(spec.Tenant, spec.Limit)
	switch {
	case !limited:
		return TopUp{}, fmt.Errorf("gate %s has no limit %q for tenant %q", spec.Gate, spec.Limit, spec.Tenant)
	case spec.Hours.Sign() <= 0:
		return TopUp{}, errors.New("its hours must be more than zero")
	default:
		return TopUp{*spec, budget.Record, object.CreationTimestamp.Time, OverrideOf(object).Ends()}, nil
	}
}
