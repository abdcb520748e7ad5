package policy

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

// A Compiler turns objects into a Set. It does no I/O.
type Compiler struct {
	Registry providers.Registry
	Secrets  providers.Secrets
	// Covered are the resources of all ClusterQueues. With none, no name of a resource is checked.
	Covered []string
}

// A Set is all policies and providers, by name.
type Set struct {
	Policies  map[string]*Policy
	Providers map[string]*Provider
}

// Compile keeps each provider and gate of previous that has not changed, and with it its connections and its history.
func (c *Compiler) Compile(policies []v1alpha1.GatePolicy, gateProviders []v1alpha1.GateProvider, previous Set) Set {
	set := Set{Policies: map[string]*Policy{}, Providers: map[string]*Provider{}}
	for _, object := range gateProviders {
		provider := previous.Providers[object.Name]
		if provider == nil || !equality.Semantic.DeepEqual(provider.spec, object.Spec) {
			provider = c.compileProvider(object.Name, object.Spec)
		}
		set.Providers[object.Name] = provider
	}
	for _, object := range policies {
		set.Policies[object.Name] = c.compileOrFallBack(&object, set.Providers, previous.Policies[object.Name])
	}
	return set
}

// CloseDropped closes the providers of previous that s has not kept.
func (s Set) CloseDropped(previous Set) {
	for name, provider := range previous.Providers {
		if s.Providers[name] != provider && provider.Connection != nil {
			provider.Connection.Close()
		}
	}
}

func (c *Compiler) compilePolicy(name string, whole v1alpha1.GatePolicySpec, known map[string]*Provider, previous *Policy) *Policy {
	p := compileSettings(name, whole)
	if len(whole.Gates) == 0 {
		return Broken(name, errors.New("spec: has no gates that this version of Sluice can read"))
	}
	for i, spec := range whole.Gates {
		gate := previous.gateNamed(spec.Name)
		if gate == nil || gate.Provider != known[spec.Provider] || !equality.Semantic.DeepEqual(gate.spec, spec) {
			var gateFaults faults
			gate, gateFaults = c.compileGate(name, spec, known[spec.Provider])
			for _, fault := range gateFaults {
				p.Faults = append(p.Faults, fmt.Errorf("spec.gates[%d].%w", i, fault))
			}
			if len(gateFaults) > 0 {
				continue
			}
		}
		p.Gates = append(p.Gates, gate)
	}
	p.Faults = append(p.Faults, p.deadlineFaults()...)
	if len(p.Faults) == 0 {
		p.Misspellings = misspellings(p.Gates, c.Covered)
	}
	return p
}

func (p *Policy) gateNamed(name string) *Gate {
	if p == nil {
		return nil
	}
	if at := slices.IndexFunc(p.Gates, func(g *Gate) bool { return g.Name == name }); at >= 0 {
		return p.Gates[at]
	}
	return nil
}

// fieldsSetIn tells which fields a spec has, by their names in YAML. The registry names its types after them.
func fieldsSetIn(spec any) func(field string) bool {
	// What was decoded can be encoded.
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	return func(field string) bool { return fields[field] != nil }
}
