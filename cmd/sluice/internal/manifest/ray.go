package manifest

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const rayFaultToleranceAnnotation = "ray.io/ft-enabled"

// rayKind is for a kind that has a RayCluster's spec at the path. Its first pod set is the head.
func rayKind(cluster string) jobKind {
	return jobKind{
		podSets: []podSetPath{
			{at: cluster + ".headGroupSpec", name: "head", template: "template"},
			{at: cluster + ".workerGroupSpecs", name: "groupName", template: "template", count: rayWorkers, optional: true},
		},
		adjust: func(d Document, sets []kueue.PodSet) ([]kueue.PodSet, error) {
			annotated := strings.EqualFold(d.GetAnnotations()[rayFaultToleranceAnnotation], "true")
			if annotated || valueAt(d.Object, cluster+".gcsFaultToleranceOptions") != nil {
				makeRoomForCleanup(&sets[0].Template.Spec.Containers[0])
			}
			return sets, nil
		},
	}
}

func rayJobKind() jobKind {
	kind := rayKind("spec.rayClusterSpec")
	adjustCluster := kind.adjust
	kind.adjust = func(d Document, sets []kueue.PodSet) ([]kueue.PodSet, error) {
		sets, err := adjustCluster(d, sets)
		if err != nil {
			return nil, err
		}
		return addSubmitter(d, sets)
	}
	return kind
}

func borrowsRayCluster(d Document) bool {
	selector, _ := valueAt(d.Object, "spec.clusterSelector").(map[string]any)
	return d.GetKind() == "RayJob" && len(selector) > 0
}

func rayWorkers(group map[string]any) (int64, error) {
	// KubeRay's CRD fills in 0 before Kueue sees the group, whatever minReplicas is.
	if group["replicas"] == nil {
		return 0, nil
	}
	count, err := replicas(group)
	hosts, hostsErr := countAt(group, "numOfHosts")
	return count * max(hosts, 1), errors.Join(err, hostsErr)
}

// makeRoomForCleanup follows Kueue, which has the head's quota cover the Job that clears Redis afterwards.
func makeRoomForCleanup(head *corev1.Container) {
	if head.Resources.Requests == nil {
		head.Resources.Requests = corev1.ResourceList{}
	}
	for name, least := range cpuAndMemory("200m", "256Mi") {
		if least.Cmp(head.Resources.Requests[name]) > 0 {
			head.Resources.Requests[name] = least
		}
	}
}

func addSubmitter(d Document, sets []kueue.PodSet) ([]kueue.PodSet, error) {
	// These are what KubeRay gives a submitter that has no template.
	standard := corev1.Container{Name: "ray-job-submitter"}
	standard.Resources.Requests = cpuAndMemory("500m", "200Mi")
	standard.Resources.Limits = cpuAndMemory("1", "1Gi")
	switch valueAt(d.Object, "spec.submissionMode") {
	case "SidecarMode":
		head := &sets[0].Template.Spec
		head.Containers = append(head.Containers, standard)
		return sets, nil
	case nil, "K8sJobMode":
		own, err := podSetPath{at: "spec.submitterPodTemplate", name: "submitter", optional: true}.podSetsOf(d)
		if err != nil || len(own) > 0 {
			return slices.Concat(sets, own), err
		}
		submitter := kueue.PodSet{Name: "submitter", Count: 1}
		submitter.Template.Spec.Containers = []corev1.Container{standard}
		return append(sets, submitter), nil
	default:
		return sets, nil
	}
}

func cpuAndMemory(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}
