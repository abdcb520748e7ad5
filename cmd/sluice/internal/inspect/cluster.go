// Package inspect reads a cluster, with whatever rights its user has, and says who waits and why.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/lenient"
)

const pageSize = 500

// A Cluster serves one command. It only reads.
type Cluster struct {
	// SluiceNamespace is where the controller runs, if the user has said.
	SluiceNamespace string

	reader    client.Client
	discovery discovery.ServerResourcesInterface
	namespace string
	// forbidden names the kinds that the user may not read. failures are the other reads that could be done without.
	forbidden, failures []string
}

// Connect does no I/O. The namespace is the user's own.
func Connect(config *rest.Config, namespace string) (*Cluster, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), kueue.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	// The kinds are known, which saves the round trips of discovery.
	mapper := meta.NewDefaultRESTMapper(nil)
	for scope, kinds := range map[meta.RESTScope][]schema.GroupVersionKind{
		meta.RESTScopeNamespace: {
			corev1.SchemeGroupVersion.WithKind("Event"), batchv1.SchemeGroupVersion.WithKind("Job"),
			appsv1.SchemeGroupVersion.WithKind("Deployment"), corev1.SchemeGroupVersion.WithKind("ConfigMap"),
			kueue.GroupVersion.WithKind("Workload"), kueue.GroupVersion.WithKind("LocalQueue"), coordinationv1.SchemeGroupVersion.WithKind("Lease"),
		},
		meta.RESTScopeRoot: {
			corev1.SchemeGroupVersion.WithKind("Namespace"), kueue.GroupVersion.WithKind("ClusterQueue"), kueue.GroupVersion.WithKind("AdmissionCheck"),
			kueue.GroupVersion.WithKind("Cohort"), v1alpha1.GroupVersion.WithKind("GatePolicy"), v1alpha1.GroupVersion.WithKind("GateProvider"),
			v1alpha1.GroupVersion.WithKind("GateOverride"), v1alpha1.GroupVersion.WithKind("GateBudget"), v1alpha1.GroupVersion.WithKind("GateUsage"),
			authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"), authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"),
		},
	} {
		for _, kind := range kinds {
			mapper.Add(kind, scope)
		}
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	reader, err := client.New(config, client.Options{Scheme: scheme, Mapper: mapper})
	apis, apisErr := discovery.NewDiscoveryClientForConfig(config)
	c := &Cluster{namespace: namespace, discovery: apis}
	c.reader = lenient.Client(reader, func(words string) {
		if !slices.Contains(c.failures, words) {
			c.failures = append(c.failures, words)
		}
	})
	return c, cmp.Or(err, apisErr)
}

// Client is for the commands that write.
func (c *Cluster) Client() client.Client { return c.reader }

// optional reports whether a read worked, and otherwise notes why not. That something does not exist needs no note.
func (c *Cluster) optional(kinds string, err error) bool {
	switch {
	case err == nil || apierrors.IsNotFound(err):
	case !apierrors.IsForbidden(err):
		c.failures = append(c.failures, fmt.Sprintf("%s could not be read: %v", kinds, err))
	case !slices.Contains(c.forbidden, kinds):
		c.forbidden = append(c.forbidden, kinds)
	}
	return err == nil
}

func (c *Cluster) notes() []string {
	if len(c.forbidden) == 0 {
		return c.failures
	}
	return append(c.failures, "This leaves out what you may not read: "+strings.Join(c.forbidden, ", ")+".")
}

// EachWorkload lists a page at a time, since there may be tens of thousands.
func (c *Cluster) EachWorkload(ctx context.Context, visit func(*kueue.Workload), options ...client.ListOption) error {
	for next := ""; ; {
		var page kueue.WorkloadList
		if err := c.reader.List(ctx, &page, append(options, client.Limit(pageSize), client.Continue(next))...); apierrors.IsNotFound(err) {
			return errors.New("the cluster has no Workloads of kueue.x-k8s.io/v1beta2: is Kueue 0.15 or later installed?")
		} else if err != nil {
			return err
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		if next = page.Continue; next == "" {
			return nil
		}
	}
}

// eachVisibleWorkload goes through all namespaces or, if the user may not, their own, which it then returns.
func (c *Cluster) eachVisibleWorkload(ctx context.Context, visit func(*kueue.Workload)) (only string) {
	if err := c.EachWorkload(ctx, visit); c.optional("Workloads of other namespaces", err) || !apierrors.IsForbidden(err) {
		return ""
	}
	c.optional("Workloads", c.EachWorkload(ctx, visit, client.InNamespace(c.namespace)))
	return c.namespace
}

// checks is empty for a user who may not read them.
func (c *Cluster) checks(ctx context.Context) checkSet {
	var list kueue.AdmissionCheckList
	c.optional("AdmissionChecks", c.reader.List(ctx, &list))
	checks := checkSet{}
	for i := range list.Items {
		checks[list.Items[i].Name] = &list.Items[i]
	}
	return checks
}

// NamespaceNames lists those that there are, for shell completion.
func (c *Cluster) NamespaceNames(ctx context.Context) []string {
	return c.names(ctx, corev1.SchemeGroupVersion.WithKind("NamespaceList"), func(object metav1.Object) string { return object.GetName() })
}

// PolicyNames lists those that there are, for shell completion.
func (c *Cluster) PolicyNames(ctx context.Context) []string {
	return c.names(ctx, v1alpha1.GroupVersion.WithKind("GatePolicyList"), func(object metav1.Object) string { return object.GetName() })
}

// JobNames lists the jobs, of any kind, that have a Workload in the user's namespace, for shell completion.
func (c *Cluster) JobNames(ctx context.Context) []string {
	return c.names(ctx, kueue.GroupVersion.WithKind("WorkloadList"), func(wl metav1.Object) string { return ownerOf(wl).Name })
}

func (c *Cluster) names(ctx context.Context, kind schema.GroupVersionKind, nameOf func(metav1.Object) string) (names []string) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind)
	if c.reader.List(ctx, &list, client.InNamespace(c.namespace)) == nil {
		for i := range list.Items {
			names = append(names, nameOf(&list.Items[i]))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
