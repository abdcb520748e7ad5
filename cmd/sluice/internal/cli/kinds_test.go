package cli

import (
	"strings"
	"testing"
)

const closedToAll = "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: none}," +
	" spec: {gates: [{name: g, tenantQuota: {limits: {nvidia.com/gpu: 0, cpu: 0}}}]}}\n---\n"

// In the manifests below, POD is a template with one GPU, SPEC its spec, and META metadata that names a queue.
var shorthand = strings.NewReplacer(
	"POD", "{spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}",
	"SPEC", "{containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}",
	"META", "metadata: {name: j, labels: {kueue.x-k8s.io/queue-name: q}}")

func object(version, kind, fields string) string {
	return shorthand.Replace("{apiVersion: " + version + ", kind: " + kind + ", " + fields + "}\n---\n")
}

func TestCheckCountsEachKindOfJobAsKueueDoes(t *testing.T) {
	const (
		cluster = "{headGroupSpec: {template: POD}, workerGroupSpecs: [{groupName: w, replicas: 3, numOfHosts: 2, template: POD}]}"
		lws     = "leaderworkerset.x-k8s.io/v1"
	)
	bare := func(fields string) string {
		return object("batch/v1", "Job", "META, spec: {parallelism: 2, template: {spec: {"+fields+" containers: [{name: c}]}}}")
	}
	config := "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, resources: " +
		"{transformations: [{input: nvidia.com/gpu, strategy: Replace, outputs: {cpu: 2500m}}]}}"
	for name, c := range map[string]struct {
		input  string
		status int
		words  string
	}{
		"JobSet": {object("jobset.x-k8s.io/v1alpha2", "JobSet", "META, spec: {replicatedJobs: [{name: a, template: {spec: {template: POD}}},"+
			" {name: b, replicas: 4, template: {spec: {parallelism: 3, completions: 2, template: POD}}}]}"), 1, "needs 9 "},
		"a misspelt count": {object("jobset.x-k8s.io/v1alpha2", "JobSet", "META, spec: {replicatedJobs: [{name: a, replica: 4, template: {spec: {template: POD}}}]}"),
			1, "these pods: 1 of a."},
		"RayCluster":         {object("ray.io/v1", "RayCluster", "META, spec: "+cluster), 1, "needs 7 "},
		"RayJob":             {object("ray.io/v1", "RayJob", "META, spec: {submitterPodTemplate: POD, rayClusterSpec: "+cluster+"}"), 1, "needs 8 "},
		"its own submitter":  {object("ray.io/v1", "RayJob", "META, spec: {rayClusterSpec: "+cluster+"}"), 1, " cpu"},
		"no submitter":       {object("ray.io/v1", "RayJob", "META, spec: {submissionMode: HTTPMode, rayClusterSpec: "+cluster+"}"), 1, "needs 7 "},
		"another's cluster":  {object("ray.io/v1", "RayJob", "META, spec: {clusterSelector: {a: b}}"), 0, "Kueue does not queue it"},
		"PyTorchJob":         {object("kubeflow.org/v1", "PyTorchJob", "META, spec: {pytorchReplicaSpecs: {Worker: {replicas: 4, template: POD}}}"), 1, "needs 4 "},
		"MPIJob":             {object("kubeflow.org/v2beta1", "MPIJob", "META, spec: {mpiReplicaSpecs: {Launcher: {template: POD}, Worker: {replicas: 4, template: POD}}}"), 1, "needs 5 "},
		"no pods":            {object("kubeflow.org/v1", "PyTorchJob", "META, spec: {}"), 3, "has no pods"},
		"a count in quotes":  {object("ray.io/v1", "RayCluster", "META, spec: "+strings.Replace(cluster, "3", "'3'", 1)), 3, "workerGroupSpecs[0].replicas"},
		"a misspelt request": {strings.ReplaceAll(object("ray.io/v1", "RayCluster", "META, spec: "+cluster), "limits", "limit"), 3, "resources.limit"},
		"Pod":                {object("v1", "Pod", "META, spec: SPEC"), 1, "needs 1 "},
		"a group of Pods": {object("v1", "Pod", "metadata: {name: j, labels: {kueue.x-k8s.io/queue-name: q, kueue.x-k8s.io/pod-group-name: g},"+
			" annotations: {kueue.x-k8s.io/pod-group-total-count: '3'}}, spec: SPEC"), 1, "needs 3 "},
		"CronJob":         {object("batch/v1", "CronJob", "metadata: {name: j}, spec: {jobTemplate: {META, spec: {parallelism: 2, template: POD}}}"), 1, "needs 2 "},
		"Deployment":      {object("apps/v1", "Deployment", "META, spec: {replicas: 3, template: POD}"), 1, "one by one"},
		"with no queue":   {object("apps/v1", "Deployment", "metadata: {name: j}, spec: {template: POD}"), 0, "Deployment j has no queue label"},
		"StatefulSet":     {object("apps/v1", "StatefulSet", "META, spec: {replicas: 3, template: POD}"), 1, "needs 3 "},
		"LeaderWorkerSet": {object(lws, "LeaderWorkerSet", "META, spec: {replicas: 2, leaderWorkerTemplate: {size: 4, workerTemplate: POD}}"), 1, "needs 4 "},
		"with a leader": {object(lws, "LeaderWorkerSet", "META, spec: {replicas: 2, leaderWorkerTemplate: {size: 4, workerTemplate: POD,"+
			" leaderTemplate: {spec: {containers: [{name: c}]}}}}"), 1, "needs 3 "},
		"another kind":           {object("trainer.kubeflow.org/v1alpha1", "TrainJob", "META"), 3, "pass its Workload"},
		"a Service beside a Job": {object("v1", "Service", "META") + job("", "2"), 1, "needs 2 "},
		"a label deep inside":    {object("argoproj.io/v1alpha1", "Workflow", "spec: {podMetadata: {labels: {kueue.x-k8s.io/queue-name: q}}}"), 3, "pass its Workload"},
		"an old Workload": {object("kueue.x-k8s.io/v1beta1", "Workload", "META, spec: {podSets: [{name: main, count: 2, template: POD}]}"),
			1, "Workload default/j"},
		"a LimitRange": {bare("") + object("v1", "LimitRange", "metadata: {name: l}, spec: {limits: [{type: Container, default: {cpu: 3}}]}"), 1, "needs 6 cpu"},
		"or none":      {bare(""), 0, "If a LimitRange"},
		"a RuntimeClass": {bare("runtimeClassName: kata,") +
			object("node.k8s.io/v1", "RuntimeClass", "metadata: {name: kata}, handler: kata, overhead: {podFixed: {cpu: 2}}"), 1, "needs 4 cpu"},
		"a missing RuntimeClass": {bare("runtimeClassName: kata,"), 0, "overhead is not counted"},
		"a ResourceClaim":        {bare("resourceClaims: [{name: g, resourceClaimTemplateName: g}],"), 0, "resourceClaims are not counted"},
		"a transformation": {job("parallelism: 2,", "2") +
			object("v1", "ConfigMap", "metadata: {name: k}, data: {controller_manager_config.yaml: '"+config+"'}"), 1, "needs 10 cpu"},
		"an excluded resource": {job("", "2") +
			object("config.kueue.x-k8s.io/v1beta2", "Configuration", "resources: {excludeResourcePrefixes: [nvidia.com]}"), 0, "Open"},
	} {
		if output, status := enter(t, "sluice check -f -", closedToAll+c.input); status != c.status || !strings.Contains(output, c.words) {
			t.Errorf("%s: want %d with %q, have %d with\n%s", name, c.status, c.words, status, output)
		}
	}
}
