package writer

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/patch"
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
}

type event struct {
	about                              *corev1.ObjectReference
	related                            runtime.Object
	eventType, reason, action, message string
}

// NewEvents returns Events that are sent once it is Run.
func NewEvents(recorder events.EventRecorder) *Events {
	return &Events{recorder: recorder, queue: make(chan event, maxQueuedEvents)}
}

func (e *Events) add(wl *workload.Digest, next event) {
	e.lastWrite.Store(new(time.Now()))
	next.about = referenceTo(&wl.ObjectMeta)
	e.enqueue(next)
}

// tellJob repeats the first reason on the Workload's job. Kueue does that only for as long as the Workload has quota.
func (e *Events) tellJob(wl *kueue.Workload, kind decide.Kind, answers []patch.Answer) {
	withoutQuota := []decide.Kind{decide.Retry, decide.Park, decide.Pause, decide.Tell, decide.Steer, decide.Reject}
	job := metav1.GetControllerOfNoCopy(wl)
	if job == nil || len(answers) == 0 || !slices.Contains(withoutQuota, kind) {
		return
	}
	next := eventOf(kind, answers[0])
	next.about = &corev1.ObjectReference{APIVersion: job.APIVersion, Kind: job.Kind, Namespace: wl.Namespace, Name: job.Name, UID: job.UID}
	// The Workload's version keeps the recorder from taking a new reason for a repeat of the last.
	next.related = referenceTo(&wl.ObjectMeta)
	e.enqueue(next)
}

func referenceTo(wl *metav1.ObjectMeta) *corev1.ObjectReference {
	return &corev1.ObjectReference{
		APIVersion: kueue.GroupVersion.String(), Kind: "Workload", Namespace: wl.Namespace, Name: wl.Name, UID: wl.UID, ResourceVersion: wl.ResourceVersion,
	}
}

func (e *Events) enqueue(next event) {
	select {
	case e.queue <- next:
	default:
	}
}

// Run returns when ctx ends.
func (e *Events) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case next := <-e.queue:
			e.recorder.Eventf(next.about, next.related, next.eventType, next.reason, next.action, "%s", next.message)
		}
		if time.Since(*e.lastWrite.Load()) < busyFor {
			time.Sleep(busyEventGap)
		} else {
			time.Sleep(idleEventGap)
		}
	}
}

func eventOf(kind decide.Kind, answer patch.Answer) event {
	eventType, reason := reasonFor(kind, answer)
	return event{eventType: eventType, reason: reason, action: string(answer.State), message: answer.Message}
}

func reasonFor(kind decide.Kind, answer patch.Answer) (eventType, reason string) {
	switch {
	case kind == decide.Wake:
		return corev1.EventTypeNormal, "Woken"
	case kind == decide.Park:
		return corev1.EventTypeNormal, "Parked"
	case kind == decide.Pause:
		return corev1.EventTypeWarning, string(patch.StatePaused)
	case kind == decide.Tell:
		return corev1.EventTypeNormal, string(patch.StateQueued)
	case kind == decide.Steer:
		return corev1.EventTypeNormal, patch.ReasonSteered
	case kind == decide.Reset:
		return corev1.EventTypeNormal, "VerdictReset"
	case answer.State == kueue.CheckStatePending:
		return corev1.EventTypeNormal, "Held"
	case answer.State == kueue.CheckStateRetry:
		return corev1.EventTypeNormal, "BackingOff"
	case answer.State == kueue.CheckStateRejected:
		return corev1.EventTypeWarning, "Rejected"
	case answer.Reason == patch.ReasonShadowHold:
		return corev1.EventTypeNormal, patch.ReasonShadowHold
	case answer.Reason == string(judge.ByOnUnknown):
		return corev1.EventTypeWarning, "PassedBlind"
	default:
		return corev1.EventTypeNormal, "Passed"
	}
}
