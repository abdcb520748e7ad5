package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/workload"
)

// ofWorkloads reads what `kubectl get workloads -A -o yaml` prints.
func ofWorkloads(ctx context.Context, source io.Reader) (*Trace, error) {
	documents, problems := manifest.Read([]string{"-"}, source)
	bundle := manifest.Load(ctx, documents)
	problems = append(problems, bundle.Problems...)
	if len(problems) > 0 {
		return nil, errors.New(problems[0].Message)
	}
	t := &Trace{}
	for i := range bundle.Workloads {
		wl := &bundle.Workloads[i]
		ran, ended := runTimeOf(wl)
		if !ended {
			continue
		}
		name := wl.Namespace + "/" + wl.Name
		err := checkModelled(wl)
		if err != nil {
			return nil, fmt.Errorf("%s %w", name, err)
		}
		t.Jobs = append(t.Jobs, Job{
			Name: name, Submitted: wl.CreationTimestamp.UTC(), Duration: ran,
			Tenant: cmp.Or(wl.Namespace, metav1.NamespaceDefault), Queue: string(wl.Spec.QueueName), Spec: specOf(wl),
		})
	}
	if left := len(bundle.Workloads) - len(t.Jobs); left > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%d of the trace's Workloads have not run to an end, and are left out.", left))
	}
	return t, nil
}

// runTimeOf adds up all its runs.
func runTimeOf(wl *kueue.Workload) (ran time.Duration, ended bool) {
	finished := meta.FindStatusCondition(wl.Status.Conditions, kueue.WorkloadFinished)
	admitted := meta.FindStatusCondition(wl.Status.Conditions, kueue.WorkloadAdmitted)
	before := wl.Status.AccumulatedPastExecutionTimeSeconds
	if finished == nil || finished.Status != metav1.ConditionTrue || admitted == nil {
		return 0, false
	}
	ran = time.Duration(*cmp.Or(before, new(int32))) * time.Second
	if admitted.Status == metav1.ConditionTrue {
		return ran + max(0, finished.LastTransitionTime.Sub(admitted.LastTransitionTime.Time)), true
	}
	return ran, before != nil
}

func checkModelled(wl *kueue.Workload) error {
	for _, set := range wl.Spec.PodSets {
		request := cmp.Or(set.TopologyRequest, &kueue.PodSetTopologyRequest{})
		switch {
		case request.Required != nil || request.Preferred != nil:
			return errors.New("asks for a topology, which simulate does not model")
		case len(set.Template.Spec.ResourceClaims) > 0:
			return errors.New("has resourceClaims, which simulate does not model")
		}
	}
	return nil
}

// specOf is the Workload as it was submitted.
func specOf(wl *kueue.Workload) *Spec {
	spec := &Spec{WorkloadSpec: wl.Spec, Labels: wl.Labels, Annotations: wl.Annotations}
	spec.Active, spec.PreemptionGates = nil, nil
	for i := range spec.PodSets {
		pod := &spec.PodSets[i].Template.Spec
		pod.Affinity, _ = workload.SplitAffinity(i, pod.Affinity)
		spec.PodSets[i].TopologyRequest = nil
		*pod = podOf(workload.PodRequests(pod), pod.NodeSelector, pod.Affinity)
	}
	if owner := metav1.GetControllerOfNoCopy(wl); owner != nil {
		spec.APIVersion, spec.Kind = owner.APIVersion, owner.Kind
	}
	return spec
}
