// Package controller serves Sluice's AdmissionChecks in a cluster.
package controller

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/collectors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/lease"
	"sluice.dev/sluice/controller/internal/loop"
	"sluice.dev/sluice/controller/internal/metrics"
	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/controller/internal/preemption"
	"sluice.dev/sluice/controller/internal/status"
	"sluice.dev/sluice/controller/internal/writer"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// +kubebuilder:rbac:groups=kueue.x-k8s.io,resources=workloads,verbs=list;watch;patch
// +kubebuilder:rbac:groups=kueue.x-k8s.io,resources=admissionchecks;clusterqueues;cohorts;localqueues;resourceflavors;workloadpriorityclasses,verbs=list;watch
// +kubebuilder:rbac:groups=kueue.x-k8s.io,resources=workloads/status;admissionchecks/status,verbs=patch
// +kubebuilder:rbac:groups=sluice.dev,resources=gateoverrides;gatepolicies;gateproviders,verbs=list;watch
// +kubebuilder:rbac:groups=sluice.dev,resources=gateoverrides/status;gatepolicies/status;gateproviders/status,verbs=patch
// +kubebuilder:rbac:groups=sluice.dev,resources=gatebudgets,verbs=list;watch;create;patch
// +kubebuilder:rbac:groups=sluice.dev,resources=gateusages,verbs=create;patch;deletecollection
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=list;watch
// +kubebuilder:rbac:groups=scheduling.k8s.io,resources=priorityclasses,verbs=list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
// +kubebuilder:rbac:groups="",namespace=sluice-system,resources=secrets,verbs=list;watch
// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=sluice-system,resources=leases,verbs=get;create;patch;update

// Options configure Run.
type Options struct {
	Registry providers.Registry
	// Namespace holds the Secrets and the leader's Lease.
	Namespace   string
	LeaderElect bool
	// An address of "0" turns its server off.
	MetricsBindAddress, HealthProbeBindAddress string
	// MetricsSecure serves metrics over HTTPS, to callers whom the API server authorizes.
	MetricsSecure bool
}

// Run returns when ctx ends, or with an error if it loses the lease.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	config = rest.CopyConfig(config)
	// The loop bounds its writes in flight, and the API server has its own fairness.
	config.QPS = -1
	managerOptions, err := newManagerOptions(config, options)
	if err != nil {
		return err
	}
	mayWrite, whileLeading := func() bool { return true }, func(context.Context) error { return nil }
	if options.LeaderElect {
		lock, err := lease.New(config, options.Namespace)
		if err != nil {
			return err
		}
		lock.Configure(&managerOptions)
		mayWrite, whileLeading = lock.Held, lock.AwaitLoss
	}
	mgr, err := manager.New(config, managerOptions)
	if err != nil {
		return objects.Explain(err)
	}
	live, err := metadata.NewForConfigAndClient(config, mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	store, err := objects.NewStore(ctx, mgr.GetCache(), live, options.Namespace)
	if err != nil {
		return objects.Explain(err)
	}
	// These fail only in a custom build that links controller-runtime's controllers, which register the same.
	_ = ctrlmetrics.Registry.Register(collectors.NewGoCollector())
	_ = ctrlmetrics.Registry.Register(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	measured := metrics.New(mayWrite)
	protobuf := rest.CopyConfig(config)
	protobuf.ContentType = runtime.ContentTypeProtobuf
	core, err := corev1client.NewForConfigAndClient(protobuf, mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	recorder := mgr.GetEventRecorder(v1alpha1.ControllerName)
	publisher := status.NewPublisher(mgr.GetClient(), store, recorder, options.Namespace)
	events := writer.NewEvents(recorder)
	decisions := &loop.Loop{
		Store: store, Compiler: policy.Compiler{Registry: options.Registry, Secrets: store.Secrets()},
		Writer: writer.Writer{Client: mgr.GetClient(), Events: events},
		Status: publisher, MayWrite: mayWrite, Core: core.RESTClient(), Metrics: measured, Live: mgr.GetAPIReader(),
	}
	keeper := preemption.Keeper{Store: store, Live: mgr.GetAPIReader(), Writer: mgr.GetClient(), Namespace: options.Namespace}
	if err := errors.Join(
		ctrlmetrics.Registry.Register(measured), mgr.Add(manager.RunnableFunc(decisions.Run)), mgr.Add(manager.RunnableFunc(publisher.Run)),
		mgr.Add(manager.RunnableFunc(events.Run)), mgr.Add(manager.RunnableFunc(whileLeading)), mgr.Add(manager.RunnableFunc(keeper.Run)),
		mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddHealthzCheck("passes", decisions.Healthy),
		mgr.AddReadyzCheck("caches", cachesSynced(mgr.GetCache())),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManagerOptions(config *rest.Config, options Options) (manager.Options, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), kueue.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return manager.Options{}, fmt.Errorf("building the scheme: %w", err)
	}
	informers, err := objects.NewInformers(config, scheme)
	if err != nil {
		return manager.Options{}, err
	}
	server := metricsserver.Options{BindAddress: options.MetricsBindAddress, SecureServing: options.MetricsSecure}
	if options.MetricsSecure {
		server.FilterProvider = filters.WithAuthenticationAndAuthorization
	}
	return manager.Options{
		Scheme: scheme, Metrics: server, HealthProbeBindAddress: options.HealthProbeBindAddress,
		Cache: cache.Options{
			NewInformer: informers.New, DefaultTransform: objects.Strip, DefaultUnsafeDisableDeepCopy: new(true), ReaderFailOnMissingInformer: true,
			ByObject: map[client.Object]cache.ByObject{&corev1.Secret{}: {Namespaces: map[string]cache.Config{options.Namespace: {}}}},
		},
	}, nil
}

func cachesSynced(informers cache.Cache) healthz.Checker {
	return func(req *http.Request) error {
		ctx, cancel := context.WithTimeout(req.Context(), 200*time.Millisecond)
		defer cancel()
		if !informers.WaitForCacheSync(ctx) {
			return errors.New("the caches are still filling")
		}
		return nil
	}
}
