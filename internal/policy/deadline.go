package policy

import (
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
)

// DeadlinePasses reports whether the deadline, once it is due, passes a gate. It passes no finding of the policy itself (nil).
func (p *Policy) DeadlinePasses(gate *Gate) bool {
	if p.DeadlineAction != v1alpha1.DeadlineAdmit || gate == nil || !gate.Waivable {
		return false
	}
	return len(p.deadlineGates) == 0 || slices.Contains(p.deadlineGates, gate.Name)
}

// DeadlineGates words the gates that the deadline passes.
func (p *Policy) DeadlineGates() string {
	if len(p.deadlineGates) == 0 {
		return "threshold and http gates"
	}
	return strings.Join(p.deadlineGates, ", ")
}

// deadlineFaults finds the gates that the deadline names and cannot pass. The schema cannot, as a plugin's may be waivable.
func (p *Policy) deadlineFaults() (f faults) {
	for i, name := range p.deadlineGates {
		if gate := p.gateNamed(name); gate != nil && !gate.Waivable {
			f.add(fmt.Sprintf("spec.deadline.gates[%d]", i), fmt.Errorf("a deadline passes only threshold and http gates, and %q is neither", name))
		}
	}
	return f
}
