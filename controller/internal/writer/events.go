package writer

import (
	"context"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// Events give way to writes, which are what Jobs wait for. The check's message has the same words at once.
const (
	maxQueuedEvents = 5000
	busyFor         = 100 * time.Millisecond
	busyEventGap    = 100 * time.Millisecond
	idleEventGap    = 5 * time.Millisecond
)

// Events tells of the writes that were made, in order. What does not fit in its queue is dropped.
type Events struct {
	recorder  events.EventRecorder
	queue     chan event
	lastWrite atomic.Pointer[time.Time]
	paused    atomic.Bool
}

type event struct {
	about  *corev1.ObjectReference
	kind   engine.Kind
	answer *engine.Answer
}

// NewEvents returns Events that are sent once it is Run.
func NewEvents(recorder events.EventRecorder) *Events {
	return &Events{recorder: recorder, queue: make(chan event, maxQueuedEvents)}
}

func (e *Events) add(wl *workload.Digest, kind engine.Kind, answer engine.Answer) {
	e.lastWrite.Store(new(time.Now()))
	about := &corev1.ObjectReference{
		APIVersion: kueue.GroupVersion.String(), Kind: "Workload", Namespace: wl.Namespace, Name: wl.Name, UID: wl.UID, ResourceVersion: wl.ResourceVersion,
	}
	select {
	case e.queue <- event{about, kind, &answer}:
	default:
	}
}

// Pause holds the events back, or lets them go on. Kueue is still starting a release's Jobs long after our last write.
func (e *Events) Pause(paused bool) { e.paused.Store(paused) }

// Run returns when ctx ends.
func (e *Events) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case next := <-e.queue:
			eventType, reason := eventFor(next.kind, *next.answer)
			e.recorder.Eventf(next.about, nil, eventType, reason, string(next.answer.State), "%s", next.answer.Message)
		}
		for e.paused.Load() && ctx.Err() == nil {
			time.Sleep(busyEventGap)
		}
		if time.Since(*e.lastWrite.Load()) < busyFor {
			time.Sleep(busyEventGap)
		} else {
			time.Sleep(idleEventGap)
		}
	}
}

func eventFor(kind engine.Kind, answer engine.Answer) (eventType, reason string) {
	switch {
	case kind == engine.Wake:
		return corev1.EventTypeNormal, "Woken"
	case kind == engine.Park:
		return corev1.EventTypeNormal, "Parked"
	case kind == engine.Steer:
		return corev1.EventTypeNormal, engine.ReasonSteered
	case kind == engine.Reset:
		return corev1.EventTypeNormal, "VerdictReset"
	case answer.State == kueue.CheckStatePending:
		return corev1.EventTypeNormal, "Held"
	case answer.State == kueue.CheckStateRetry:
		return corev1.EventTypeNormal, "BackingOff"
	case answer.State == kueue.CheckStateRejected:
		return corev1.EventTypeWarning, "Rejected"
	case answer.Reason == engine.ReasonShadowHold:
		return corev1.EventTypeNormal, engine.ReasonShadowHold
	case answer.Reason == string(judge.ByOnUnknown):
		return corev1.EventTypeWarning, "PassedBlind"
	default:
		return corev1.EventTypeNormal, "Passed"
	}
}
