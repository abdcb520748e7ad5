package testbed

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

const (
	// Preempts is for a Queue's Spec.
	Preempts = "preemption: {withinClusterQueue: LowerPriority}"
	// UrgentClass is the WorkloadPriorityClass urgent.
	UrgentClass = `{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: urgent}, value: 100}`
	// PreemptionGateFeature is the feature gate under which Kueue heeds preemption gates.
	PreemptionGateFeature = "MultiKueueOrchestratedPreemption"
	// PreemptionGateValues are the chart's, for the namespaces that GatePreemption labels.
	PreemptionGateValues = "preemptionGate: {enabled: true, namespaceSelector: {matchLabels: {" + gateLabel + ": 'true'}}}"
	gateLabel            = "preemption-gate"
)

// InstallPreemptionGate applies that part of the chart. It acts on no namespace until GatePreemption.
func (b *Bed) InstallPreemptionGate(ctx context.Context) error {
	manifests, err := b.Helm(ctx, "image: {repository: registry.example.com/sluice}\n"+PreemptionGateValues,
		"template", "sluice", b.Chart(), "--namespace", Namespace, "--values=-", "--show-only=templates/preemption-gate.yaml")
	if err != nil {
		return err
	}
	return b.Apply(ctx, manifests)
}

// GatePreemption labels a namespace, and waits until its new Workloads get the gate. Sluice must have run.
func (b *Bed) GatePreemption(ctx context.Context, namespace string) error {
	label := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"labels": {%q: "true"}}}`, gateLabel))
	if err := b.Client.Patch(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, label); err != nil {
		return err
	}
	return Await(ctx, time.Minute, func(ctx context.Context) error {
		wl := NewWorkload(namespace, "any")
		if err := b.Client.Create(ctx, wl, client.DryRunAll); err != nil || workload.HasPreemptionGate(wl) {
			return err
		}
		return errors.New("a new Workload gets no preemption gate")
	})
}

// NewWorkload returns one with no job, for a dry run.
func NewWorkload(namespace, queue string) *kueue.Workload {
	pods := kueue.PodSet{Name: "main", Count: 1, Template: NewJob(namespace, "trial", queue, 1).Spec.Template}
	return &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "trial"},
		Spec:       kueue.WorkloadSpec{QueueName: kueue.LocalQueueName(queue), PodSets: []kueue.PodSet{pods}},
	}
}
