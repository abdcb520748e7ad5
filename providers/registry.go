package providers

import (
	"context"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// A Registry holds what one binary can build.
type Registry struct {
	// Backends are named as the field of a GateProvider that selects them.
	Backends []Backend
	// Builtin types are named as the field of a gate that selects them.
	Builtin []Type
	// Plugins are named as plugin.name selects them.
	Plugins []Type
}

// A Type builds gates of one kind.
type Type struct {
	Name string
	// Backends names the kinds of provider that these gates can ask. With none, they take no provider.
	Backends []string
	// New does no I/O. Its error is shown in the policy's Ready condition, and should begin with the field at fault.
	New func(Config) (Gate, error)

	// DefaultTTL and DefaultHold, if set, stand in for a gate's ttl and hold.
	DefaultTTL  time.Duration
	DefaultHold v1alpha1.Hold
	// Waivable, if set, reports whether a deadline, or an override that names no gates, may pass a gate.
	Waivable func(v1alpha1.Gate) bool
	// CheckFlavors, if set, complains of a ResourceFlavor that a gate names and the cluster lacks. Its error should begin
	// with the field at fault.
	CheckFlavors func(spec v1alpha1.Gate, exists func(flavor string) bool) error
}

// Config is what a gate is built from.
type Config struct {
	// Policy is the name of the gate's policy.
	Policy string
	Spec   v1alpha1.Gate
	// TTL and MaxStale are those of Spec, or their defaults.
	TTL, MaxStale time.Duration
	// Connection is to the gate's provider, if it has one.
	Connection Connection
	Secrets    Secrets
}

// A Backend connects to providers of one kind.
type Backend struct {
	Name string
	// Connect does no I/O. Its error is shown in the provider's Ready condition, and should begin with the field at fault.
	Connect func(spec v1alpha1.GateProviderSpec, secrets Secrets) (Connection, error)
	// DefaultTimeout, if set, stands in for a provider's timeout.
	DefaultTimeout time.Duration
}

// A Connection is shared by all the gates of one provider.
type Connection interface {
	// Check reports Secrets that are missing or unusable. It does not reach the backend.
	Check(ctx context.Context) error
	// Close frees its network connections, each once the reads that use it have ended. A read may still begin after it.
	Close()
}

// Secrets reads the Secrets of Sluice's own namespace, from memory. Ask at each Read, so that they can rotate.
type Secrets interface {
	// Get returns the value without the white space around it. A missing or empty value is an error.
	Get(ctx context.Context, ref v1alpha1.SecretKeyRef) (string, error)
}
