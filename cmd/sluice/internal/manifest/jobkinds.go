package manifest

import "strings"

// A jobKind says where a kind keeps its pods, as Kueue's integration for it does. Paths have dots between their fields.
type jobKind struct {
	podSets []podSetPath
	// metadata is where its labels are, beside its own.
	metadata string
	// needsQueue marks a kind that mostly runs without Kueue, and is judged only if it names a queue.
	needsQueue bool
	// note tells how judging it differs from what Kueue does.
	note string
}

// A podSetPath leads to one pod set, or to a list of them.
type podSetPath struct {
	at string
	// name is the pod set's name. In a list, it is the field that has the name.
	name     string
	template string
	// The count is the product of factors and of parallelism, which is the least of its fields. What is unset is 1.
	factors []string
	// job is the path of a JobSpec, for its parallelism.
	job string
	// adjust is for what a path cannot say. It gives the count, and 0 leaves the pod set out.
	adjust func(fields map[string]any, count int64) int64
	// fallback is the template if there is none. Without it, that is a mistake.
	fallback map[string]any
	optional bool
}

var jobKinds = map[string]jobKind{
	"Job.batch": {podSets: []podSetPath{{name: "main", template: "spec.template", job: "spec"}}},
	"CronJob.batch": {needsQueue: true, metadata: "spec.jobTemplate.metadata",
		podSets: []podSetPath{{at: "spec.jobTemplate", name: "main", template: "spec.template", job: "spec"}}},
	"JobSet.jobset.x-k8s.io": {podSets: []podSetPath{
		{at: "spec.replicatedJobs", name: "name", template: "template.spec.template", factors: []string{"replicas"}, job: "template.spec"}}},
	"RayCluster.ray.io":       {podSets: rayCluster("spec")},
	"RayJob.ray.io":           {podSets: append(rayCluster("spec.rayClusterSpec"), raySubmitter)},
	"PyTorchJob.kubeflow.org": {podSets: replicaSpecs("spec.pytorchReplicaSpecs", "Master", "Worker")},
	"MPIJob.kubeflow.org":     {podSets: replicaSpecs("spec.mpiReplicaSpecs", "Launcher", "Worker")},
	"Pod":                     {needsQueue: true, podSets: []podSetPath{{name: "main", adjust: podGroupSize}}},
	"StatefulSet.apps":        {needsQueue: true, metadata: "spec.template.metadata", podSets: replicated},
	"Deployment.apps": {needsQueue: true, metadata: "spec.template.metadata", podSets: replicated,
		note: "A Deployment is judged with all its replicas together. Kueue admits them one by one."},
	"LeaderWorkerSet.leaderworkerset.x-k8s.io": {needsQueue: true, podSets: leaderAndWorkers,
		note: "A LeaderWorkerSet is judged with all its groups together. Kueue admits them one by one."},
}

var replicated = []podSetPath{{at: "spec", name: "main", template: "template", factors: []string{"replicas"}}}

func replicaSpecs(at string, roles ...string) (paths []podSetPath) {
	for _, role := range roles {
		paths = append(paths, podSetPath{
			at: at + "." + role, name: strings.ToLower(role), template: "template", factors: []string{"replicas"}, optional: true})
	}
	return paths
}

func rayCluster(at string) []podSetPath {
	return []podSetPath{
		{at: at + ".headGroupSpec", name: "head", template: "template"},
		{at: at + ".workerGroupSpecs", name: "groupName", template: "template", factors: []string{"replicas", "numOfHosts"}, optional: true},
	}
}

var raySubmitter = podSetPath{
	at: "spec", name: "submitter", template: "submitterPodTemplate",
	fallback: map[string]any{"spec": map[string]any{"containers": []any{
		map[string]any{"name": "submitter", "resources": map[string]any{"requests": map[string]any{"cpu": "500m", "memory": "200Mi"}}}}}},
	adjust: func(spec map[string]any, count int64) int64 {
		if mode := spec["submissionMode"]; mode != nil && mode != "K8sJobMode" {
			return 0
		}
		return count
	},
}

// A group's size includes its leader, which has the workers' template unless it has its own.
var leaderAndWorkers = []podSetPath{
	{at: "spec", name: "leader", template: "leaderWorkerTemplate.leaderTemplate", factors: []string{"replicas"},
		adjust: func(spec map[string]any, count int64) int64 { return count * leaders(spec) }},
	{at: "spec", name: "worker", template: "leaderWorkerTemplate.workerTemplate", factors: []string{"replicas", "leaderWorkerTemplate.size"},
		adjust: func(spec map[string]any, count int64) int64 {
			groups, _ := countAt(spec, "replicas")
			return count - groups*leaders(spec)
		}},
}

func leaders(spec map[string]any) int64 {
	if valueAt(spec, "leaderWorkerTemplate.leaderTemplate") == nil {
		return 0
	}
	return 1
}
