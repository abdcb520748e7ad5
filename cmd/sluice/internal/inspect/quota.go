package inspect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

// idleQuota is what the jobs that Sluice holds have reserved, of the resources that a queued job asks for.
type idleQuota struct {
	jobs     int
	reserved corev1.ResourceList
	// enough is set if the queued job would fit in that alone.
	enough bool
}

func (c *Cluster) idleQuota(ctx context.Context, wl *kueue.Workload, clusterQueue string) idleQuota {
	idle, wanted, near := idleQuota{reserved: corev1.ResourceList{}}, requestsOf(wl), c.cohortOf(ctx, clusterQueue)
	c.eachVisibleWorkload(ctx, func(other *kueue.Workload) {
		if other.Status.Admission == nil || !slices.Contains(near, string(other.Status.Admission.ClusterQueue)) {
			return
		}
		facts, competes := workload.FactsOf(other), false
		if facts.Stage != workload.Reserved || len(facts.Wait().Holds) == 0 {
			return
		}
		for _, set := range other.Status.Admission.PodSetAssignments {
			for name, amount := range set.ResourceUsage {
				if _, asked := wanted[name]; asked {
					add(idle.reserved, name, amount)
					competes = true
				}
			}
		}
		if competes {
			idle.jobs++
		}
	})
	idle.enough = idle.jobs > 0
	for name, amount := range idle.reserved {
		idle.enough = idle.enough && amount.Cmp(wanted[name]) >= 0
	}
	return idle
}

// cohortOf names the queues that share quota with one, as far as the user may see.
func (c *Cluster) cohortOf(ctx context.Context, name string) []string {
	var (
		clusterQueues kueue.ClusterQueueList
		cohorts       kueue.CohortList
	)
	if c.optional("ClusterQueues", c.reader.List(ctx, &clusterQueues)) {
		c.optional("Cohorts", c.reader.List(ctx, &cohorts))
	}
	byName, names := queues.New(clusterQueues.Items, nil, cohorts.Items).ByName, []string{name}
	for _, other := range byName {
		if byName[name] != nil && other.Cohort == byName[name].Cohort {
			names = append(names, other.Name)
		}
	}
	return names
}

func requestsOf(wl *kueue.Workload) corev1.ResourceList {
	total := corev1.ResourceList{}
	for i := range wl.Spec.PodSets {
		for name, amount := range workload.PodRequests(&wl.Spec.PodSets[i].Template.Spec) {
			amount.Mul(int64(wl.Spec.PodSets[i].Count))
			add(total, name, amount)
		}
	}
	return total
}

func add(list corev1.ResourceList, name corev1.ResourceName, amount resource.Quantity) {
	sum := list[name]
	sum.Add(amount)
	list[name] = sum
}

func (q idleQuota) explain(d *Diagnosis) {
	if q.jobs == 0 {
		return
	}
	var amounts []string
	for _, name := range slices.Sorted(maps.Keys(q.reserved)) {
		amounts = append(amounts, fmt.Sprintf("%s %s", new(q.reserved[name]), name))
	}
	holders := fmt.Sprintf("%d jobs that Sluice holds have", q.jobs)
	if q.jobs == 1 {
		holders = "A job that Sluice holds has"
	}
	d.Why = append(d.Why, fmt.Sprintf("%s reserved %s of the quota that it waits for.", holders, strings.Join(amounts, " and ")))
	if q.enough {
		d.HeldBy, d.Next = bySluice, "Held jobs give their quota back once their policy's `hold` is over. `sluice status` lists them."
	}
}
