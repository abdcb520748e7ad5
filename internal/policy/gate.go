package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/providers"
)

const (
	defaultTTL      = 15 * time.Second
	defaultMaxStale = time.Minute
)

// A Gate is a compiled gate of a policy. Its methods survive whatever the gate's own code does.
type Gate struct {
	Name     string
	Provider *Provider
	// Waivable is set for gates that hand out nothing, which a deadline or a plain override may pass.
	Waivable     bool
	AdmitUnknown bool
	MaxStale     time.Duration

	spec  v1alpha1.Gate
	ttl   time.Duration
	hold  *time.Duration
	when  *expr.Program[bool]
	inner providers.Gate
	// key is empty if the gate reads nothing.
	key   string
	guard *guard
}

// A kind is what the choice of field in a gate implies.
type kind struct {
	field       string
	waivable    bool
	defaultHold v1alpha1.Hold
	defaultTTL  time.Duration
}

func kindOf(spec v1alpha1.Gate) kind {
	switch {
	case spec.PromQL != nil:
		return kind{field: "promql", waivable: spec.PromQL.Threshold != nil, defaultTTL: defaultTTL}
	case spec.Cloud != nil:
		return kind{field: "cloud", defaultTTL: time.Minute}
	case spec.TenantQuota != nil:
		return kind{field: "tenantQuota", defaultHold: "0s", defaultTTL: defaultTTL}
	case spec.HTTP != nil:
		return kind{field: "http", waivable: true, defaultTTL: defaultTTL}
	default:
		return kind{field: "plugin", defaultTTL: defaultTTL}
	}
}

func (c *Compiler) compileGate(policyName string, spec v1alpha1.Gate, provider *Provider) (*Gate, faults) {
	var f faults
	k := kindOf(spec)
	g := &Gate{
		Name: spec.Name, Provider: provider, Waivable: k.waivable, AdmitUnknown: spec.OnUnknown == v1alpha1.UnknownAdmit,
		MaxStale: f.duration("maxStale", spec.MaxStale, defaultMaxStale), ttl: f.duration("ttl", spec.TTL, k.defaultTTL),
		spec: spec, guard: &guard{foreign: spec.Plugin != nil},
	}
	if g.ttl < time.Second {
		f.add("ttl", errors.New("must be at least 1s"))
	}
	if spec.Hold != "" {
		g.hold = new(f.hold("hold", spec.Hold, 0))
	} else if k.defaultHold != "" {
		g.hold = new(f.hold("hold", k.defaultHold, 0))
	}
	if spec.When != "" {
		var err error
		g.when, err = expr.Bool(spec.When)
		f.add("when", err)
	}
	if err := c.build(g, policyName, k.field); err != nil {
		f = append(f, err)
	}
	return g, f
}

func (c *Compiler) build(g *Gate, policyName, field string) error {
	gateType, err := c.typeOf(g.spec, field)
	if err != nil {
		return err
	}
	if err := checkProvider(g.spec.Provider, g.Provider, gateType); err != nil {
		return fmt.Errorf("provider: %w", err)
	}
	config := providers.Config{Policy: policyName, Spec: g.spec, TTL: g.ttl, MaxStale: g.MaxStale, Secrets: c.Secrets}
	if g.Provider != nil {
		config.Connection = g.Provider.Connection
	}
	type built struct {
		gate providers.Gate
		key  string
		err  error
	}
	b, failure := guarded(g.guard, nil, func(providers.Ledger) (b built) {
		if b.gate, b.err = gateType.New(config); b.err == nil {
			b.key = b.gate.Key()
		}
		return b
	})
	switch {
	case failure != nil:
		return fmt.Errorf("%s: %w", field, failure)
	case b.err != nil:
		return fmt.Errorf("%s.%w", field, b.err)
	}
	if g.inner = b.gate; b.key != "" {
		// The provider's address, not its name, so that an edited provider is asked afresh.
		g.key = fmt.Sprintf("%s\x00%s\x00%p\x00%s", field, gateType.Name, g.Provider, b.key)
	}
	return nil
}

func (c *Compiler) typeOf(spec v1alpha1.Gate, field string) (providers.Type, error) {
	candidates, name := c.Registry.Builtin, field
	if spec.Plugin != nil {
		candidates, name, field = c.Registry.Plugins, spec.Plugin.Name, "plugin.name"
	}
	if at := slices.IndexFunc(candidates, func(t providers.Type) bool { return t.Name == name }); at >= 0 {
		return candidates[at], nil
	}
	return providers.Type{}, fmt.Errorf("%s: this build of Sluice has no gate type %q", field, name)
}

// MissingProvider is the fault of a gate that names a provider that is not there.
type MissingProvider string

func (m MissingProvider) Error() string {
	return fmt.Sprintf("GateProvider %q does not exist", string(m))
}

func checkProvider(name string, provider *Provider, gateType providers.Type) error {
	wanted := strings.Join(gateType.Backends, " or ")
	switch {
	case wanted == "" && name == "":
		return nil
	case wanted == "":
		return fmt.Errorf("a %s gate takes none", gateType.Name)
	case name == "":
		return errors.New("is required")
	case provider == nil:
		return MissingProvider(name)
	case provider.Fault != nil:
		return fmt.Errorf("GateProvider %q is invalid", name)
	case !slices.Contains(gateType.Backends, provider.Backend):
		return fmt.Errorf("GateProvider %q is of type %s, and this gate needs %s", name, provider.Backend, wanted)
	default:
		return nil
	}
}
