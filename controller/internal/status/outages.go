package status

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

const readsFailing = "ReadsFailing"

// A health is what the latest reads say of a provider. With no read yet, it has neither.
type health struct {
	// failure is one of the failures if every read fails, and not by the gate's own fault.
	failure *providers.ReadError
	answers bool
}

func healthOf(provider *policy.Provider, s Snapshot) health {
	var failure *providers.ReadError
	allFail := true
	for name, p := range s.Set.Policies {
		for i, gate := range s.Reports[name].Gates {
			switch {
			case p.Gates[i].Provider != provider:
			case gate.Err == nil && !gate.ReadAt.IsZero():
				return health{answers: true}
			case gate.Err == nil || gate.Err.Misconfigured:
				allFail = false
			case failure == nil || gate.Err.Summary < failure.Summary:
				failure = gate.Err
			}
		}
	}
	if !allFail {
		return health{}
	}
	return health{failure: failure}
}

// outages tells of the beginning and the end of each, in the log and on the provider and its policies.
func (p *Publisher) outages(ctx context.Context, s Snapshot) error {
	gateProviders, providersErr := p.store.Providers(ctx)
	down := map[types.UID]bool{}
	var err error
	for i := range gateProviders {
		object := &gateProviders[i]
		wasDown, known := p.down[object.UID]
		if !known {
			// The last leader has told of it.
			ready := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady)
			wasDown = ready != nil && ready.Reason == readsFailing
		}
		down[object.UID] = wasDown
		if !s.describes(object) {
			continue
		}
		switch now := healthOf(s.Set.Providers[object.Name], s); {
		case !wasDown && now.failure != nil:
			down[object.UID] = true
			words := "Every read from provider " + object.Name + " fails: " + now.failure.Summary
			err = errors.Join(err, p.announce(ctx, s, object, corev1.EventTypeWarning, "BackendDown", words))
		case wasDown && now.answers:
			down[object.UID] = false
			err = errors.Join(err, p.announce(ctx, s, object, corev1.EventTypeNormal, "BackendUp", "Provider "+object.Name+" answers again"))
		}
	}
	p.down = down
	return errors.Join(providersErr, err)
}

func (p *Publisher) announce(ctx context.Context, s Snapshot, provider *v1alpha1.GateProvider, eventType, reason, words string) error {
	logger := log.FromContext(ctx).WithValues("provider", provider.Name, "reason", reason)
	if eventType == corev1.EventTypeWarning {
		logger.Error(nil, words)
	} else {
		logger.Info(words)
	}
	tell := func(kind string, object metav1.Object) {
		about := &corev1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind, Name: object.GetName(), UID: object.GetUID()}
		p.events.Eventf(about, nil, eventType, reason, "Read", "%s", words)
	}
	tell(objects.ProviderKind, provider)
	policies, err := p.store.Policies(ctx)
	for i := range policies {
		if reads(s.Set.Policies[policies[i].Name], s.Set.Providers[provider.Name]) {
			tell(objects.PolicyKind, &policies[i])
		}
	}
	return err
}

func reads(p *policy.Policy, provider *policy.Provider) bool {
	return p != nil && slices.ContainsFunc(p.Gates, func(gate *policy.Gate) bool { return gate.Provider == provider })
}
