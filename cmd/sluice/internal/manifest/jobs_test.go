package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// In the manifests below, POD is a template with a label and one CPU, and QUEUED is metadata that names a queue.
var shorthand = strings.NewReplacer(
	"POD", "{metadata: {labels: {a: b}}, spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}}",
	"QUEUED", "metadata: {name: j, labels: {kueue.x-k8s.io/queue-name: q}}")

func object(version, kind, fields string) string {
	return shorthand.Replace("{apiVersion: " + version + ", kind: " + kind + ", " + fields + "}")
}

// summary gives the problems, and then each Workload's queue, class and pod sets. A * marks a pod set with labels.
func summary(b *Bundle) string {
	var parts []string
	for _, problem := range b.Problems {
		parts = append(parts, problem.Message)
	}
	for _, wl := range b.Workloads {
		parts = append(parts, string(wl.Spec.QueueName))
		if class := wl.Spec.PriorityClassRef; class != nil {
			parts = append(parts, "class "+class.Name)
		}
		for _, set := range wl.Spec.PodSets {
			requests := resourcehelper.PodRequests(&corev1.Pod{Spec: set.Template.Spec}, resourcehelper.PodResourcesOptions{})
			mark := strings.Repeat("*", min(len(set.Template.Labels), 1))
			parts = append(parts, fmt.Sprintf("%d %s%s %s/%s", set.Count, set.Name, mark, requests.Cpu(), requests.Memory()))
		}
	}
	return strings.Join(parts, ", ")
}

