package manifest

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	kueuev1beta1 "sigs.k8s.io/kueue/apis/kueue/v1beta1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/fleet"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/providers"
)

// A Bundle is the objects, of the kinds that matter, in some files.
type Bundle struct {
	Policies  []v1alpha1.GatePolicy
	Providers []v1alpha1.GateProvider
	Overrides []v1alpha1.GateOverride
	Budgets   []v1alpha1.GateBudget
	// Workloads include those that Kueue would make of the jobs, each under its job's kind and name.
	Workloads       []kueue.Workload
	Flavors         []kueue.ResourceFlavor
	ClusterQueues   []kueue.ClusterQueue
	LocalQueues     []kueue.LocalQueue
	Namespaces      []corev1.Namespace
	WorkloadClasses []kueue.WorkloadPriorityClass
	PodClasses      []schedulingv1.PriorityClass
	Nodes           []corev1.Node
	NodePools       []fleet.NodePool
	LimitRanges     []corev1.LimitRange
	RuntimeClasses  []nodev1.RuntimeClass
	KueueConfigs    []KueueConfig
	Problems        []Problem
	Notes           []string

	secrets []corev1.Secret
	checks  []Document
	// ours holds each of our documents by kind and name, with those that were refused.
	ours    map[string]Document
	refused map[string]bool
}

// Load sorts the documents by kind, and skips those of other kinds.
func Load(ctx context.Context, documents []Document) *Bundle {
	b := &Bundle{ours: map[string]Document{}, refused: map[string]bool{}}
	for _, d := range documents {
		if d.IsOurs() && !b.admit(ctx, d) {
			continue
		}
		if err := b.add(d); err != nil {
			b.Problems = append(b.Problems, d.Problem(err))
		}
	}
	for _, d := range b.checks {
		if err := b.validateCheck(d); err != nil {
			b.Problems = append(b.Problems, d.Problem(err))
		}
	}
	return b
}

func (b *Bundle) admit(ctx context.Context, d Document) bool {
	id := d.GetKind() + "/" + d.GetName()
	refusals := d.Admit(ctx)
	if first, twice := b.ours[id]; twice {
		refusals = append(refusals, fmt.Errorf("is defined twice, first in %s", first.File))
	} else {
		b.ours[id], b.refused[id] = d, len(refusals) > 0
	}
	for _, refusal := range refusals {
		b.Problems = append(b.Problems, d.Problem(refusal))
	}
	return len(refusals) == 0
}

func (b *Bundle) add(d Document) error {
	switch d.GroupVersionKind().GroupKind().String() {
	case "GatePolicy.sluice.dev":
		return appendDecoded(&b.Policies, d)
	case "GateProvider.sluice.dev":
		return appendDecoded(&b.Providers, d)
	case "GateOverride.sluice.dev":
		return appendDecoded(&b.Overrides, d)
	case "GateBudget.sluice.dev":
		return appendDecoded(&b.Budgets, d)
	case "Secret":
		return appendDecoded(&b.secrets, d)
	case "Namespace":
		return appendDecoded(&b.Namespaces, d)
	case "Node":
		return appendDecoded(&b.Nodes, d)
	case "NodePool.karpenter.sh":
		return appendPart(&b.NodePools, d)
	case "LimitRange":
		return appendDecoded(&b.LimitRanges, d)
	case "RuntimeClass.node.k8s.io":
		return appendDecoded(&b.RuntimeClasses, d)
	case "Configuration.config.kueue.x-k8s.io":
		return appendPart(&b.KueueConfigs, d)
	case "ConfigMap":
		return b.addConfigMap(d)
	case "AdmissionCheck.kueue.x-k8s.io":
		b.checks = append(b.checks, d)
		return nil
	case "PriorityClass.scheduling.k8s.io":
		return appendDecoded(&b.PodClasses, d)
	case "ResourceFlavor.kueue.x-k8s.io":
		return appendDecoded(&b.Flavors, d)
	case "ClusterQueue.kueue.x-k8s.io":
		if d.GetAPIVersion() == kueuev1beta1.GroupVersion.String() {
			return b.addOldQueue(d)
		}
		return appendPart(&b.ClusterQueues, d)
	case "LocalQueue.kueue.x-k8s.io":
		return appendDecoded(&b.LocalQueues, d)
	case "WorkloadPriorityClass.kueue.x-k8s.io":
		return appendDecoded(&b.WorkloadClasses, d)
	case "Workload.kueue.x-k8s.io":
		if d.GetAPIVersion() == kueuev1beta1.GroupVersion.String() {
			return b.addOldWorkload(d)
		}
		return appendDecoded(&b.Workloads, d)
	default:
		return b.addJob(d)
	}
}

func (b *Bundle) addOldQueue(d Document) error {
	var old []kueuev1beta1.ClusterQueue
	err := appendPart(&old, d)
	if err != nil {
		return err
	}
	var converted kueue.ClusterQueue
	err = old[0].ConvertTo(&converted)
	b.ClusterQueues = append(b.ClusterQueues, converted)
	return err
}

func (b *Bundle) addOldWorkload(d Document) error {
	var old []kueuev1beta1.Workload
	if err := appendDecoded(&old, d); err != nil {
		return err
	}
	var converted kueue.Workload
	if err := old[0].ConvertTo(&converted); err != nil {
		return err
	}
	converted.Kind = d.GetKind()
	b.Workloads = append(b.Workloads, converted)
	return nil
}

// Secrets serves those that are in the given namespace, or name none.
func (b *Bundle) Secrets(namespace string) secrets.Source {
	return func(_ context.Context, name string) (map[string][]byte, bool) {
		for _, secret := range b.secrets {
			if secret.Name != name || secret.Namespace != "" && secret.Namespace != namespace {
				continue
			}
			data := map[string][]byte{}
			for key, value := range secret.Data {
				data[key] = value
			}
			for key, value := range secret.StringData {
				data[key] = []byte(value)
			}
			return data, true
		}
		return nil, false
	}
}

// Compile builds the policies as the controller would, and adds to Problems what it would put in their conditions.
func (b *Bundle) Compile(registry providers.Registry, namespace string) policy.Set {
	compiler := policy.Compiler{Registry: registry, Secrets: b.Secrets(namespace), Covered: policy.CoveredResources(b.ClusterQueues)}
	set := compiler.Compile(b.Policies, b.Providers, policy.Set{})
	for _, object := range b.Providers {
		if fault := set.Providers[object.Name].Fault; fault != nil {
			b.Problems = append(b.Problems, b.ours["GateProvider/"+object.Name].Problem(fault))
		}
	}
	for _, object := range b.Policies {
		for _, fault := range set.Policies[object.Name].Faults {
			missing, isMissing := errors.AsType[policy.MissingProvider](fault)
			if isMissing && b.refused["GateProvider/"+string(missing)] {
				continue
			} else if isMissing {
				fault = fmt.Errorf("%w in the files given", fault)
			}
			b.Problems = append(b.Problems, b.PolicyProblem(object.Name, fault))
		}
	}
	return set
}

// PolicyProblem places an error in the file of the named policy.
func (b *Bundle) PolicyProblem(name string, err error) Problem {
	return b.ours["GatePolicy/"+name].Problem(err)
}

// OverrideProblem places an error in the file of the named GateOverride.
func (b *Bundle) OverrideProblem(name string, err error) Problem {
	return b.ours["GateOverride/"+name].Problem(err)
}
