package policy

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"

	"sluice.dev/sluice/api/v1alpha1"
)

// compileOrFallBack gives a policy's spec or, if that is invalid, its last valid version. If both are, it gives the spec.
func (c *Compiler) compileOrFallBack(object *v1alpha1.GatePolicy, known map[string]*Provider, previous *Policy) *Policy {
	p := c.compilePolicy(object.Name, object.Spec, known, previous)
	if len(p.Faults) == 0 {
		p.LastValid = &v1alpha1.ValidVersion{UID: object.UID, Generation: object.Generation, Spec: object.Spec}
		return p
	}
	p.LastValid = lastValidOf(object, previous)
	if p.LastValid == nil {
		return p
	}
	old := c.compilePolicy(object.Name, standIn(p.LastValid.Spec, object.Spec), known, previous)
	if len(old.Faults) > 0 {
		return p
	}
	old.LastValid, old.Refused = p.LastValid, p.Faults
	old.LastValid.InForce = true
	return old
}

// lastValidOf returns a copy, or nil. What this process remembers may be newer than the status, which is written later.
func lastValidOf(object *v1alpha1.GatePolicy, previous *Policy) (last *v1alpha1.ValidVersion) {
	versions := []*v1alpha1.ValidVersion{object.Status.LastValid}
	if previous != nil {
		versions = append(versions, previous.LastValid)
	}
	for _, version := range versions {
		if version != nil && version.UID == object.UID && (last == nil || version.Generation >= last.Generation) {
			last = &v1alpha1.ValidVersion{UID: version.UID, Generation: version.Generation, Spec: version.Spec}
		}
	}
	return last
}

// standIn is the last valid spec, with the invalid one's mode. An override closes it if either says so, and opens it only if both do.
func standIn(valid, invalid v1alpha1.GatePolicySpec) v1alpha1.GatePolicySpec {
	// A spec that could not be decoded has no mode.
	valid.Mode = cmp.Or(invalid.Mode, valid.Mode)
	switch {
	case closes(invalid.Override):
		valid.Override = invalid.Override
	case !closes(valid.Override) && !equality.Semantic.DeepEqual(valid.Override, invalid.Override):
		valid.Override = nil
	}
	return valid
}

func closes(override *v1alpha1.Override) bool {
	return override != nil && override.State == v1alpha1.GateClosed
}

// FallsBack reports whether the policy is its last valid version, in place of an invalid spec.
func (p *Policy) FallsBack() bool { return len(p.Refused) > 0 }
