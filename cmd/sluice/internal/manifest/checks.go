package manifest

import (
	"errors"
	"fmt"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
)

// validateCheck finds an AdmissionCheck of ours that would be inactive, and so halt the queues that list it.
func (b *Bundle) validateCheck(d Document) error {
	controller, _ := valueAt(d.Object, "spec.controllerName").(string)
	group := valueAt(d.Object, "spec.parameters.apiGroup")
	if controller != v1alpha1.ControllerName {
		if group == v1alpha1.GroupVersion.Group || strings.HasPrefix(controller, v1alpha1.GroupVersion.Group+"/") {
			return fmt.Errorf("spec.controllerName: must be %s", v1alpha1.ControllerName)
		}
		return nil
	}
	name, _ := valueAt(d.Object, "spec.parameters.name").(string)
	if group != v1alpha1.GroupVersion.Group || valueAt(d.Object, "spec.parameters.kind") != "GatePolicy" {
		return errors.New("spec.parameters: must have apiGroup sluice.dev, kind GatePolicy and a policy's name")
	}
	if _, exists := b.ours["GatePolicy/"+name]; !exists {
		return fmt.Errorf("spec.parameters.name: GatePolicy %q is not in the files given", name)
	}
	return nil
}

// PolicyOfCheck names the policy of an AdmissionCheck. One that is not in the files has its own name, as the chart makes it.
// It is empty for another controller's.
func (b *Bundle) PolicyOfCheck(name string) string {
	for _, d := range b.checks {
		if d.GetName() != name {
			continue
		}
		if valueAt(d.Object, "spec.controllerName") != v1alpha1.ControllerName {
			return ""
		}
		policy, _ := valueAt(d.Object, "spec.parameters.name").(string)
		return policy
	}
	return name
}
