// Package preemptiongate is what the controller and the command line know of the chart's MutatingAdmissionPolicy, which
// gives Workloads Sluice's preemption gate.
//
// The switch is that policy's parameter: a ConfigMap in Sluice's namespace. Helm makes it, and owns none of its keys.
package preemptiongate

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The policy's expressions name these too.
const (
	// SwitchName is the ConfigMap's.
	SwitchName    = "sluice-preemption-gate"
	bypassedKey   = "bypassed"
	multiKueueKey = "multiKueueLocalQueues"
)

// Lag is ample for every API server to see a change of the switch.
const Lag = 2 * time.Second

const fieldOwner = client.FieldOwner(SwitchName)

// A Switch is the ConfigMap as it was read.
type Switch struct {
	Namespace string
	// Installed is false if there is no ConfigMap.
	Installed, Bypassed bool
	// MultiKueue has namespace/name of each of MultiKueue's LocalQueues, one a line. Until the controller has listed them
	// it is nil, and no Workload gets the gate.
	MultiKueue *string
	ChangedAt  time.Time
}

// ReadSwitch reads that of the Sluice in a namespace.
func ReadSwitch(ctx context.Context, reader client.Reader, namespace string) (Switch, error) {
	var object corev1.ConfigMap
	s := Switch{Namespace: namespace}
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: SwitchName}, &object); err != nil {
		return s, client.IgnoreNotFound(err)
	}
	s.Installed, s.Bypassed, s.ChangedAt = true, object.Data[bypassedKey] == "true", object.CreationTimestamp.Time
	if list, listed := object.Data[multiKueueKey]; listed {
		s.MultiKueue = &list
	}
	for _, entry := range object.ManagedFields {
		if entry.Time != nil && entry.Time.After(s.ChangedAt) {
			s.ChangedAt = entry.Time.Time
		}
	}
	return s, nil
}

// On reports whether Workloads should have the gate.
func (s Switch) On() bool { return s.Installed && !s.Bypassed }

// SetBypassed switches the policy off, or on again.
func (s Switch) SetBypassed(ctx context.Context, writer client.Writer, bypassed bool) error {
	return s.set(ctx, writer, bypassedKey, strconv.FormatBool(bypassed))
}

// SetMultiKueue replaces that list.
func (s Switch) SetMultiKueue(ctx context.Context, writer client.Writer, list string) error {
	return s.set(ctx, writer, multiKueueKey, list)
}

func (s Switch) set(ctx context.Context, writer client.Writer, key, value string) error {
	// Nothing in it can fail to encode.
	body, _ := json.Marshal(map[string]any{"data": map[string]string{key: value}})
	target := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: SwitchName}}
	return writer.Patch(ctx, target, client.RawPatch(types.MergePatchType, body), fieldOwner)
}
