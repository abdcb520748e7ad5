package manifest

import (
	"strings"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A jobKind says where a kind keeps its pods, as Kueue's integration for it does. Paths have dots between their fields.
type jobKind struct {
	podSets []podSetPath
	// adjust changes the pod sets in ways that a path cannot say.
	adjust func(d Document, sets []kueue.PodSet) ([]kueue.PodSet, error)
	// labels lists where Kueue finds the labels, and the last wins. Default: the object's own.
	labels []string
	// priorityClass leads to a class that comes before those of the pods.
	priorityClass string
	// needsQueue marks a kind that mostly runs without Kueue, and is judged only if it names a queue.
	needsQueue bool
	// replicated marks a kind that has no Workload while spec.replicas is 0.
	replicated bool
	// specOnly marks a kind whose Workload lacks the pods' labels and annotations.
	specOnly bool
	// note tells what the verdict covers.
	note string
}

var jobKinds = map[string]jobKind{
	"Job.batch": {podSets: []podSetPath{{name: "main", template: "spec.template", job: "spec"}}},
	"CronJob.batch": {
		podSets:    []podSetPath{{at: "spec.jobTemplate", name: "main", template: "spec.template", job: "spec"}},
		labels:     []string{"spec.jobTemplate.metadata.labels"},
		needsQueue: true,
	},
	"JobSet.jobset.x-k8s.io": {podSets: []podSetPath{
		{at: "spec.replicatedJobs", name: "name", template: "template.spec.template", count: replicas, job: "template.spec"},
	}},

	"RayCluster.ray.io": rayKind("spec"),
	"RayService.ray.io": rayKind("spec.rayClusterConfig"),
	"RayJob.ray.io":     rayJobKind(),

	"JAXJob.kubeflow.org":     kubeflowKind("jaxReplicaSpecs", "Worker"),
	"MPIJob.kubeflow.org":     kubeflowKind("mpiReplicaSpecs", "Launcher", "Worker"),
	"PaddleJob.kubeflow.org":  kubeflowKind("paddleReplicaSpecs", "Master", "Worker"),
	"PyTorchJob.kubeflow.org": kubeflowKind("pytorchReplicaSpecs", "Master", "Worker"),
	"TFJob.kubeflow.org":      kubeflowKind("tfReplicaSpecs", "Chief", "Master", "PS", "Worker", "Evaluator"),
	"XGBoostJob.kubeflow.org": kubeflowKind("xgbReplicaSpecs", "Master", "Worker"),

	"Pod": {podSets: []podSetPath{{name: "main", count: podGroupSize}}, needsQueue: true, specOnly: true},
	"StatefulSet.apps": {
		podSets:    []podSetPath{{at: "spec", name: "main", template: "template", count: replicas}},
		labels:     []string{"spec.template.metadata.labels", "metadata.labels"},
		needsQueue: true, replicated: true, specOnly: true,
	},
	"Deployment.apps": {
		podSets:    []podSetPath{{at: "spec", name: "main", template: "template"}},
		labels:     []string{"spec.template.metadata.labels", "metadata.labels"},
		needsQueue: true, replicated: true, specOnly: true,
		note: "Kueue admits a Deployment's pods one by one, so only the first is judged. The others may not fit.",
	},
	"LeaderWorkerSet.leaderworkerset.x-k8s.io": {
		podSets: []podSetPath{
			{at: "spec.leaderWorkerTemplate.leaderTemplate", name: "leader", optional: true},
			{at: "spec.leaderWorkerTemplate", name: "main", template: "workerTemplate", count: groupSize},
		},
		adjust:     takeLeaderFromWorkers,
		needsQueue: true, replicated: true,
		note: "Kueue admits a LeaderWorkerSet's groups one by one, so only the first is judged. The others may not fit.",
	},
}

func kubeflowKind(field string, roles ...string) jobKind {
	kind := jobKind{priorityClass: "spec.runPolicy.schedulingPolicy.priorityClass"}
	for _, role := range roles {
		path := podSetPath{at: "spec." + field + "." + role, name: strings.ToLower(role), template: "template", count: replicas, optional: true}
		kind.podSets = append(kind.podSets, path)
	}
	return kind
}

// takeLeaderFromWorkers is needed since a group's size includes its leader, which may have a template of its own.
func takeLeaderFromWorkers(_ Document, sets []kueue.PodSet) ([]kueue.PodSet, error) {
	if len(sets) == 2 {
		sets[1].Name = "worker"
		sets[1].Count--
	}
	return sets, nil
}
