package testbed

import (
	"context"
	"slices"
	"sync"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Version is one state of a Workload, and when the watch delivered it.
type Version struct {
	*kueue.Workload
	At      time.Time
	Deleted bool
}

// A History is every version of every Workload, in order. It shows what polling would miss.
type History struct {
	mu       sync.Mutex
	versions []Version
}

// Record keeps a History until ctx ends.
func (b *Bed) Record(ctx context.Context) (*History, error) {
	informers, err := cache.New(b.Config, cache.Options{Scheme: b.Client.Scheme()})
	if err != nil {
		return nil, err
	}
	informer, err := informers.GetInformer(ctx, &kueue.Workload{})
	if err != nil {
		return nil, err
	}
	h := &History{}
	if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { h.add(object, false) },
		UpdateFunc: func(_, object any) { h.add(object, false) },
		DeleteFunc: func(object any) { h.add(object, true) },
	}); err != nil {
		return nil, err
	}
	go func() { _ = informers.Start(ctx) }()
	informers.WaitForCacheSync(ctx)
	return h, ctx.Err()
}

func (h *History) add(object any, deleted bool) {
	if tombstone, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	if wl, ok := object.(*kueue.Workload); ok {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.versions = append(h.versions, Version{wl, time.Now(), deleted})
	}
}

// In returns the versions in the given namespaces.
func (h *History) In(namespaces ...string) []Version {
	h.mu.Lock()
	defer h.mu.Unlock()
	var versions []Version
	for _, version := range h.versions {
		if slices.Contains(namespaces, version.Namespace) {
			versions = append(versions, version)
		}
	}
	return versions
}

// Latest returns the newest Workload of each Job in the given namespaces, by the Job's name.
func (h *History) Latest(namespaces ...string) map[string]Version {
	latest := map[string]Version{}
	for _, version := range h.In(namespaces...) {
		job := JobOf(version.Workload)
		switch known, found := latest[job]; {
		case version.Deleted && found && known.UID == version.UID:
			delete(latest, job)
		case !version.Deleted && (!found || known.UID == version.UID || len(version.Status.Conditions) == 0):
			latest[job] = version
		}
	}
	return latest
}

// Check returns the entry of the named check, which is empty if there is none.
func (v Version) Check(name string) kueue.AdmissionCheckState {
	for _, entry := range v.Status.AdmissionChecks {
		if string(entry.Name) == name {
			return entry
		}
	}
	return kueue.AdmissionCheckState{}
}

// Is reports whether one of the conditions is True.
func (v Version) Is(condition string) bool { return Is(v.Workload, condition) }
