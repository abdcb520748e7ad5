// Package objects is the controller's cached view of the cluster.
package objects

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/internal/workload"
)

// The kinds of our API.
const (
	PolicyKind   = "GatePolicy"
	ProviderKind = "GateProvider"
	OverrideKind = "GateOverride"
	BudgetKind   = "GateBudget"
)

// A Store reads from informers. What it returns is shared, and must not be changed.
type Store struct {
	cache         cache.Cache
	liveWorkloads metadata.ResourceInterface
	namespace     string
	informers     map[Topic][]cache.Informer
}

// A Topic is a group of kinds whose changes call for the same work.
type Topic int

// The topics.
const (
	Workloads Topic = iota
	Config
	Cluster
	Queues
	Secrets
	Budgets
)

// NewStore asks for every informer now, so that a standby replica has them filled when it takes over.
func NewStore(ctx context.Context, informers cache.Cache, live metadata.Interface, namespace string) (*Store, error) {
	s := &Store{cache: informers, liveWorkloads: live.Resource(kueue.GroupVersion.WithResource("workloads")), namespace: namespace, informers: map[Topic][]cache.Informer{}}
	for topic, kinds := range map[Topic][]client.Object{
		Workloads: {&kueue.Workload{}},
		Config:    {&kueue.AdmissionCheck{}, Untyped(PolicyKind), Untyped(ProviderKind), Untyped(OverrideKind)},
		Cluster:   {&corev1.Namespace{}, &kueue.ResourceFlavor{}, &kueue.WorkloadPriorityClass{}, &schedulingv1.PriorityClass{}},
		Queues:    {&kueue.ClusterQueue{}, &kueue.LocalQueue{}, &kueue.Cohort{}},
		Secrets:   {&corev1.Secret{}},
		Budgets:   {Untyped(BudgetKind)},
	} {
		for _, kind := range kinds {
			informer, err := informers.GetInformer(ctx, kind)
			if err != nil {
				return nil, err
			}
			s.informers[topic] = append(s.informers[topic], informer)
		}
	}
	return s, informers.IndexField(ctx, Untyped(OverrideKind), archivedIndex, archived)
}

// Explain says what to install if an error is about a kind that the cluster lacks.
func Explain(err error) error {
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("%w; Sluice needs its own CRDs and Kueue v0.15 or later to be installed", err)
	}
	return err
}

// Untyped returns an empty object of one of our kinds. They are cached untyped and decoded one by one, as a typed
// informer would stall for all on one that fails to decode.
func Untyped(kind string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	return object
}

// Strip is the cache's transform.
func Strip(object any) (any, error) {
	if wl, ok := object.(*kueue.Workload); ok {
		return workload.DigestOf(wl), nil
	}
	if other, ok := object.(metav1.Object); ok && other.GetManagedFields() != nil {
		other.SetManagedFields(nil)
	}
	return object, nil
}

// Secrets reads Sluice's own namespace, the only one whose Secrets are cached.
func (s *Store) Secrets() secrets.Source {
	return func(ctx context.Context, name string) (map[string][]byte, bool) {
		var secret corev1.Secret
		err := s.cache.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, &secret)
		return secret.Data, err == nil
	}
}

// Cluster returns what Workloads refer to.
func (s *Store) Cluster(ctx context.Context) (workload.Cluster, error) {
	var (
		namespaces      corev1.NamespaceList
		flavors         kueue.ResourceFlavorList
		workloadClasses kueue.WorkloadPriorityClassList
		podClasses      schedulingv1.PriorityClassList
	)
	err := errors.Join(s.cache.List(ctx, &namespaces), s.cache.List(ctx, &flavors), s.cache.List(ctx, &workloadClasses), s.cache.List(ctx, &podClasses))
	return workload.NewCluster(namespaces.Items, flavors.Items, workloadClasses.Items, podClasses.Items), err
}

// Queues returns Kueue's queues.
func (s *Store) Queues(ctx context.Context) (queues.Set, error) {
	var (
		clusterQueues kueue.ClusterQueueList
		localQueues   kueue.LocalQueueList
		cohorts       kueue.CohortList
	)
	err := errors.Join(s.cache.List(ctx, &clusterQueues), s.cache.List(ctx, &localQueues), s.cache.List(ctx, &cohorts))
	return queues.New(clusterQueues.Items, localQueues.Items, cohorts.Items), err
}

// CoveredResources returns those of all ClusterQueues.
func (s *Store) CoveredResources(ctx context.Context) ([]string, error) {
	var all kueue.ClusterQueueList
	err := s.cache.List(ctx, &all)
	return policy.CoveredResources(all.Items), err
}

// Checks returns the AdmissionChecks that Sluice serves, with those being deleted: queues go on using them.
func (s *Store) Checks(ctx context.Context) ([]kueue.AdmissionCheck, error) {
	var all kueue.AdmissionCheckList
	err := s.cache.List(ctx, &all)
	var ours []kueue.AdmissionCheck
	for _, check := range all.Items {
		if check.Spec.ControllerName == v1alpha1.ControllerName {
			ours = append(ours, check)
		}
	}
	return ours, err
}

// Policies returns every GatePolicy. One whose spec does not decode has an empty spec.
func (s *Store) Policies(ctx context.Context) ([]v1alpha1.GatePolicy, error) {
	return decodeAll[v1alpha1.GatePolicy](ctx, s.cache, PolicyKind)
}

// Providers returns every GateProvider. One whose spec does not decode has an empty spec.
func (s *Store) Providers(ctx context.Context) ([]v1alpha1.GateProvider, error) {
	return decodeAll[v1alpha1.GateProvider](ctx, s.cache, ProviderKind)
}

// ListBudgets returns every GateBudget that the reader has.
func ListBudgets(ctx context.Context, reader client.Reader) ([]v1alpha1.GateBudget, error) {
	return decodeAll[v1alpha1.GateBudget](ctx, reader, BudgetKind)
}

func decodeAll[T any](ctx context.Context, reader client.Reader, kind string, options ...client.ListOption) ([]T, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
	if err := reader.List(ctx, list, options...); err != nil {
		return nil, err
	}
	decoded := make([]T, len(list.Items))
	for i := range list.Items {
		decoded[i] = Decode[T](&list.Items[i])
	}
	return decoded, nil
}

// Decode leaves out whole each part of an object that fails. Half a spec could let through what the rest would hold.
func Decode[T any](object *unstructured.Unstructured) (decoded T) {
	whole := map[string]any{}
	for _, part := range []string{"metadata", "spec", "status"} {
		if runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{part: object.Object[part]}, new(T)) == nil {
			whole[part] = object.Object[part]
		}
	}
	// Each of these parts has just been decoded.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(whole, &decoded)
	return decoded
}
