package loop

import (
	"context"
	"errors"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/controller/internal/status"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
)

var (
	errNoPolicy   = errors.New("no GatePolicy of that name exists")
	errParameters = errors.New("spec.parameters of the AdmissionCheck must have apiGroup sluice.dev, kind GatePolicy and a name")
)

// config is the compiled policies, the checks that use them, and the readings that those need.
type config struct {
	compiler policy.Compiler
	readings *readings.Cache

	set           policy.Set
	checks        policy.Checks
	generations   status.Generations
	subscriptions map[*policy.Gate]*readings.Subscription
}

func (c *config) load(ctx context.Context, store *objects.Store) error {
	policies, policiesErr := store.Policies(ctx)
	gateProviders, providersErr := store.Providers(ctx)
	checks, checksErr := store.Checks(ctx)
	overrides, overridesErr := store.Overrides(ctx)
	if err := errors.Join(policiesErr, providersErr, checksErr, overridesErr); err != nil {
		return err
	}
	previous := c.set
	c.set = c.compiler.Compile(policies, gateProviders, previous)
	c.set.AddOverrides(overrides, time.Now())
	c.generations = status.Generations{}
	for i := range overrides {
		c.generations[overrides[i].UID] = overrides[i].Generation
	}
	for i := range policies {
		c.generations[policies[i].UID] = policies[i].Generation
	}
	for i := range gateProviders {
		c.generations[gateProviders[i].UID] = gateProviders[i].Generation
	}
	served, broken := policy.Checks{}, map[string]*policy.Policy{}
	for i := range checks {
		check := &checks[i]
		c.generations[check.UID] = check.Generation
		served[kueue.AdmissionCheckReference(check.Name)] = c.policyOf(check, broken)
	}
	c.checks = served
	c.subscribe()
	// Only now has their polling stopped. A read after the close would leave a connection open.
	c.set.CloseDropped(previous)
	return nil
}

func (c *config) policyOf(check *kueue.AdmissionCheck, missing map[string]*policy.Policy) *policy.Policy {
	ref := check.Spec.Parameters
	switch {
	case ref == nil || ref.APIGroup != v1alpha1.GroupVersion.Group || ref.Kind != objects.PolicyKind:
		// The brackets keep it apart from any real policy.
		return policy.Broken("(none)", errParameters)
	case c.set.Policies[ref.Name] != nil:
		return c.set.Policies[ref.Name]
	case missing[ref.Name] == nil:
		missing[ref.Name] = policy.Broken(ref.Name, errNoPolicy)
	}
	return missing[ref.Name]
}

// subscribe polls for the gates in use and no others. It subscribes before it lets go, so that an edit that keeps the
// query keeps the reading.
func (c *config) subscribe() {
	wanted := map[*policy.Gate]*readings.Subscription{}
	for _, p := range c.checks {
		for _, gate := range p.Gates {
			request, reads := gate.Request()
			if !reads || len(p.Faults) > 0 || wanted[gate] != nil {
				continue
			}
			if wanted[gate] = c.subscriptions[gate]; wanted[gate] == nil {
				wanted[gate] = c.readings.Subscribe(request)
			}
		}
	}
	for gate, subscription := range c.subscriptions {
		if wanted[gate] == nil {
			subscription.Close()
		}
	}
	c.subscriptions = wanted
}

func (c *config) snapshotOf(gate *policy.Gate) readings.Snapshot {
	if subscription := c.subscriptions[gate]; subscription != nil {
		return subscription.Snapshot()
	}
	return readings.Snapshot{}
}
