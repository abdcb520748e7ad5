package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

const (
	defaultTTL      = 15 * time.Second
	defaultMaxStale = time.Minute
)

// A Gate is a compiled gate of a policy. Its methods survive whatever the gate's own code does.
type Gate struct {
	Name string
	// Message is the operator's.
	Message  string
	Provider *Provider
	// Waivable is set for gates that hand out nothing, which a deadline or a plain override may pass.
	Waivable     bool
	AdmitUnknown bool
	MaxStale     time.Duration
	// ID is policy/gate. Revision changes with every edit to the gate.
	ID, Revision string
	// Pause is nil for a gate that stops no running job.
	Pause *Pause

	spec  v1alpha1.Gate
	kind  providers.Type
	ttl   time.Duration
	hold  *time.Duration
	when  *expr.Program[bool]
	inner providers.Gate
	// resources are those that its spec names, by field.
	resources map[string][]string
	// key is empty if the gate reads nothing.
	key   string
	guard *guard
}

// field is the one in the gate's spec that selects its type.
func (g *Gate) field() string {
	if g.spec.Plugin != nil {
		return "plugin"
	}
	return g.kind.Name
}

func (c *Compiler) compileGate(policyName string, spec v1alpha1.Gate, provider *Provider) (*Gate, faults) {
	var f faults
	kind, kindErr := c.typeOf(spec)
	// What was decoded can be encoded.
	encoded, _ := json.Marshal(spec)
	g := &Gate{
		Name: spec.Name, Message: strings.Join(strings.Fields(spec.Message), " "), ID: policyName + "/" + spec.Name, Revision: text.Fingerprint(string(encoded)), Provider: provider,
		Waivable:     kind.Waivable != nil && kind.Waivable(spec),
		AdmitUnknown: spec.OnUnknown == v1alpha1.UnknownAdmit,
		MaxStale:     f.duration("maxStale", spec.MaxStale, defaultMaxStale),
		ttl:          f.duration("ttl", spec.TTL, cmp.Or(kind.DefaultTTL, defaultTTL)),
		spec:         spec, kind: kind, guard: &guard{foreign: spec.Plugin != nil},
	}
	if g.ttl < time.Second {
		f.add("ttl", errors.New("must be at least 1s"))
	}
	if hold := cmp.Or(spec.Hold, kind.DefaultHold); hold != "" {
		g.hold = new(f.hold("hold", hold, 0))
	}
	if spec.When != "" {
		var err error
		g.when, err = expr.Bool(spec.When)
		f.add("when", err)
	}
	if kindErr != nil {
		return g, append(f, kindErr)
	}
	if err := c.build(g, policyName); err != nil {
		return g, append(f, err)
	}
	if spec.Pause != nil {
		f = append(f, g.compilePause(spec.Pause)...)
	}
	return g, f
}

func (c *Compiler) build(g *Gate, policyName string) error {
	if err := checkProvider(g.spec.Provider, g.Provider, g.kind); err != nil {
		return fmt.Errorf("provider: %w", err)
	}
	config := providers.Config{Policy: policyName, Spec: g.spec, TTL: g.ttl, MaxStale: g.MaxStale, Secrets: c.Secrets}
	if g.Provider != nil {
		config.Connection = g.Provider.Connection
	}
	type built struct {
		gate  providers.Gate
		key   string
		named map[string][]string
		err   error
	}
	b, failure := guarded(g.guard, setUpLimit, nil, func(providers.Ledger) (b built) {
		if b.gate, b.err = g.kind.New(config); b.err == nil {
			b.key = b.gate.Key()
		}
		if namer, ok := b.gate.(providers.ResourceNamer); ok && b.err == nil {
			b.named = namer.NamedResources()
		}
		return b
	})
	switch {
	case failure != nil:
		return fmt.Errorf("%s: %w", g.field(), failure)
	case b.err != nil:
		return fmt.Errorf("%s.%w", g.field(), b.err)
	}
	g.resources = map[string][]string{}
	for field, names := range b.named {
		g.resources[g.field()+"."+field] = names
	}
	if g.when != nil {
		g.resources[whenField] = g.when.Resources()
	}
	if g.inner = b.gate; b.key != "" {
		// The provider's address, not its name, so that an edited provider is asked afresh.
		g.key = fmt.Sprintf("%s\x00%s\x00%p\x00%s", g.field(), g.kind.Name, g.Provider, b.key)
	}
	return nil
}

func (c *Compiler) typeOf(spec v1alpha1.Gate) (providers.Type, error) {
	candidates, selects, missing := c.Registry.Builtin, fieldsSetIn(&spec), errors.New("name: this build of Sluice has no type for this gate")
	if plugin := spec.Plugin; plugin != nil {
		candidates, selects = c.Registry.Plugins, func(name string) bool { return name == plugin.Name }
		missing = fmt.Errorf("plugin.name: this build of Sluice has no gate type %q", plugin.Name)
	}
	if at := slices.IndexFunc(candidates, func(t providers.Type) bool { return selects(t.Name) }); at >= 0 {
		return candidates[at], nil
	}
	return providers.Type{}, missing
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
