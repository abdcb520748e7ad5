package manifest

import (
	"errors"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
)

// validateCheck finds an AdmissionCheck of ours that would be inactive, and so halt the queues that list it.
func (b *Bundle) validateCheck(d Document) error {
	if valueAt(d.Object, "spec.controllerName") != v1alpha1.ControllerName {
		return nil
	}
	name, _ := valueAt(d.Object, "spec.parameters.name").(string)
	if valueAt(d.Object, "spec.parameters.apiGroup") != v1alpha1.GroupVersion.Group || valueAt(d.Object, "spec.parameters.kind") != "GatePolicy" {
		return errors.New("spec.parameters: must have apiGroup sluice.dev, kind GatePolicy and a policy's name")
	}
	if _, exists := b.ours["GatePolicy/"+name]; !exists {
		return fmt.Errorf("spec.parameters.name: GatePolicy %q is not in the files given", name)
	}
	return nil
}
