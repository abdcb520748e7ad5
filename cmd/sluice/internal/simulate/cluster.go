package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/cmd/sluice/internal/trace"
	"sluice.dev/sluice/internal/simkueue"
	"sluice.dev/sluice/internal/workload"
)

// A cluster is a site's objects, with those that a trace needs and the files lack.
type cluster struct {
	workload.Cluster
	simkueue.Setup
	// localQueues names the one that each tenant's jobs go to, by the queue that the trace gives.
	localQueues map[route]string
	// unknownQueues are those that the trace names, and that the only ClusterQueue stands in for.
	unknownQueues []string
}

type route struct{ tenant, queue string }

func (s *Site) clusterFor(jobs []trace.Job) (*cluster, error) {
	b := s.bundle
	c := &cluster{
		Setup:       simkueue.Setup{Flavors: b.Flavors, ClusterQueues: b.ClusterQueues},
		localQueues: map[route]string{},
	}
	c.addFlavors()
	c.Cluster = workload.NewCluster(b.Namespaces, c.Setup.Flavors, b.WorkloadClasses, b.PodClasses)
	for _, job := range jobs {
		class := classOf(job.Spec)
		if class != "" {
			c.WorkloadClasses[class] = *job.Spec.Priority
		}
		if _, known := c.localQueues[route{job.Tenant, job.Queue}]; known {
			continue
		}
		err := c.addRoute(route{job.Tenant, job.Queue}, b.LocalQueues)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", job.Name, err)
		}
	}
	return c, nil
}

// classOf names the priority class that stands for a job's priority. It is empty if the job has none.
func classOf(spec *trace.Spec) string {
	switch {
	case spec.Priority == nil:
		return ""
	case spec.PriorityClassRef != nil:
		return spec.PriorityClassRef.Name
	default:
		return fmt.Sprint("priority", *spec.Priority)
	}
}

func (c *cluster) addFlavors() {
	for _, queue := range c.ClusterQueues {
		for _, group := range queue.Spec.ResourceGroups {
			for _, flavor := range group.Flavors {
				if !slices.ContainsFunc(c.Setup.Flavors, func(f kueue.ResourceFlavor) bool { return f.Name == string(flavor.Name) }) {
					c.Setup.Flavors = append(c.Setup.Flavors, kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: string(flavor.Name)}})
				}
			}
		}
	}
}

func (c *cluster) addRoute(r route, given []kueue.LocalQueue) error {
	namespace := map[string]string{corev1.LabelMetadataName: r.tenant}
	maps.Copy(namespace, c.Namespaces[r.tenant])
	c.Namespaces[r.tenant] = namespace
	local, err := c.localQueueFor(r, given)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(c.ClusterQueues, func(queue kueue.ClusterQueue) bool { return queue.Name == string(local.Spec.ClusterQueue) })
	if at < 0 {
		return fmt.Errorf("its ClusterQueue %s is not in the files", local.Spec.ClusterQueue)
	}
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(c.ClusterQueues[at].Spec.NamespaceSelector, &metav1.LabelSelector{}))
	if err != nil || !selector.Matches(labels.Set(namespace)) {
		return fmt.Errorf("the namespaceSelector of ClusterQueue %s does not take namespace %s; add that to the files, with its labels", local.Spec.ClusterQueue, r.tenant)
	}
	c.LocalQueues, c.localQueues[r] = append(c.LocalQueues, local), local.Name
	return nil
}

// localQueueFor takes the tenant's own, or else makes one for the ClusterQueue that is meant.
func (c *cluster) localQueueFor(r route, given []kueue.LocalQueue) (kueue.LocalQueue, error) {
	own := slices.DeleteFunc(slices.Clone(given), func(local kueue.LocalQueue) bool {
		return local.Namespace != r.tenant || r.queue != "" && local.Name != r.queue
	})
	if len(own) == 1 {
		return own[0], nil
	}
	target := r.queue
	named := slices.ContainsFunc(c.ClusterQueues, func(queue kueue.ClusterQueue) bool { return queue.Name == target })
	switch {
	case named:
	case len(c.ClusterQueues) == 1:
		target = c.ClusterQueues[0].Name
		if r.queue != "" && !slices.Contains(c.unknownQueues, r.queue) {
			c.unknownQueues = append(c.unknownQueues, r.queue)
		}
	case target == "":
		return kueue.LocalQueue{}, fmt.Errorf("there are several ClusterQueues, and namespace %s has not just one LocalQueue; add a column queue", r.tenant)
	default:
		return kueue.LocalQueue{}, fmt.Errorf("queue %q is neither a LocalQueue of namespace %s nor a ClusterQueue", r.queue, r.tenant)
	}
	return kueue.LocalQueue{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.tenant, Name: cmp.Or(r.queue, target)},
		Spec:       kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(target)},
	}, nil
}
