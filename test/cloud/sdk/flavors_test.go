package sdk

import (
	"maps"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/fleet"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/test/internal/fakecloud"
)

const gpuNodePool = `{metadata: {name: gpu}, spec: {template: {
  metadata: {labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}},
  spec: {requirements: [{key: karpenter.k8s.aws/instance-category, operator: In, values: [p]}, {key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ["4"]}]}}}}`

// The gate is `cloud: {}`, and the job one pod of one GPU. A Node has the flavor's labels and those given, and is full.
func TestFlavorsAsPeopleWriteThem(t *testing.T) {
	const (
		instanceType = corev1.LabelInstanceTypeStable + ": "
		uncovered    = "Unknown: flavor h100 is not covered: "
	)
	for name, c := range map[string]struct {
		vendor, labels, node, nodePool, want string
	}{
		"an instance type":                   {"aws", instanceType + "p4d.24xlarge", "", "", "Closed: needs 1 more p4d.24xlarge...on-demand P"},
		"of a Spot node group":               {"aws", instanceType + "p4d.24xlarge", "eks.amazonaws.com/capacityType: SPOT", "", "Closed: ...Spot P"},
		"Karpenter's Spot":                   {"aws", "karpenter.sh/capacity-type: spot", "", gpuNodePool, "Closed: needs 1 more p5.48xlarge...Spot P"},
		"with no NodePool":                   {"aws", "karpenter.sh/capacity-type: spot", "", "", uncovered + "its labels name no instance type, nor does a Node or NodePool"},
		"a GPU's product name":               {"aws", "karpenter.sh/capacity-type: on-demand, nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3", "", gpuNodePool, "Closed: needs 1 more p5.48xlarge...on-demand P"},
		"Karpenter's family":                 {"aws", "karpenter.k8s.aws/instance-family: p5", "", "", "Closed: needs 1 more p5.48xlarge"},
		"Auto Mode's GPU name":               {"aws", "eks.amazonaws.com/instance-gpu-name: a100", "", "", "Closed: needs 1 more p4d.24xlarge"},
		"Auto Mode's Block":                  {"aws", instanceType + "p5.48xlarge, eks.amazonaws.com/capacity-reservation-type: capacity-block", "", "", "Open: ...free in Capacity Block cr-1"},
		"a node group's Block":               {"aws", instanceType + "p5.48xlarge, eks.amazonaws.com/capacityType: CAPACITY_BLOCK", "", "", "Open: ...free in Capacity Block cr-1"},
		"HyperPod":                           {"aws", instanceType + "ml.p5.48xlarge", "", "", uncovered + "ml.p5.48xlarge is a SageMaker HyperPod type"},
		"HyperPod's group":                   {"aws", "sagemaker.amazonaws.com/instance-group-name: a", instanceType + "ml.p5.48xlarge", "", uncovered + "ml.p5.48xlarge is a SageMaker"},
		"GKE's accelerator":                  {"gcp", "cloud.google.com/gke-accelerator: nvidia-h100-80gb", "", "", "Closed: needs 1 more a3-highgpu-8g"},
		"one that is attached":               {"gcp", "cloud.google.com/gke-accelerator: nvidia-tesla-t4", "", "", "Closed: needs 1 more n1-standard-4 (1 GPUs)...NVIDIA_T4_GPUS"},
		"one that has no standard quota":     {"gcp", "cloud.google.com/gke-accelerator: nvidia-h200-141gb", "", "", uncovered + "a3-ultragpu-8g has no standard quota"},
		"whose Nodes are in a reservation":   {"gcp", "cloud.google.com/gke-accelerator: nvidia-h200-141gb", instanceType + "a3-ultragpu-8g, cloud.google.com/reservation-name: cr-1", "", "Open: ...free in reservation cr-1"},
		"of a project that no pool names":    {"gcp", "cloud.google.com/gke-accelerator: nvidia-h200-141gb, cloud.google.com/reservation-name: theirs, cloud.google.com/reservation-project: owner", "", "", "Closed: ...read only if the gate's pools name it"},
		"GKE's machine family":               {"gcp", "cloud.google.com/machine-family: a3", "", "", "Closed: needs 1 more a3-highgpu-8g"},
		"GKE's Spot":                         {"gcp", "cloud.google.com/gke-provisioning: spot", instanceType + "a3-highgpu-8g", "", "Closed: ...PREEMPTIBLE_NVIDIA_H100_GPUS"},
		"a GKE node pool":                    {"gcp", "cloud.google.com/gke-nodepool: gpus", instanceType + "a3-highgpu-8g", "", "Closed: needs 1 more a3-highgpu-8g"},
		"that has been scaled to nothing":    {"gcp", "cloud.google.com/gke-nodepool: gpus", "", "", uncovered},
		"an AKS node pool":                   {"azure", "agentpool: batch", instanceType + fakecloud.ND96 + ", topology.kubernetes.io/zone: '0'", "", "Closed: ...standardNDSH100v5Family"},
		"one on Spot":                        {"azure", "agentpool: batch", instanceType + fakecloud.ND96 + ", kubernetes.azure.com/scalesetpriority: spot", "", "Closed: ...lowPriorityCores"},
		"its GPU name":                       {"azure", "karpenter.azure.com/sku-gpu-name: T4", "", "", "Closed: needs 1 more Standard_NC64as_T4_v3"},
		"its version":                        {"azure", "karpenter.azure.com/sku-version: '5'", "", "", "Closed: needs 1 more Standard_ND96isr_H100_v5"},
		"a NodePool's GPU name":              {"azure", "karpenter.sh/capacity-type: on-demand", "", `{metadata: {name: gpu}, spec: {template: {spec: {requirements: [{key: karpenter.azure.com/sku-gpu-name, operator: In, values: [H100]}]}}}}`, "Closed: needs 1 more Standard_ND96isr_H100_v5"},
		"a family of node auto-provisioning": {"azure", "karpenter.azure.com/sku-family: 'N'", "", "", "Closed: needs 1 more Standard_NC64as_T4_v3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := vendors[c.vendor].open(t, func(s *fakecloud.State) {
				switch c.vendor {
				case "aws":
					s.Reservations = []fakecloud.Reservation{{ID: "cr-1", Machine: "p5.48xlarge", Count: 1, Block: true}}
				case "azure":
					s.Machines = append(s.Machines, fakecloud.Machine{Name: "Standard_NC64as_T4_v3", VCPUs: 64, GiB: 440, GPUs: 4, Family: fakecloud.H100Family})
				case "gcp":
					s.Machines = append(s.Machines, h200, fakecloud.Machine{Name: "n1-standard-4", VCPUs: 4, GiB: 16})
					s.Reservations, s.Limits["NVIDIA_T4_GPUS"], s.Limits[fakecloud.SpotH100s] = []fakecloud.Reservation{{ID: "cr-1", Machine: h200.Name, Count: 1, Targeted: true}}, 0, 1
				}
			})
			gate, wl, cluster := p.gate(""), workloadOf("train", 1, "nvidia.com/gpu", 1), &providers.Fleet{}
			labels := gatetest.Parse[map[string]string](t, "{"+c.labels+"}")
			if wl.PodSets[0].NodeLabels = labels; c.node != "" {
				cluster.Nodes = []*providers.Node{{Name: "full", ProviderID: "known://", Labels: gatetest.Parse[map[string]string](t, "{"+c.node+"}")}}
				maps.Copy(cluster.Nodes[0].Labels, labels)
			}
			if c.nodePool != "" {
				cluster.NodePools = fleet.NodePoolsOf([]fleet.NodePool{gatetest.Parse[fleet.NodePool](t, c.nodePool)})
			}
			reading := gate.(providers.Surveyor).Survey(gatetest.Read(t, gate, time.Now(), nil), cluster)
			if have := words(gate.Judge(reading, wl, ledger.New().Against(time.Now()))); !matches(have, c.want) {
				t.Errorf("have %s\nwant %s", have, c.want)
			}
			if why := gate.(providers.Coverer).Uncovered(reading, "h100", labels); (why != "") != matches(c.want, uncovered) {
				t.Errorf("the status would say %q", why)
			}
		})
	}
}
