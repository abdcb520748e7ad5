package inspect

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	// BypassAnnotation holds, on a ClusterQueue, the record of its last bypass.
	BypassAnnotation = v1alpha1.BypassAnnotation
	bypassVersion    = 1
)

// A Bypass is stored on users' objects: fields can be added, but none changed or dropped.
type Bypass struct {
	Version int `json:"version"`
	Act
	Checks []BypassedCheck `json:"checks"`
	Undone *Act            `json:"undone,omitempty"`
}

// An Act is who did something, when and why.
type Act struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
}

// A BypassedCheck is one that was taken out of the queue's list, at an index.
type BypassedCheck struct {
	kueue.AdmissionCheckStrategyRule
	Index int `json:"index"`
}

// BypassOf is blank for a queue that was never bypassed.
func BypassOf(queue *kueue.ClusterQueue) (b Bypass, err error) {
	if encoded, exists := queue.Annotations[BypassAnnotation]; exists && (json.Unmarshal([]byte(encoded), &b) != nil || b.Version != bypassVersion) {
		return Bypass{}, fmt.Errorf("its annotation %s is malformed, or from a later version of Sluice", BypassAnnotation)
	}
	return b, nil
}

// InForce reports whether there is anything to undo.
func (b Bypass) InForce() bool { return len(b.Checks) > 0 && b.Undone == nil }

// NoteOn sets the annotation.
func (b Bypass) NoteOn(queue *kueue.ClusterQueue) {
	b.Version = bypassVersion
	// Nothing in it can fail to encode.
	encoded, _ := json.Marshal(b)
	metav1.SetMetaDataAnnotation(&queue.ObjectMeta, BypassAnnotation, string(encoded))
}

func bypassWarning(queue *kueue.ClusterQueue) string {
	b, _ := BypassOf(queue)
	stillOut := func(check BypassedCheck) bool { return !slices.Contains(checksOf(queue), string(check.Name)) }
	if !b.InForce() || !slices.ContainsFunc(b.Checks, stillOut) {
		return ""
	}
	return fmt.Sprintf("ClusterQueue %s was bypassed by %s %s ago (%s). `sluice bypass --undo` puts its checks back.", queue.Name, b.By, age(time.Since(b.At)), b.Reason)
}
