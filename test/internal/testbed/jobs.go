package testbed

import (
	"cmp"
	"context"
	"strconv"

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

// QueueLabel names a job's LocalQueue.
const QueueLabel = "kueue.x-k8s.io/queue-name"

// NewJob returns a suspended Job of one pod with the given GPUs, in a LocalQueue.
func NewJob(namespace, name, queue string, gpus int) *batchv1.Job {
	amount := corev1.ResourceList{GPU: resource.MustParse(strconv.Itoa(gpus))}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{QueueLabel: queue}},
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
