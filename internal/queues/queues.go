// Package queues is what Sluice knows of Kueue's queues: which flavors they could give a Workload, and how much quota
// is free. It knows nothing of gates.
//
// All of it is a guess, which errs towards more quota than there is. It leaves out Nodes, fair sharing, namespace
// selectors and the limits of a Cohort within another. So it may save a write, and must never hold a job for long.
//
// An option is an assignment that a queue could make. A holder is a Workload that has quota.
package queues

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

// A Set is all the queues.
type Set struct {
	ByName map[string]*Queue
	// local is by namespace and name.
	local map[[2]string]localQueue
}

type localQueue struct {
	clusterQueue string
	stopped      bool
}

// A Queue is a ClusterQueue.
type Queue struct {
	Name string
	// Cohort is the same for all queues that can borrow from each other.
	Cohort string
	Groups []ResourceGroup
	Quotas map[workload.FlavorResource]Quota
	Checks []kueue.AdmissionCheckStrategyRule
	// Strict is set under StrictFIFO, where nobody passes the first in line.
	Strict bool
	// WithinQueue and WithinCohort are whom its Workloads may preempt. PreemptsFirst is set if they do so before they
	// try the next flavor.
	WithinQueue, WithinCohort kueue.PreemptionPolicy
	PreemptsFirst             bool
	// bypassed are the checks that a bypass has taken out.
	bypassed []kueue.AdmissionCheckStrategyRule
}

// A ResourceGroup is resources that a pod set gets from one flavor, and the flavors in Kueue's order.
type ResourceGroup struct {
	Resources []corev1.ResourceName
	Flavors   []string
}

// New indexes the objects.
func New(clusterQueues []kueue.ClusterQueue, localQueues []kueue.LocalQueue, cohorts []kueue.Cohort) Set {
	q := Set{ByName: map[string]*Queue{}, local: map[[2]string]localQueue{}}
	parents, totals, stopped := map[kueue.CohortReference]kueue.CohortReference{}, cohortTotals{}, map[string]bool{}
	for _, cohort := range cohorts {
		parents[kueue.CohortReference(cohort.Name)] = cohort.Spec.ParentName
	}
	for _, cohort := range cohorts {
		totals.add(rootOf(kueue.CohortReference(cohort.Name), parents), cohort.Spec.ResourceGroups, nominal)
	}
	for i := range clusterQueues {
		object := &clusterQueues[i]
		// No cohort's name has a slash.
		queue := &Queue{Name: object.Name, Cohort: "queue/" + object.Name, Quotas: map[workload.FlavorResource]Quota{}, bypassed: bypassedChecks(object)}
		if object.Spec.CohortName != "" {
			queue.Cohort = rootOf(object.Spec.CohortName, parents)
		}
		q.ByName[queue.Name], stopped[queue.Name] = queue, isStopped(object.Spec.StopPolicy)
		totals.add(queue.Cohort, object.Spec.ResourceGroups, lent)
	}
	for i := range clusterQueues {
		queue := q.ByName[clusterQueues[i].Name]
		queue.read(&clusterQueues[i].Spec, totals[queue.Cohort])
	}
	for _, local := range localQueues {
		name := string(local.Spec.ClusterQueue)
		q.local[[2]string{local.Namespace, local.Name}] = localQueue{name, stopped[name] || isStopped(local.Spec.StopPolicy)}
	}
	return q
}

// Of returns the ClusterQueue that a Workload waits in, or nil.
func (q Set) Of(wl *workload.Digest) (queue *Queue, stopped bool) {
	local := q.local[[2]string{wl.Namespace, wl.LocalQueue}]
	return q.ByName[local.clusterQueue], local.stopped
}

func isStopped(policy *kueue.StopPolicy) bool { return policy != nil && *policy != kueue.None }

func rootOf(name kueue.CohortReference, parents map[kueue.CohortReference]kueue.CohortReference) string {
	// The count ends a cycle.
	for range len(parents) {
		if parents[name] == "" {
			break
		}
		name = parents[name]
	}
	return string(name)
}

func (q *Queue) read(spec *kueue.ClusterQueueSpec, inCohort map[workload.FlavorResource]float64) {
	for _, group := range spec.ResourceGroups {
		read := ResourceGroup{Resources: group.CoveredResources}
		for _, flavor := range group.Flavors {
			read.Flavors = append(read.Flavors, string(flavor.Name))
		}
		q.Groups = append(q.Groups, read)
	}
	eachQuota(spec.ResourceGroups, func(of workload.FlavorResource, given kueue.ResourceQuota) {
		q.Quotas[of] = quotaOf(given, inCohort[of])
	})
	if spec.AdmissionChecksStrategy != nil {
		q.Checks = spec.AdmissionChecksStrategy.AdmissionChecks
	}
	q.Strict = spec.QueueingStrategy == kueue.StrictFIFO
	if p := spec.Preemption; p != nil {
		q.WithinQueue, q.WithinCohort = p.WithinClusterQueue, p.ReclaimWithinCohort
	}
	if f := spec.FlavorFungibility; f != nil {
		q.PreemptsFirst = f.WhenCanPreempt == kueue.MayStopSearch
	}
}

// FlavorsUnder lists, in order, the flavors on which any queue asks a check that is wanted.
func (q Set) FlavorsUnder(wanted func(kueue.AdmissionCheckReference) bool) (flavors []string) {
	for _, queue := range q.ByName {
		for _, group := range queue.Groups {
			for _, flavor := range group.Flavors {
				if queue.Asks(wanted, flavor) {
					flavors = append(flavors, flavor)
				}
			}
		}
	}
	slices.Sort(flavors)
	return slices.Compact(flavors)
}

// Asks reports whether the queue asks a check that is wanted about a flavor.
func (q *Queue) Asks(wanted func(kueue.AdmissionCheckReference) bool, flavor string) bool {
	return slices.ContainsFunc(q.Checks, func(rule kueue.AdmissionCheckStrategyRule) bool {
		return wanted(rule.Name) && (len(rule.OnFlavors) == 0 || slices.Contains(rule.OnFlavors, kueue.ResourceFlavorReference(flavor)))
	})
}

// ChecksFor names the checks that the queue asks about an assignment.
func (q *Queue) ChecksFor(a *workload.Assignment) (names []kueue.AdmissionCheckReference) {
	for _, rule := range q.Checks {
		assigned := func(flavor kueue.ResourceFlavorReference) bool {
			return slices.ContainsFunc(a.PodSets, func(set workload.PodSetAssigned) bool { return set.Has(string(flavor)) })
		}
		if len(rule.OnFlavors) == 0 || slices.ContainsFunc(rule.OnFlavors, assigned) {
			names = append(names, rule.Name)
		}
	}
	return names
}