// The values follow the PodSets of each integration in Kueue v0.17.8, after the defaults of the kind's CRD.
func TestEachKindOfJobHasThePodSetsThatKueueGivesIt(t *testing.T) {
	const head = "headGroupSpec: {template: POD}"
	queued := func(version, kind, spec string) string { return object(version, kind, "QUEUED, spec: {"+spec+"}") }
	workers := func(fields string) string {
		return queued("ray.io/v1", "RayCluster", head+", workerGroupSpecs: [{groupName: W, template: POD, "+fields+"}]")
	}
	rayJob := func(fields string) string {
		return queued("ray.io/v1", "RayJob", "rayClusterSpec: {"+head+"}, "+fields)
	}
	kubeflow := func(kind, field string, roles ...string) string {
		specs := strings.Join(roles, ": {template: POD}, ") + ": {replicas: 3, template: POD}"
		return queued("kubeflow.org/v1", kind, field+": {"+specs+"}")
	}
	groups := func(fields string) string {
		return queued("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "replicas: 5, leaderWorkerTemplate: {workerTemplate: POD, "+fields+"}")
	}
	pod := func(labels, annotations string) string {
		return object("v1", "Pod", "metadata: {labels: {kueue.x-k8s.io/queue-name: q, "+labels+"}, annotations: {"+annotations+"}},"+
			" spec: {containers: [{name: c}]}")
	}
	const badGroup = "metadata: Kueue refuses a Pod of a group unless it has the label kueue.x-k8s.io/pod-group-name," +
		" and a number above 0 in the annotation kueue.x-k8s.io/pod-group-total-count"
	withPolicy := strings.Replace(kubeflow("JAXJob", "jaxReplicaSpecs", "Worker"), "spec: {", "spec: {runPolicy: {schedulingPolicy: {priorityClass: high}}, ", 1)

	for name, c := range map[string]struct{ content, want string }{
		"a Job runs no more pods than it has completions": {queued("batch/v1", "Job", "parallelism: 4, completions: 3, template: POD"), "q, 3 main* 1/0"},
		"a Job with no parallelism has one pod":           {queued("batch/v1", "Job", "completions: 3, template: POD"), "q, 1 main* 1/0"},
		"a CronJob is its Job":                            {object("batch/v1", "CronJob", "spec: {jobTemplate: {QUEUED, spec: {parallelism: 2, template: POD}}}"), "q, 2 main* 1/0"},
		"a CronJob's own label does not reach its Jobs":   {queued("batch/v1", "CronJob", "jobTemplate: {spec: {template: POD}}"), ""},
		"a JobSet multiplies": {queued("jobset.x-k8s.io/v1alpha2", "JobSet",
			"replicatedJobs: [{name: a, replicas: 2, template: {spec: {parallelism: 4, completions: 3, template: POD}}}]"), "q, 6 a* 1/0"},

		"Ray workers are replicas times hosts": {workers("replicas: 3, numOfHosts: 2"), "q, 1 head* 1/0, 6 w* 1/0"},
		"0 hosts count as 1":                   {workers("replicas: 3, numOfHosts: 0"), "q, 1 head* 1/0, 3 w* 1/0"},
		"a Ray group with no replicas has 0":   {workers("minReplicas: 2"), "q, 1 head* 1/0, 0 w* 1/0"},
		"fault tolerance raises the head's requests": {queued("ray.io/v1", "RayCluster", head+", gcsFaultToleranceOptions: {redisAddress: r}"),
			"q, 1 head* 1/256Mi"},
		"as does its annotation": {strings.Replace(rayJob("submissionMode: HTTPMode"), "name: j", "annotations: {ray.io/ft-enabled: 'True'}", 1),
			"q, 1 head* 1/256Mi"},
		"a RayJob has a submitter":                  {rayJob(""), "q, 1 head* 1/0, 1 submitter 500m/200Mi"},
		"which may have a template":                 {rayJob("submitterPodTemplate: POD"), "q, 1 head* 1/0, 1 submitter* 1/0"},
		"or be a sidecar of the head":               {rayJob("submissionMode: SidecarMode"), "q, 1 head* 1500m/200Mi"},
		"Kueue skips a RayJob on another's cluster": {queued("ray.io/v1", "RayJob", "clusterSelector: {a: b}"), ""},
		"a RayService is its cluster":               {queued("ray.io/v1", "RayService", "rayClusterConfig: {"+head+"}"), "q, 1 head* 1/0"},

		"MPIJob":     {kubeflow("MPIJob", "mpiReplicaSpecs", "Launcher", "Worker"), "q, 1 launcher* 1/0, 3 worker* 1/0"},
		"PaddleJob":  {kubeflow("PaddleJob", "paddleReplicaSpecs", "Master", "Worker"), "q, 1 master* 1/0, 3 worker* 1/0"},
		"PyTorchJob": {kubeflow("PyTorchJob", "pytorchReplicaSpecs", "Master", "Worker"), "q, 1 master* 1/0, 3 worker* 1/0"},
		"XGBoostJob": {kubeflow("XGBoostJob", "xgbReplicaSpecs", "Master", "Worker"), "q, 1 master* 1/0, 3 worker* 1/0"},
		"TFJob": {kubeflow("TFJob", "tfReplicaSpecs", "Evaluator", "PS", "Master", "Chief", "Worker"),
			"q, 1 chief* 1/0, 1 master* 1/0, 1 ps* 1/0, 3 worker* 1/0, 1 evaluator* 1/0"},
		"a scheduling policy's class comes before the pods'": {strings.Replace(withPolicy, "containers:", "priorityClassName: low, containers:", 1),
			"q, class high, 3 worker* 1/0"},
		"and after the label's": {strings.Replace(withPolicy, "name: q", "name: q, kueue.x-k8s.io/priority-class: top", 1), "q, class top, 3 worker* 1/0"},

		"a Pod loses its labels":              {pod("", ""), "q, 1 main 0/0"},
		"a Pod stands for its group":          {pod(podGroupName+": g", podGroupAnnotation+": '4'"), "q, 4 main 0/0"},
		"a group needs a name":                {pod("", podGroupAnnotation+": '4'"), badGroup},
		"a group needs a size":                {pod(podGroupName+": g", ""), badGroup},
		"a StatefulSet is admitted whole":     {queued("apps/v1", "StatefulSet", "replicas: 3, template: POD"), "q, 3 main 1/0"},
		"a Deployment is admitted pod by pod": {queued("apps/v1", "Deployment", "replicas: 3, template: POD"), "q, 1 main 1/0"},
		"no replicas make no Workload":        {queued("apps/v1", "Deployment", "replicas: 0, template: POD"), ""},
		"a Deployment's queue replaces its pods'": {
			strings.Replace(queued("apps/v1", "Deployment", "template: POD"), "a: b", "kueue.x-k8s.io/queue-name: other", 1), "q, 1 main 1/0"},
		"a LeaderWorkerSet is admitted group by group": {groups("size: 4"), "q, 4 main* 1/0"},
		"a leader is one of its group":                 {groups("size: 4, leaderTemplate: POD"), "q, 1 leader* 1/0, 3 worker* 1/0"},
		"a leader may be alone":                        {groups("leaderTemplate: POD"), "q, 1 leader* 1/0, 0 worker* 1/0"},
	} {
		if diff := cmp.Diff(c.want, summary(load(t, c.content))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestOnlyAJobIsRefusedForNamingAQueue(t *testing.T) {
	for _, c := range []struct {
		content        string
		refused, noted bool
	}{
		{content: object("v1", "Service", "QUEUED, spec: {ports: [{port: 80}]}")},
		{content: object("v1", "PersistentVolumeClaim", "QUEUED")},
		{content: object("v1", "PodTemplate", "QUEUED, template: POD")},
		{content: object("networking.k8s.io/v1", "Ingress", "QUEUED"), noted: true},
		{content: object("monitoring.coreos.com/v1", "PodMonitor", "QUEUED"), noted: true},
		{content: object("trainer.kubeflow.org/v1alpha1", "TrainJob", "QUEUED"), refused: true},
		{content: object("sparkoperator.k8s.io/v1beta2", "SparkApplication", "QUEUED"), refused: true},
		{content: object("example.com/v1", "Solver", "QUEUED, spec: {roles: [{template: POD}]}"), refused: true},
		{content: object("example.com/v1", "Solver", "spec: {roles: [{template: POD}]}")},
	} {
		b := load(t, c.content)
		if len(b.Workloads) > 0 || len(b.Problems) > 0 != c.refused || len(b.Notes) > 0 != c.noted {
			t.Errorf("%s gives %q, and the notes %q", c.content, summary(b), b.Notes)
		}
	}
}
