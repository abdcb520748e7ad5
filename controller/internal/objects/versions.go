package objects

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
)

// Versions holds the resource version of each object.
type Versions map[types.UID]string

// WorkloadVersions asks the API server itself, until it answers or ctx ends. An informer does the asking, as it streams
// the list where it can. Pages would come from etcd, and take ten times as long.
func (s *Store) WorkloadVersions(ctx context.Context) Versions {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	listed, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ListerWatcher: &toolscache.ListWatch{
			WatchFuncWithContext: s.liveWorkloads.Watch,
			// The informer's own options would accept a stale list.
			ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
				return s.liveWorkloads.List(ctx, metav1.ListOptions{})
			},
		},
		ObjectType: &metav1.PartialObjectMetadata{}, Transform: versionOnly, Handler: toolscache.ResourceEventHandlerFuncs{},
	})
	go informer.RunWithContext(ctx)
	toolscache.WaitFor(ctx, "", informer.HasSyncedChecker())
	versions := Versions{}
	for _, object := range listed.List() {
		if wl, ok := object.(metav1.Object); ok {
			versions[wl.GetUID()] = wl.GetResourceVersion()
		}
	}
	return versions
}

func versionOnly(object any) (any, error) {
	if wl, ok := object.(*metav1.PartialObjectMetadata); ok {
		wl.ObjectMeta = metav1.ObjectMeta{Namespace: wl.Namespace, Name: wl.Name, UID: wl.UID, ResourceVersion: wl.ResourceVersion}
	}
	return object, nil
}
