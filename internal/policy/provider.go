package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

const defaultTimeout = 10 * time.Second

// A Provider is a compiled GateProvider.
type Provider struct {
	Name, Backend string
	// Fault is why it cannot be used. Connection is then nil.
	Fault      error
	Connection providers.Connection

	spec    v1alpha1.GateProviderSpec
	timeout time.Duration
}

func (c *Compiler) compileProvider(name string, spec v1alpha1.GateProviderSpec) *Provider {
	p := &Provider{Name: name, spec: spec}
	isSet := fieldsSetIn(&spec)
	at := slices.IndexFunc(c.Registry.Backends, func(b providers.Backend) bool { return isSet(b.Name) })
	if at < 0 {
		p.Fault = errors.New("spec: names no backend that this version of Sluice knows")
		return p
	}
	backend := c.Registry.Backends[at]
	p.Backend = backend.Name
	var err error
	if p.timeout, err = spec.Timeout.Or(cmp.Or(backend.DefaultTimeout, defaultTimeout)); err != nil {
		p.Fault = fmt.Errorf("spec.timeout: %w", err)
		return p
	}
	connection, err := backend.Connect(spec, c.Secrets)
	if err != nil {
		p.Fault = fmt.Errorf("spec.%s.%w", p.Backend, err)
		return p
	}
	p.Connection = connection
	return p
}
