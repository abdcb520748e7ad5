package testbed

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// GPU is the resource that test Jobs ask for.
const GPU corev1.ResourceName = "nvidia.com/gpu"

// NewJob returns a suspended Job of one pod with the given GPUs, in a LocalQueue.
func NewJob(namespace, name, queue string, gpus int) *batchv1.Job {
	amount := corev1.ResourceList{GPU: resource.MustParse(strconv.Itoa(gpus))}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"kueue.x-k8s.io/queue-name": queue}},
		Spec: batchv1.JobSpec{Suspend: new(true), Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "main", Image: "busybox", Resources: corev1.ResourceRequirements{Requests: amount, Limits: amount}}},
		}}},
	}
}

// Finish marks a Job complete, as its controller would once its pods had run.
func (b *Bed) Finish(ctx context.Context, namespace, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var job batchv1.Job
		if err := b.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &job); err != nil {
			return err
		}
		now := metav1.Now()
		job.Status.StartTime, job.Status.CompletionTime = cmp.Or(job.Status.StartTime, &now), &now
		job.Status.Succeeded = *cmp.Or(job.Spec.Completions, job.Spec.Parallelism)
		for _, kind := range []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete} {
			job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: now})
		}
		return b.Client.Status().Update(ctx, &job)
	})
}

// Started lists the Jobs of a namespace that Kueue has unsuspended, finished or not.
func (b *Bed) Started(ctx context.Context, namespace string) ([]string, error) {
	var jobs batchv1.JobList
	err := b.Client.List(ctx, &jobs, client.InNamespace(namespace))
	var names []string
	for _, job := range jobs.Items {
		if !*job.Spec.Suspend {
			names = append(names, job.Name)
		}
	}
	return names, err
}

// A Queue describes a ClusterQueue with one flavor of GPU, and a LocalQueue of the same name in each namespace.
type Queue struct {
	Name       string
	Namespaces []string
	GPUs       int
	Checks     []string
	// Flavor defaults to Name. With OnFlavors the checks apply by flavor, and so exist only while quota is reserved.
	Flavor    string
	OnFlavors bool
	// Spec is more YAML for the ClusterQueue's spec, one field a line.
	Spec string
}

// CreateQueue applies the queue, its flavor and its namespaces.
func (b *Bed) CreateQueue(ctx context.Context, q Queue) error {
	flavor, strategy := cmp.Or(q.Flavor, q.Name), ""
	var rules []string
	for _, check := range q.Checks {
		if q.OnFlavors {
			check += ", onFlavors: [" + flavor + "]"
		}
		rules = append(rules, "{name: "+check+"}")
		strategy = "admissionChecksStrategy: {admissionChecks: [" + strings.Join(rules, ", ") + "]}"
	}
	var manifests strings.Builder
	unchecked := ""
	if q.OnFlavors {
		// Kueue treats a check on all of a queue's flavors as one on the queue.
		unchecked = fmt.Sprintf(", {name: unchecked, resources: [{name: %s, nominalQuota: 0}]}", GPU)
		manifests.WriteString("{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: unchecked}}\n---")
	}
	fmt.Fprintf(&manifests, `
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: %[2]s}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: %[1]s}
spec:
  namespaceSelector: {}
  resourceGroups: [{coveredResources: [%[3]s], flavors: [{name: %[2]s, resources: [{name: %[3]s, nominalQuota: %[4]d}]}%[7]s]}]
  %[5]s
  %[6]s
`, q.Name, flavor, GPU, q.GPUs, strategy, strings.ReplaceAll(q.Spec, "\n", "\n  "), unchecked)
	for _, namespace := range q.Namespaces {
		fmt.Fprintf(&manifests, `---
{apiVersion: v1, kind: Namespace, metadata: {name: %[2]s}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: %[1]s, namespace: %[2]s}, spec: {clusterQueue: %[1]s}}
`, q.Name, namespace)
	}
	return b.Apply(ctx, manifests.String())
}

// CheckManifest is an AdmissionCheck for the policy of the same name.
func CheckManifest(name string) string {
	return fmt.Sprintf(`
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: %[1]s}
spec:
  controllerName: sluice.dev/admission-check
  parameters: {apiGroup: sluice.dev, kind: GatePolicy, name: %[1]s}
`, name)
}

// Is reports whether one of a Workload's conditions is True.
func Is(wl *kueue.Workload, condition string) bool {
	return meta.IsStatusConditionTrue(wl.Status.Conditions, condition)
}

// JobOf names the Job that a Workload stands for.
func JobOf(wl *kueue.Workload) string {
	if owner := metav1.GetControllerOfNoCopy(wl); owner != nil {
		return owner.Name
	}
	return wl.Name
}
