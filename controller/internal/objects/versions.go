package objects

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
)

// NewestWorkloadVersion asks the API server itself for the version of the Workload written last, until it answers or
// ctx ends. An informer does that, as it streams the list where it can. Pages would come from etcd, ten times slower.
func (s *Store) NewestWorkloadVersion(ctx context.Context) (newest string) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	workloads := s.live.Resource(kueue.GroupVersion.WithResource("workloads"))
	versions, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ListerWatcher: &toolscache.ListWatch{
			WatchFuncWithContext: workloads.Watch,
			// The informer's own options would accept a stale list.
			ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
				return workloads.List(ctx, metav1.ListOptions{})
			},
		},
		ObjectType: &metav1.PartialObjectMetadata{}, Transform: versionOnly, Handler: toolscache.ResourceEventHandlerFuncs{},
	})
	go informer.RunWithContext(ctx)
	toolscache.WaitFor(ctx, "", informer.HasSyncedChecker())
	for _, object := range versions.List() {
		if wl, ok := object.(metav1.Object); ok && decide.Newer(wl.GetResourceVersion(), newest) {
			newest = wl.GetResourceVersion()
		}
	}
	return newest
}

func versionOnly(object any) (any, error) {
	if wl, ok := object.(*metav1.PartialObjectMetadata); ok {
		wl.ObjectMeta = metav1.ObjectMeta{Namespace: wl.Namespace, Name: wl.Name, ResourceVersion: wl.ResourceVersion}
	}
	return object, nil
}
