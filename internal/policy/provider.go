package policy

import (
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

const (
	defaultTimeout = 10 * time.Second
	// cloudTimeout allows for the first read, which pages through every instance type.
	cloudTimeout = 30 * time.Second
)

// A Provider is a compiled GateProvider.
type Provider struct {
	Name, Backend string
	// Fault is why it cannot be used. Connection is then nil.
	Fault      error
	Connection providers.Connection

	spec    v1alpha1.GateProviderSpec
	timeout time.Duration
}

func backendOf(spec v1alpha1.GateProviderSpec) string {
	switch {
	case spec.Prometheus != nil:
		return "prometheus"
	case spec.AWS != nil:
		return "aws"
	case spec.GCP != nil:
		return "gcp"
	case spec.HTTP != nil:
		return "http"
	default:
		return ""
	}
}

func (c *Compiler) compileProvider(name string, spec v1alpha1.GateProviderSpec) *Provider {
	p := &Provider{Name: name, Backend: backendOf(spec), spec: spec}
	timeout := defaultTimeout
	if spec.AWS != nil || spec.GCP != nil {
		timeout = cloudTimeout
	}
	var err error
	if p.timeout, err = spec.Timeout.Or(timeout); err != nil {
		p.Fault = fmt.Errorf("spec.timeout: %w", err)
		return p
	}
	at := slices.IndexFunc(c.Registry.Backends, func(b providers.Backend) bool { return b.Name == p.Backend })
	if at < 0 {
		p.Fault = fmt.Errorf("spec: names no backend that this version of Sluice knows")
		return p
	}
	connection, err := c.Registry.Backends[at].Connect(spec, c.Secrets)
	if err != nil {
		p.Fault = fmt.Errorf("spec.%s.%w", p.Backend, err)
		return p
	}
	p.Connection = connection
	return p
}
