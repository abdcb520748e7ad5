package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

// jobUIDLabel is put by Kueue on each Workload that it makes for a job.
const jobUIDLabel = "kueue.x-k8s.io/job-uid"

// A Target is what the user named. Without a Kind it may be of any.
type Target struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// ParseTarget takes NAME, KIND/NAME or KIND NAME, as kubectl does. The kind may be plural, and have its group.
func ParseTarget(args []string) (Target, error) {
	written := strings.Join(args, "/")
	kind, name, hasKind := strings.Cut(written, "/")
	if !hasKind {
		kind, name = "", written
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return Target{}, fmt.Errorf("%q is not NAME or KIND/NAME; give the namespace with -n", written)
	}
	if kind, _, _ = strings.Cut(strings.ToLower(kind), "."); kind == "wl" || kind == "kwl" {
		kind = "workload"
	}
	return Target{Kind: kind, Name: name}, nil
}

func (t Target) mayBe(kind string) bool {
	return t.Kind == "" || strings.EqualFold(t.Kind, kind) || strings.EqualFold(t.Kind, kind+"s")
}

func (t Target) String() string { return strings.TrimPrefix(strings.ToLower(t.Kind)+"/"+t.Name, "/") }

// Names reports whether a target, in the user's namespace, is that job.
func (c *Cluster) Names(t Target, job *v1alpha1.JobReference) bool {
	return job.Namespace == c.namespace && job.Name == t.Name && t.mayBe(job.Kind)
}

// ownerOf returns the job that a Workload stands for, or else the Workload itself.
func ownerOf(wl metav1.Object) Target {
	if owner := metav1.GetControllerOfNoCopy(wl); owner != nil {
		return Target{owner.Kind, owner.Name}
	}
	return Target{"Workload", wl.GetName()}
}

// findJob returns nil unless the target is a batch Job that the user may read.
func (c *Cluster) findJob(ctx context.Context, target Target) (*batchv1.Job, error) {
	if !target.mayBe("Job") {
		return nil, nil
	}
	var job batchv1.Job
	switch err := c.reader.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: target.Name}, &job); {
	case err == nil:
		return &job, nil
	case apierrors.IsNotFound(err) || apierrors.IsForbidden(err):
		c.optional("Jobs", err)
		return nil, nil
	default:
		return nil, err
	}
}

// workloadOfJob goes by the UID, as an earlier Job of the same name may have left one. It returns nil if there is none.
func (c *Cluster) workloadOfJob(ctx context.Context, job *batchv1.Job) (found *kueue.Workload, err error) {
	// Kueue queues a JobSet or the like as a whole, and not the Jobs that it makes.
	uids := []string{string(job.UID)}
	if parent := metav1.GetControllerOfNoCopy(job); parent != nil {
		uids = append(uids, string(parent.UID))
	}
	for _, uid := range uids {
		if found == nil && err == nil {
			err = c.EachWorkload(ctx, func(wl *kueue.Workload) { found = current(found, wl) }, client.InNamespace(c.namespace), client.MatchingLabels{jobUIDLabel: uid})
		}
	}
	if found != nil || err != nil {
		return found, err
	}
	// A Workload that was made beforehand has no such label.
	err = c.EachWorkload(ctx, func(wl *kueue.Workload) {
		if metav1.IsControlledBy(wl, job) {
			found = current(found, wl)
		}
	}, client.InNamespace(c.namespace))
	return found, err
}

// workloadNamed finds a Workload by its own name, or by that of a job of any kind.
func (c *Cluster) workloadNamed(ctx context.Context, target Target) (*kueue.Workload, error) {
	if own := new(kueue.Workload); target.mayBe("Workload") && c.reader.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: target.Name}, own) == nil {
		return own, nil
	}
	var found *kueue.Workload
	var owners []string
	err := c.EachWorkload(ctx, func(wl *kueue.Workload) {
		for _, owner := range wl.OwnerReferences {
			if owner.Name == target.Name && target.mayBe(owner.Kind) {
				found, owners = current(found, wl), append(owners, Target{owner.Kind, owner.Name}.String())
			}
		}
	}, client.InNamespace(c.namespace))
	slices.Sort(owners)
	switch owners = slices.Compact(owners); {
	case err != nil:
		return nil, err
	case len(owners) > 1:
		return nil, fmt.Errorf("say which: %s", strings.Join(owners, " or "))
	case found == nil:
		return nil, fmt.Errorf("found no job or Workload %q in namespace %q; give another with -n", target, c.namespace)
	default:
		return found, nil
	}
}

// current picks between two Workloads of one job, as an elastic job has: one that has not finished, and then the newer.
func current(a, b *kueue.Workload) *kueue.Workload {
	finished := func(wl *kueue.Workload) bool {
		return meta.IsStatusConditionTrue(wl.Status.Conditions, kueue.WorkloadFinished)
	}
	if a == nil || finished(a) && !finished(b) || finished(a) == finished(b) && a.CreationTimestamp.Before(&b.CreationTimestamp) {
		return b
	}
	return a
}
