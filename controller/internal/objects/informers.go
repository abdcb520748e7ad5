package objects

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/lenient"
)

// Informers makes those of the cache. Kueue's kinds are read leniently, as their schemas let in what cannot be decoded.
type Informers struct {
	scheme *runtime.Scheme
	kueue  rest.Interface
}

// NewInformers does no I/O.
func NewInformers(config *rest.Config, scheme *runtime.Scheme) (Informers, error) {
	config = rest.CopyConfig(config)
	config.APIPath, config.GroupVersion = "/apis", &kueue.GroupVersion
	config.NegotiatedSerializer = lenient.Serializer(scheme, func(words string) { log.Log.Info(words) })
	reader, err := rest.RESTClientFor(config)
	return Informers{scheme, reader}, err
}

// New is for the cache's options.
func (i Informers) New(
	source toolscache.ListerWatcher, object runtime.Object, resync time.Duration, indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	kind, err := apiutil.GVKForObject(object, i.scheme)
	if err == nil && kind.GroupVersion() == kueue.GroupVersion {
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		source = toolscache.NewListWatchFromClient(i.kueue, resource.Resource, metav1.NamespaceAll, fields.Everything())
	}
	if _, isWorkload := object.(*kueue.Workload); isWorkload {
		// Workloads are only ever watched, so they need no index.
		source, indexers = inPages(source, Strip), nil
	}
	return toolscache.NewSharedIndexInformer(source, object, resync, indexers)
}
