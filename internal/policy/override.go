package policy

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// An Override is a policy's own, or a GateOverride that applies to it.
type Override struct {
	v1alpha1.Override
	// Name and By are empty for the policy's own.
	Name, By string
	// Job is nil, and Namespace is empty, if it is for all jobs.
	Job       *v1alpha1.JobReference
	Namespace string
}

// OverrideOf reads a GateOverride, whether it is in force or not.
func OverrideOf(object *v1alpha1.GateOverride) *Override {
	spec := &object.Spec
	terms := v1alpha1.Override{State: spec.State, Until: spec.Until, Reason: spec.Reason, Gates: spec.Gates}
	return &Override{terms, object.Name, spec.By, spec.Job, spec.Namespace}
}

// HasEnded reports whether a GateOverride has run out, or was ended by hand.
func HasEnded(object *v1alpha1.GateOverride, now time.Time) bool {
	_, ended := object.Annotations[v1alpha1.EndedByAnnotation]
	return ended || !OverrideOf(object).InForce(now)
}

// AddOverrides is for a Set that has just been compiled.
func (s Set) AddOverrides(objects []v1alpha1.GateOverride, now time.Time) {
	for i := range objects {
		// One whose spec could not be decoded has no state.
		if object := &objects[i]; object.Spec.State != "" && !HasEnded(object, now) {
			for name, p := range s.Policies {
				if object.Spec.Policy == "" || object.Spec.Policy == name {
					p.addOverride(object)
				}
			}
		}
	}
}

func (p *Policy) addOverride(object *v1alpha1.GateOverride) {
	if object.Spec.TopUp == nil {
		p.Overrides = append(p.Overrides, OverrideOf(object))
		return
	}
	// The override's own status says why one adds nothing.
	topUp, err := p.TopUpOf(object)
	if err == nil {
		p.TopUps = append(p.TopUps, topUp)
	}
}

// Covers reports whether the override is for the jobs of a namespace. With none, it asks about all jobs.
func (o *Override) Covers(namespace string) bool {
	return o.Namespace == "" || o.Namespace == namespace
}

// InForce reports whether the override has not run out.
func (o *Override) InForce(now time.Time) bool { return o.Until == nil || now.Before(o.Until.Time) }

// Ends is zero if the override has no end.
func (o *Override) Ends() time.Time {
	if o.Until == nil {
		return time.Time{}
	}
	return o.Until.Time
}

// Opens reports whether the override passes a gate. Only the gate's Name and Waivable count.
func (o *Override) Opens(gate *Gate) bool {
	if len(o.Gates) == 0 {
		return o.State == v1alpha1.GateOpen && gate.Waivable
	}
	return o.OpensAll() || slices.Contains(o.Gates, gate.Name)
}

// OpensAll reports whether it names every gate.
func (o *Override) OpensAll() bool { return slices.Contains(o.Gates, v1alpha1.EveryGate) }

// Sort names the gates that the override passes, and the others.
func (o *Override) Sort(gates []*Gate) (passed, others []string) {
	for _, gate := range gates {
		if o.Opens(gate) {
			passed = append(passed, gate.Name)
		} else {
			others = append(others, gate.Name)
		}
	}
	return passed, others
}

// OverridesAt lists those that are in force for all jobs, or all those of a namespace.
func (p *Policy) OverridesAt(now time.Time) []*Override {
	return slices.DeleteFunc(slices.Clone(p.Overrides), func(o *Override) bool { return o.Job != nil || !o.InForce(now) })
}

// ClosedBy returns, of the Closed overrides in force that cover a namespace, the one that ends last. It is nil if there is none.
func (p *Policy) ClosedBy(namespace string, now time.Time) (last *Override) {
	for _, o := range p.OverridesAt(now) {
		if o.State == v1alpha1.GateClosed && o.Covers(namespace) && (last == nil || last.Until != nil && o.InForce(last.Until.Time)) {
			last = o
		}
	}
	return last
}

// Outline gives the names of a policy's gates and which are waivable, without compiling them.
func (c *Compiler) Outline(object *v1alpha1.GatePolicy) (gates []*Gate) {
	for _, spec := range object.GatesInForce() {
		kind, _ := c.typeOf(spec)
		gates = append(gates, &Gate{Name: spec.Name, Waivable: kind.Waivable != nil && kind.Waivable(spec)})
	}
	return gates
}
