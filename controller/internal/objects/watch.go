package objects

import (
	"context"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
)

// A Change is one event of an informer.
type Change struct {
	Topic   Topic
	Object  metav1.Object
	Deleted bool
}

// Watch calls changed, which must not block, for every object and every later change. It returns once all that
// exist have been given.
func (s *Store) Watch(ctx context.Context, changed func(Change)) error {
	var synced []toolscache.DoneChecker
	for topic, informers := range s.informers {
		for _, informer := range informers {
			registration, err := informer.AddEventHandler(handler(topic, changed))
			if err != nil {
				return err
			}
			synced = append(synced, registration.HasSyncedChecker())
		}
	}
	toolscache.WaitFor(ctx, "", synced...)
	return nil
}

func handler(topic Topic, changed func(Change)) toolscache.ResourceEventHandler {
	send := func(object any, deleted bool) {
		if tombstone, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
			object = tombstone.Obj
		}
		if typed, ok := object.(metav1.Object); ok {
			changed(Change{topic, typed, deleted})
		}
	}
	return toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { send(object, false) },
		DeleteFunc: func(object any) { send(object, true) },
		UpdateFunc: func(before, after any) {
			old, _ := before.(metav1.Object)
			current, _ := after.(metav1.Object)
			// After a gap in the watch, an object that was deleted and made again arrives as an update.
			if old.GetUID() != current.GetUID() {
				send(old, true)
			} else if (topic == Config || topic == Queues) && old.GetGeneration() == current.GetGeneration() && maps.Equal(old.GetAnnotations(), current.GetAnnotations()) {
				return
			}
			send(current, false)
		},
	}
}
