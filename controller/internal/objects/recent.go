package objects

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"sluice.dev/sluice/internal/engine"
)

// bookmarkWithin is the shortest watch in which the API server sends a bookmark, which it does two seconds before the end.
const bookmarkWithin = 3 * time.Second

// CachedVersion is the version up to which the cache has every change to a Workload, or empty if that is not known.
func (s *Store) CachedVersion() string {
	if informer, ok := s.informers[Workloads][0].(toolscache.SharedInformer); ok {
		return informer.GetStore().LastStoreSyncResourceVersion()
	}
	return ""
}

// ChangedSince gives the Workloads that have changed after a version, in about a second however many there are.
// It is nil unless a bookmark has proved that there are no more, and no API server promises bookmarks.
func (s *Store) ChangedSince(ctx context.Context, version string) Versions {
	ctx, cancel := context.WithTimeout(ctx, 2*bookmarkWithin)
	defer cancel()
	present, err := s.liveWorkloads.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil || version == "" || engine.Newer(version, present.ResourceVersion) {
		return nil
	}
	changes, err := s.liveWorkloads.Watch(ctx, metav1.ListOptions{ResourceVersion: version, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(bookmarkWithin / time.Second))})
	if err != nil {
		return nil
	}
	defer changes.Stop()
	changed := Versions{}
	for event := range changes.ResultChan() {
		wl, ok := event.Object.(*metav1.PartialObjectMetadata)
		if !ok {
			return nil
		}
		if event.Type != watch.Bookmark {
			changed[wl.UID] = wl.ResourceVersion
		}
		if !engine.Newer(present.ResourceVersion, wl.ResourceVersion) {
			return changed
		}
	}
	return nil
}
