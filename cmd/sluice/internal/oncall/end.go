package oncall

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/inspect"
	"sluice.dev/sluice/internal/policy"
)

// EndPasses plans to end those of one job.
func (d Desk) EndPasses(ctx context.Context, job inspect.Target) (*Plan, error) {
	none := fmt.Errorf("no pass for %s is in force; `kubectl get gateoverrides` lists them", job)
	return d.end(ctx, none, func(spec *v1alpha1.GateOverrideSpec) bool { return spec.Job != nil && d.Cluster.Names(job, spec.Job) })
}

// EndOverrides plans to end those of a state and a namespace, for a policy or, with none, for any.
func (d Desk) EndOverrides(ctx context.Context, like v1alpha1.GateOverrideSpec) (*Plan, error) {
	scope := ""
	if like.Policy != "" {
		scope += fmt.Sprintf(" for policy %q", like.Policy)
	}
	if like.Namespace != "" {
		scope += " in namespace " + like.Namespace
	}
	none := fmt.Errorf("no %s GateOverride%s is in force. One for all policies is ended with --all, one for a namespace with -n, "+
		"and a policy's own spec.override by editing it", like.State, scope)
	return d.end(ctx, none, func(spec *v1alpha1.GateOverrideSpec) bool {
		return spec.State == like.State && spec.Job == nil && spec.Namespace == like.Namespace && (like.Policy == "" || spec.Policy == like.Policy)
	})
}

// end fails with none if it picks no override that is in force.
func (d Desk) end(ctx context.Context, none error, picks func(*v1alpha1.GateOverrideSpec) bool) (*Plan, error) {
	err := d.mayOverride(ctx, "patch")
	if err != nil {
		return nil, err
	}
	var list v1alpha1.GateOverrideList
	err = d.Client.List(ctx, &list)
	if err != nil {
		return nil, err
	}
	ending := slices.DeleteFunc(list.Items, func(o v1alpha1.GateOverride) bool { return policy.HasEnded(&o, time.Now()) || !picks(&o.Spec) })
	if len(ending) == 0 {
		return nil, none
	}
	by, err := d.user(ctx)
	p := &Plan{}
	for _, o := range ending {
		p.say("End GateOverride %s, which %s made (%s). It stays as the record.", o.Name, o.Spec.By, o.Spec.Reason)
	}
	p.Do = func(ctx context.Context, tell func(string)) error {
		for i := range ending {
			patch := client.MergeFrom(ending[i].DeepCopy())
			metav1.SetMetaDataAnnotation(&ending[i].ObjectMeta, v1alpha1.EndedByAnnotation, by)
			if err := d.Client.Patch(ctx, &ending[i], patch); err != nil {
				return err
			}
			tell("Ended GateOverride " + ending[i].Name + ".")
		}
		return nil
	}
	return p, err
}
