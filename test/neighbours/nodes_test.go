package neighbours

import (
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

const (
	rackLabel = "example.com/rack"
	// archLabel comes before testbed.FlavorLabel in the alphabet. All Nodes have it, and only the flavor h100 says so.
	archLabel = "example.com/arch"
)

// The topologies that a flavor can have.
const (
	noTopology = ""
	racks      = "NAME-racks"
	hosts      = "NAME-hosts"
)

// topologyQueue has more quota than Nodes, as is usual under topology-aware scheduling. Its spec can have more fields.
func (s *scenario) topologyQueue(h100, a100, more string, checks ...string) {
	s.Helper()
	const kind = "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: "
	flavor := func(name, topology, labels string) string {
		if topology != noTopology {
			topology = "topologyName: " + topology
		}
		return fmt.Sprintf(kind+"ResourceFlavor, metadata: {name: %[1]s}, spec: {nodeLabels: {%s: %[1]s, %[3]s}, %s}}\n",
			name, testbed.FlavorLabel, labels, topology)
	}
	s.apply(fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: NAME}}
%[1]sTopology, metadata: {name: NAME-racks}, spec: {levels: [{nodeLabel: %[2]s}, {nodeLabel: kubernetes.io/hostname}]}}
%[1]sTopology, metadata: {name: NAME-hosts}, spec: {levels: [{nodeLabel: kubernetes.io/hostname}]}}
%[1]sLocalQueue, metadata: {name: NAME, namespace: NAME}, spec: {clusterQueue: NAME}}
%[1]sClusterQueue, metadata: {name: NAME}, spec: {namespaceSelector: {}, admissionChecksStrategy: {admissionChecks: [{name: %[4]s}]},
  resourceGroups: [{coveredResources: [%[3]s], flavors: [{name: NAME-h100, resources: [{name: %[3]s, nominalQuota: 100}]},
    {name: NAME-a100, resources: [{name: %[3]s, nominalQuota: 100}]}]}], %[5]s}}
`, kind, rackLabel, testbed.GPU, strings.Join(append(checks, "NAME"), "}, {name: "), more) +
		flavor("NAME-h100", h100, archLabel+": amd64") + flavor("NAME-a100", a100, ""))
	s.awaitQueue()
}

// node makes a flavor's one Node.
func (s *scenario) node(flavor string, gpus int) {
	s.Helper()
	name := s.name + "-" + flavor
	room := corev1.ResourceList{testbed.GPU: resource.MustParse(strconv.Itoa(gpus)), corev1.ResourcePods: resource.MustParse("110")}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			testbed.FlavorLabel: name, corev1.LabelHostname: name, rackLabel: "r1", archLabel: "amd64",
		}},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	s.must(bed.Client.Create(s.Context(), node))
	// The API server taints a new Node, and no controller is there to undo that.
	node.Spec.Taints = nil
	s.must(bed.Client.Update(s.Context(), node))
}

func inOneRack(job *batchv1.Job) {
	job.Spec.Template.Annotations = map[string]string{kueue.PodSetRequiredTopologyAnnotation: rackLabel}
}
