package testbed

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// FlavorLabel is the node label by which a queue's several flavors differ.
const FlavorLabel = "example.com/gpu"

// A Queue describes a ClusterQueue, and a LocalQueue of the same name in each namespace.
type Queue struct {
	Name       string
	Namespaces []string
	// GPUs is the quota of each flavor. With CPUs there is a second resource group.
	GPUs, CPUs int
	Checks     []string
	// Flavor defaults to Name. With OnFlavors the checks apply to it alone, and so exist only while quota is reserved.
	Flavor    string
	OnFlavors bool
	// SecondFlavor, if set, comes after Flavor, and each has its name as its FlavorLabel.
	SecondFlavor string
	// Spec is more YAML for the ClusterQueue's spec, one field a line.
	Spec string
}

// CreateQueue applies the queue, its flavors and its namespaces.
func (b *Bed) CreateQueue(ctx context.Context, q Queue) error {
	var manifests strings.Builder
	quota := func(flavor string, resource any, amount int) string {
		spec := ""
		if q.SecondFlavor != "" && resource == GPU {
			spec = fmt.Sprintf(", spec: {nodeLabels: {%s: %s}}", FlavorLabel, flavor)
		}
		fmt.Fprintf(&manifests, "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: %s}%s}\n---\n", flavor, spec)
		return fmt.Sprintf("{name: %s, resources: [{name: %s, nominalQuota: %d}]}", flavor, resource, amount)
	}
	flavor, strategy := cmp.Or(q.Flavor, q.Name), ""
	flavors := quota(flavor, GPU, q.GPUs)
	if q.SecondFlavor != "" {
		flavors += ", " + quota(q.SecondFlavor, GPU, q.GPUs)
	} else if q.OnFlavors {
		// Kueue treats a check on all of a queue's flavors as one on the queue.
		flavors += ", " + quota("unchecked", GPU, 0)
	}
	groups := fmt.Sprintf("{coveredResources: [%s], flavors: [%s]}", GPU, flavors)
	if q.CPUs > 0 {
		groups += fmt.Sprintf(", {coveredResources: [cpu], flavors: [%s]}", quota("cpu", "cpu", q.CPUs))
	}
	var rules []string
	for _, check := range q.Checks {
		if q.OnFlavors {
			check += ", onFlavors: [" + flavor + "]"
		}
		rules = append(rules, "{name: "+check+"}")
		strategy = "admissionChecksStrategy: {admissionChecks: [" + strings.Join(rules, ", ") + "]}"
	}
	fmt.Fprintf(&manifests, `apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: %s}
spec:
  namespaceSelector: {}
  resourceGroups: [%s]
  %s
  %s
`, q.Name, groups, strategy, strings.ReplaceAll(q.Spec, "\n", "\n  "))
	for _, namespace := range q.Namespaces {
		fmt.Fprintf(&manifests, `---
{apiVersion: v1, kind: Namespace, metadata: {name: %[2]s}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: %[1]s, namespace: %[2]s}, spec: {clusterQueue: %[1]s}}
`, q.Name, namespace)
	}
	return b.Apply(ctx, manifests.String())
}

// CheckManifest is an AdmissionCheck for the policy of the same name.
func CheckManifest(name string) string {
	return fmt.Sprintf(`
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: %[1]s}
spec:
  controllerName: sluice.dev/admission-check
  parameters: {apiGroup: sluice.dev, kind: GatePolicy, name: %[1]s}
`, name)
}
