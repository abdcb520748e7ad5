package objects

import (
	"context"

	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// pageSize keeps a page of Workloads with large pod templates to a few MiB.
const pageSize = 200

// inPages cuts objects down as they are listed. Where the API server cannot stream a list, as in Kubernetes 1.33,
// an informer would otherwise decode all of them whole, and take several times the memory that it keeps.
func inPages(source toolscache.ListerWatcher, cut toolscache.TransformFunc) toolscache.ListerWatcher {
	whole := toolscache.ToListerWatcherWithContext(source)
	// The informer's options are dropped: given a version, the API server ignores the page size.
	list := func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
		all := &metainternal.List{}
		pages := pager.ListPager{PageSize: pageSize, PageFn: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			page, err := whole.ListWithContext(ctx, options)
			if header, isList := page.(metav1.ListInterface); err == nil && isList && options.Continue == "" {
				all.ResourceVersion = header.GetResourceVersion()
			}
			return page, err
		}}
		return all, pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
			lean, err := cut(object)
			all.Items = append(all.Items, lean.(runtime.Object))
			return err
		})
	}
	return &toolscache.ListWatch{ListWithContextFunc: list, WatchFuncWithContext: whole.WatchWithContext}
}
