package oncall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
)

const notYet = "this takes effect only once it is. `sluice bypass` needs no controller."

// Override plans to open or close one policy or all.
func (d Desk) Override(ctx context.Context, spec v1alpha1.GateOverrideSpec) (*Plan, error) {
	if err := d.mayOverride(ctx, "create"); err != nil {
		return nil, err
	}
	policies, err := d.policies(ctx, spec)
	if err != nil {
		return nil, err
	}
	err = d.checkNamespace(ctx, spec.Namespace)
	if err != nil {
		return nil, err
	}
	scope := ""
	if spec.Namespace != "" {
		scope = " to namespace " + spec.Namespace
	}
	p, verb := &Plan{}, map[v1alpha1.GateState]string{v1alpha1.GateOpen: "Open", v1alpha1.GateClosed: "Close"}[spec.State]
	override, passesAny := policy.OverrideOf(&v1alpha1.GateOverride{Spec: spec}), false
	for i := range policies {
		object := &policies[i]
		passes, others := override.Sort((&policy.Compiler{Registry: d.Registry}).Outline(object))
		p.say("%s policy %s%s %s.", verb, object.Name, scope, untilWords(spec.Until))
		switch {
		case spec.State == v1alpha1.GateClosed:
			p.say("  It holds every job that has not started. Running jobs go on.")
		case len(passes) == 0:
			p.say("  It passes no gate.")
		case spec.Namespace != "":
			passesAny = true
			p.say("  It passes %s, for that namespace's jobs. What they take is still counted.", strings.Join(passes, ", "))
		default:
			passesAny = true
			p.say("  It passes %s, for the %d that wait and all new jobs.", strings.Join(passes, ", "), object.Status.Waiting)
		}
		if spec.State == v1alpha1.GateOpen && len(others) > 0 {
			p.say("  It does not pass %s. To pass that too, name it with --gate, or give --gate '*'.", strings.Join(others, ", "))
		}
		warnOfPolicy(p, object, spec)
	}
	if spec.State == v1alpha1.GateOpen && !passesAny {
		return nil, errors.New("this would pass no gate: any but a threshold or http gate must be named with --gate, or give --gate '*'. `sluice status` lists them")
	}
	return p, d.planCreate(ctx, p, strings.ToLower(verb)+"-"+cmp.Or(spec.Policy, "all"), spec)
}

// checkNamespace takes the user's word if they may not list namespaces.
func (d Desk) checkNamespace(ctx context.Context, namespace string) error {
	if namespace == "" {
		return nil
	}
	all := d.Cluster.NamespaceNames(ctx)
	if len(all) > 0 && !slices.Contains(all, namespace) {
		return fmt.Errorf("there is no namespace %q", namespace)
	}
	return nil
}

func warnOfPolicy(p *Plan, object *v1alpha1.GatePolicy, spec v1alpha1.GateOverrideSpec) {
	closed := slices.ContainsFunc(object.Status.Overrides, func(o v1alpha1.OverrideStatus) bool {
		return o.State == v1alpha1.GateClosed && (o.Namespace == "" || o.Namespace == spec.Namespace)
	})
	fallsBack := object.Status.LastValid != nil && object.Status.LastValid.InForce
	switch ready := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady); {
	case object.Spec.Mode == v1alpha1.ModeShadow:
		p.warn("Policy %s is in Shadow mode, which holds nothing whatever an override says.", object.Name)
	case spec.State == v1alpha1.GateClosed:
	case ready != nil && ready.Reason == "Invalid" && !fallsBack:
		p.warn("Policy %s is invalid, and no override passes it. Mend it, or use `sluice bypass`.", object.Name)
	case closed:
		p.warn("Policy %s is closed by another override, which beats this one. `sluice status %[1]s` shows it.", object.Name)
	}
}

// policies returns those that an override would apply to, and refuses a policy or gate that does not exist.
func (d Desk) policies(ctx context.Context, spec v1alpha1.GateOverrideSpec) ([]v1alpha1.GatePolicy, error) {
	var list v1alpha1.GatePolicyList
	if err := d.Client.List(ctx, &list); err != nil {
		return nil, err
	}
	policies := slices.DeleteFunc(list.Items, func(p v1alpha1.GatePolicy) bool { return spec.Policy != "" && p.Name != spec.Policy })
	if len(policies) == 0 && spec.Policy != "" {
		return nil, fmt.Errorf("there is no GatePolicy %q", spec.Policy)
	} else if len(policies) == 0 {
		return nil, errors.New("there is no GatePolicy")
	}
	var known []string
	for _, p := range policies {
		for _, gate := range p.GatesInForce() {
			known = append(known, gate.Name)
		}
	}
	slices.Sort(known)
	for _, gate := range spec.Gates {
		if gate != v1alpha1.EveryGate && !slices.Contains(known, gate) {
			return nil, fmt.Errorf("there is no gate %q; there are %s", gate, strings.Join(slices.Compact(known), ", "))
		}
	}
	return policies, nil
}

func (d Desk) mayOverride(ctx context.Context, verb string) error {
	return d.mayDo(ctx, verb, v1alpha1.GroupVersion.Group, "gateoverrides")
}

func untilWords(until *metav1.Time) string {
	if until == nil {
		return "with no end"
	}
	return "until " + until.UTC().Format(time.RFC3339)
}

// planCreate has the API server try the GateOverride first, so that a dry run finds all that the real one would.
func (d Desk) planCreate(ctx context.Context, p *Plan, name string, spec v1alpha1.GateOverrideSpec) (err error) {
	if spec.By, err = d.user(ctx); err != nil {
		return err
	}
	d.warnIfNotDeciding(ctx, p, notYet)
	name = strings.ReplaceAll(name, ".", "-")
	object := &v1alpha1.GateOverride{ObjectMeta: metav1.ObjectMeta{GenerateName: name[:min(len(name), 50)] + "-"}, Spec: spec}
	p.Do = func(ctx context.Context, tell func(string)) error {
		if err := d.Client.Create(ctx, object); err != nil {
			return err
		}
		tell(fmt.Sprintf("Made GateOverride %s, as %s.", object.Name, spec.By))
		return nil
	}
	// An old CRD would drop the namespace, and so make the override one for all.
	return d.Client.Create(ctx, object.DeepCopy(), client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
}
