package sdk

import (
	"cmp"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/test/internal/fakecloud"
)

const onDemandG, spotG = "L-DB2E81BA", "L-3819A6DF"

var g5 = []fakecloud.Machine{{
	Name: "g5.xlarge", VCPUs: 4, GiB: 16, GPUs: 1, GPUType: "A10G", OnDemand: limits{onDemandG: 4}, Spot: limits{spotG: 4},
}}

func nvidia(fields string) string {
	return "<gpuInfo><gpus><item><manufacturer>NVIDIA</manufacturer>" + fields + "</item></gpus></gpuInfo>"
}

func TestWhatANodePoolLaunches(t *testing.T) {
	onDemand := in(capacity, "on-demand")
	onlyG5, onlyP5 := in(corev1.LabelInstanceTypeStable, "g5.xlarge"), in(corev1.LabelInstanceTypeStable, "p5.48xlarge")
	plenty := limits{onDemandG: 1000, fakecloud.OnDemandP: 1000}
	ownNodes := []nodes{{count: 2, Instance: fakecloud.Instance{Machine: "g5.xlarge"},
		labels: "karpenter.sh/nodepool: gpu, " + capacity + ": on-demand"}}
	static, gpus := []string{nodePool("gpu", "replicas: 2, limits: {nodes: 3}", onlyG5, onDemand)}, nodePool("gpu", "", onlyG5, onDemand)
	withStatus := func(ready string) []string {
		return []string{strings.Replace(gpus, "spec:", "status: {conditions: [{type: Ready, status: '"+ready+"'}]}, spec:", 1)}
	}
	full, other := nodePool("full", "limits: {cpu: 0}", onlyG5, onDemand), nodePool("other", "", onlyG5, onDemand)
	ofClass := func(pool, class string) string {
		ref := "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: " + class + "}"
		return strings.Replace(pool, "requirements:", ref+", requirements:", 1)
	}
	const restricted, bandwidth = "node-restriction.kubernetes.io/pool: h100", "karpenter.k8s.aws/instance-network-bandwidth"
	const pinned, ruledOut = "karpenter.sh/nodepool: gpu", notCovered + "...every NodePool rule them out"
	fast := []string{nodePool("gpu", "", onDemand, "{key: "+bandwidth+", operator: Gt, values: ['100000']}")}
	flexible := []string{nodePool("gpu", "", onDemand, "{key: karpenter.k8s.aws/instance-family, operator: Exists, minValues: 2}")}
	two := []string{
		nodePool("first", "weight: 50, limits: {nvidia.com/gpu: 4}", onlyG5, onDemand),
		nodePool("second", "limits: {nvidia.com/gpu: 4}", onlyG5, onDemand),
	}
	either := []string{nodePool("either", "", onlyG5)}
	g6f := fakecloud.Machine{Name: "g6f.large", VCPUs: 2, GiB: 8,
		Devices: nvidia("<count>0</count><logicalGpuCount>1</logicalGpuCount>")}
	large := fakecloud.Machine{Name: "g6e.xlarge", VCPUs: 8, GiB: 32,
		Devices: nvidia("<count>1</count><memoryInfo><sizeInMiB>45776</sizeInMiB></memoryInfo>")}
	launches := map[string]launch{
		"a static one does not grow": {
			pods: 6, nodePools: static, nodes: ownNodes,
			want: "Closed: needs 4 more g5.xlarge (4 nodes); 0 of 2 are free in NodePool/gpu/nodes (the NodePool is static",
		},
		"but its Nodes are room": {
			pods: 2, nodePools: static, nodes: ownNodes, want: "Open: needs no further node",
		},
		"one that is not Ready lends no room": {
			nodePools: withStatus("False"), want: "Closed: ...(the NodePool is not Ready",
		},
		"nor do its Nodes stand for more": {
			pods: 3, nodePools: withStatus("False"), nodes: ownNodes, want: "Closed: needs 1 more...is not Ready",
		},
		"one that is Ready does": {
			nodePools: withStatus("True"), want: "Open: needs 1 more g5.xlarge",
		},
		"one that Karpenter has not seen does not": {
			want:      "Closed: ...is not Ready",
			nodePools: []string{strings.Replace(gpus, "name: gpu", "name: gpu, creationTimestamp: '2026-01-01T00:00:00Z'", 1)},
		},

		"a label of Kubernetes' domain must be the NodePool's": {
			flavor: restricted, nodePools: []string{strings.Replace(full, ofTeam, restricted, 1), other},
			want: "Closed: ...NodePool/full/cpu",
		},
		"and so must the NodeClass": {
			flavor: "karpenter.k8s.aws/ec2nodeclass: fast", nodePools: []string{ofClass(full, "fast"), ofClass(other, "slow")},
			want: "Closed: ...NodePool/full/cpu",
		},

		"a type that the flavor's NodePool does not allow": {
			flavor: pinned, selector: isType + "p5.48xlarge", nodePools: []string{gpus}, want: ruledOut,
		},
		"a capacity type that it does not": {
			flavor: pinned, selector: capacity + ": spot", nodePools: []string{gpus}, want: ruledOut,
		},
		"a zone that it does not": {
			flavor: pinned, selector: corev1.LabelTopologyZone + ": us-east-1b", want: ruledOut,
			nodePools: []string{nodePool("gpu", "", onlyG5, in(corev1.LabelTopologyZone, "us-east-1a"))},
		},
		"a taint that the pods do not tolerate": {
			flavor: pinned + ", " + isType + "g5.xlarge", gate: "uncovered: Pass", want: ruledOut,
			nodePools: []string{strings.Replace(gpus, "requirements:", "taints: [{key: team, effect: NoSchedule}], requirements:", 1)},
		},
		"a NodePool that does not exist": {
			flavor: pinned + ", " + isType + "g5.xlarge", nodePools: []string{other}, want: ruledOut,
		},
		"a node group may have what no NodePool does": {
			flavor: isType + "p5.48xlarge", nodePools: []string{gpus}, want: "Open: needs 1 more p5.48xlarge",
		},

		"a requirement that cannot be evaluated widens nothing": {
			nodePools: fast,
			want:      notCovered + "Sluice cannot tell which instance types meet the requirement on " + bandwidth + "...instanceTypes",
		},
		"naming the types settles it": {
			gate: "pools: [{flavor: h100, instanceTypes: [p5.48xlarge]}]", nodePools: fast, want: "Open: needs 1 more p5.48xlarge",
		},
		"the catalog is no way round it": {
			flavor: "karpenter.k8s.aws/instance-category: g", nodePools: fast, want: notCovered + "Sluice cannot tell",
		},
		"nor is it a job's way past the gate": {
			gate: "uncovered: Pass", selector: bandwidth + ": '1'", nodePools: []string{nodePool("gpu", "")}, want: notCovered,
		},
		"a GPU's memory is evaluated": {
			machines: []fakecloud.Machine{large}, want: "Open: needs 1 more g6e.xlarge",
			nodePools: []string{nodePool("gpu", "", onDemand,
				"{key: karpenter.k8s.aws/instance-gpu-memory, operator: Gt, values: ['40000']}")},
		},

		"minValues that the flavor cannot meet": {
			flavor: isType + "g5.xlarge", nodePools: flexible, want: notCovered + "NodePool gpu has minValues 2...lower that",
		},
		"minValues that it meets": {
			nodePools: flexible, want: "Open: needs 1 more g5.xlarge",
		},
		"minValues that the policy waives": {
			gate: "pools: [{flavor: h100, instanceType: g5.xlarge}]", nodePools: flexible, want: "Open: needs 1 more g5.xlarge",
		},

		"Karpenter sees no GPU in g6f": {
			flavor: "karpenter.k8s.aws/instance-category: g", pods: 8, requests: "nvidia.com/gpu: 1, cpu: 1",
			machines: []fakecloud.Machine{g6f}, limits: limits{onDemandG: 16}, want: "Closed: needs 8 more g5.xlarge (32 vCPUs)",
		},
		"unless the policy says so": {
			flavor: capacity + ": on-demand", machines: []fakecloud.Machine{g6f}, want: "Open: needs 1 more g6f.large",
			gate: "pools: [{flavor: h100, instanceType: g6f.large, allocatable: {nvidia.com/gpu: 1}}]",
		},
		"a node group does": {
			flavor: isType + "g6f.large", machines: []fakecloud.Machine{g6f}, want: "Open: needs 1 more g6f.large",
		},

		"a limit on memory is charged what Karpenter expects": {
			want:      "Open: needs 1 more p4d.24xlarge (1065.6 GiB); 1100 of 1100",
			nodePools: []string{nodePool("gpu", "limits: {memory: 1100Gi}", onDemand, in(corev1.LabelInstanceTypeStable, "p4d.24xlarge"))},
		},

		"a GPU's slice needs a GPU": {
			requests: "nvidia.com/mig-1g.10gb: 1", machines: []fakecloud.Machine{{Name: "m5.xlarge", VCPUs: 4, GiB: 16}},
			limits: limits{"L-1216C47A": 1000}, want: "Closed: needs 1 more p5.48xlarge",
			nodePools: []string{nodePool("general", "", onDemand, in(corev1.LabelInstanceTypeStable, "m5.xlarge")),
				nodePool("gpu", "", onDemand, onlyP5)},
		},

		"and one that can be partitioned": {
			requests: "nvidia.com/mig-1g.10gb: 1", limits: limits{onDemandG: 1000}, nodePools: []string{nodePool("any", "", onDemand)},
			want: "Closed: ...on-demand P",
		},
		"a type without EFA runs no pod that asks for it": {
			flavor: isType + "m5.xlarge", requests: "vpc.amazonaws.com/efa: 1", want: "Closed: ...so it can never fit",
			machines: []fakecloud.Machine{{Name: "m5.xlarge", VCPUs: 4, GiB: 16,
				Devices: "<networkInfo><efaSupported>false</efaSupported></networkInfo>"}},
		},

		"a job spans two NodePools": {
			pods: 8, nodePools: two,
			want: "Open: needs 4 more g5.xlarge...NodePool/first/...; and needs 4 more g5.xlarge...NodePool/second/",
		},
		"and takes the room of both": {
			granted: 8, nodePools: two, want: "Closed: needs 1 more g5.xlarge",
		},
		"even once it no longer fits": {
			granted: 9, nodePools: two, want: "Closed: needs 1 more g5.xlarge",
		},
		"one that must wait for both is not called too large": {
			pods: 8, granted: 8, nodePools: two, want: "Closed: ...0 of 4 are free in NodePool/first/nvidia.com/gpu; the other",
		},
		"one that is larger than both is": {
			pods: 9, nodePools: two, want: "Closed: ...cannot start unless that is raised",
		},
		"two NodePools share the cloud's quota": {
			pods: 8, nodePools: two, limits: limits{onDemandG: 28}, want: "Closed: ...28 of 28 are free in on-demand G",
		},
		"a job spans Spot and on-demand": {
			pods: 8, nodePools: either, limits: limits{onDemandG: 16, spotG: 16}, want: "Open: needs 4 more...; and needs 4 more",
		},
		"a quota of 0 is not blamed while another has some": {
			pods: 2, nodePools: either, limits: limits{onDemandG: 4, spotG: 0},
			want: "Closed: needs 2 more g5.xlarge (8 vCPUs); 4 of 4 are free in on-demand G",
		},
	}
	for name, l := range launches {
		l.flavor, l.machines = cmp.Or(l.flavor, ofTeam), append(l.machines, g5...)
		if l.limits == nil {
			l.limits = plenty
		}
		launches[name] = l
	}
	runLaunches(t, "aws", launches)
}

func TestWhichReservationsALaunchLandsIn(t *testing.T) {
	const (
		p5Type, wholeNode = isType + "p5.48xlarge", "nvidia.com/gpu: 8"
		id, kind          = "karpenter.k8s.aws/capacity-reservation-id", "karpenter.k8s.aws/capacity-reservation-type"
		named             = "pools: [{flavor: h100, reservation: cr-1}]"
		anyBlock          = p5Type + ", eks.amazonaws.com/capacityType: CAPACITY_BLOCK"
		autoMode          = p5Type + ", eks.amazonaws.com/compute-type: auto"
		tooSoon           = "Closed: ...Capacity Block cr-1 loses its machines at...too soon for the job's run time"
	)
	open := []fakecloud.Reservation{{ID: "cr-1", Machine: "p5.48xlarge", Count: 4}}
	block := func(name string, left time.Duration) fakecloud.Reservation {
		return fakecloud.Reservation{ID: name, Machine: "p5.48xlarge", Count: 1, Block: true, End: time.Now().Add(left)}
	}
	short := []fakecloud.Reservation{block("cr-1", 3*time.Hour)}
	both := []fakecloud.Reservation{short[0], block("cr-2", 48*time.Hour)}
	idle := []nodes{{count: 1, Instance: fakecloud.Instance{Machine: "p5.48xlarge", Reservation: "cr-1"}}}
	labelled := []nodes{{count: 1, Instance: idle[0].Instance, labels: id + ": cr-1, " + kind + ": capacity-block"}}
	full := limits{fakecloud.OnDemandP: 768}
	runLaunches(t, "aws", map[string]launch{
		"Karpenter matches no open one": {
			flavor: p5Type, reservations: open, limits: full,
			nodePools: []string{nodePool("gpu", "", in(capacity, "reserved, on-demand"))},
			want:      "Closed: ...reservation cr-1 counts only if the gate's pools name it",
		},
		"Auto Mode may or may not, so the message says what to set": {
			flavor: autoMode, gate: "pools: [{flavor: h100, zone: us-east-1a}]", reservations: open, limits: full,
			want: "Closed: ...0 of 768 are free...reservation cr-1 counts only if the gate's pools name it",
		},
		"and then it counts": {
			flavor: autoMode, gate: "pools: [{flavor: h100, reservation: cr-1, capacityType: OnDemand}]", reservations: open,
			limits: full, want: "Open: ...4 of 4 are free in reservation cr-1",
		},
		"a job that is larger than its reservation is told so": {
			gate: named, pods: 5, requests: wholeNode, reservations: open, want: "Closed: ...cannot start unless more is reserved",
		},
		"a NodePool requires a Block": {
			flavor: ofTeam, reservations: short, nodePools: []string{nodePool("gpu", "", in(kind, "capacity-block"))},
			want: "Open: needs 1 more p5.48xlarge; 1 of 1 are free in Capacity Block cr-1",
		},
		"and then takes no quota": {
			flavor: ofTeam, pods: 9, reservations: short, limits: full,
			nodePools: []string{nodePool("gpu", "", in(kind, "capacity-block"))}, want: "Closed: needs 2 more p5.48xlarge; 1 of 1",
		},
		"a NodePool requires some by ID": {
			flavor: ofTeam, pods: 16, reservations: both, nodePools: []string{nodePool("gpu", "", in(id, "cr-1, cr-2"))},
			want: "Open: ...Capacity Block cr-1...Capacity Block cr-2",
		},

		"a job that ends in time starts in a Block": {
			gate: named, maxRun: 2 * time.Hour, reservations: short, want: "Open: ...Capacity Block cr-1",
		},
		"one that would run into the margin does not": {
			gate: named, maxRun: 145 * time.Minute, reservations: short, want: tooSoon,
		},
		"nor on the Block's idle Node": {
			gate: named, maxRun: 4 * time.Hour, reservations: short, nodes: idle, want: tooSoon,
		},
		"which a shorter one may have": {
			gate: named, maxRun: time.Hour, reservations: short, nodes: idle, want: "Open: needs no further node",
		},
		"nor where only the Node's labels tell": {
			flavor: ofTeam, maxRun: 4 * time.Hour, reservations: short, nodes: labelled, want: tooSoon,
		},
		"within the margin, no job has that Node": {
			gate: named, reservations: []fakecloud.Reservation{block("cr-1", 35*time.Minute)}, nodes: idle,
			want: "Closed: ...loses its machines at",
		},
		"a long job counts on a longer Block": {
			flavor: anyBlock, maxRun: 4 * time.Hour, reservations: both, want: "Open: ...1 of 1 are free in Capacity Block cr-2",
		},
		"and is charged to that": {
			flavor: anyBlock, maxRun: 4 * time.Hour, requests: wholeNode, granted: 1, reservations: both,
			want: "Closed: ...0 of 1 are free in Capacity Block cr-2",
		},
		"or on quota": {
			gate: "pools: [{flavor: h100, reservation: cr-1, capacityType: OnDemand}]", maxRun: 4 * time.Hour, reservations: short,
			limits: full, want: "Open: needs 1 more p5.48xlarge (192 vCPUs); 768 of 768",
		},
		"machines outlive a reservation that is no Block": {
			gate: named, maxRun: 4 * time.Hour, want: "Open: ...reservation cr-1",
			reservations: []fakecloud.Reservation{{ID: "cr-1", Machine: "p5.48xlarge", Count: 1, End: time.Now().Add(time.Hour)}},
		},
	})
}

func TestWhatAKSLaunches(t *testing.T) {
	const a100Family, t4Family, nd96Type = "StandardNCADSA100v4Family", "standardT4Family", isType + fakecloud.ND96
	size := func(name string, vCPUs, gib, gpus int, family string) fakecloud.Machine {
		return fakecloud.Machine{Name: "Standard_" + name, VCPUs: vCPUs, GiB: gib, GPUs: gpus, Family: family}
	}
	uncounted := func(name string) []fakecloud.Machine {
		m := size(name, 128, 900, 0, fakecloud.H100Family)
		m.Capabilities = map[string]string{"GPUs": ""}
		return []fakecloud.Machine{m}
	}
	small := []fakecloud.Machine{size("NC24ads_A100_v4", 24, 220, 1, a100Family), size("NC4as_T4_v3", 4, 28, 1, t4Family)}
	neverLaunched := []fakecloud.Machine{
		size("E8-4s_v5", 8, 64, 0, t4Family), size("DC4as_v5", 4, 16, 0, t4Family), size("D1_v2", 1, 4, 0, t4Family),
		size("B2ts_v2", 2, 2, 0, t4Family), size("NV4as_v4", 4, 14, 1, t4Family), size("D4s_v5", 4, 16, 0, a100Family),
	}
	h100s, t4s := limits{fakecloud.H100Family: 384}, limits{a100Family: 0, t4Family: 100}
	onDemand := in(capacity, "on-demand")
	stopped := nodes{count: 4, Instance: fakecloud.Instance{Machine: fakecloud.ND96}, notReady: true,
		taints: "{key: node.kubernetes.io/unreachable, effect: NoSchedule}"}
	deallocated := stopped
	deallocated.taints += ", {key: node.cloudprovider.kubernetes.io/shutdown, effect: NoSchedule}"
	lagging := func(s state) {
		s.Faults[fakecloud.ReadGroups] = fakecloud.AzureError(http.StatusBadRequest, "NoRegisteredProviderFound")
		s.Faults[fakecloud.ReadUsages] = func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("api-version") > "2022" {
				s.Faults[fakecloud.ReadGroups](w, r)
				return
			}
			fakecloud.Reply(http.StatusOK, `{"value": [{"name": {"value": "lowPriorityCores"}, "limit": 96, "currentValue": 0}]}`)(w, r)
		}
	}
	runLaunches(t, "azure", map[string]launch{
		"GB200 has GPUs, though none are reported": {
			flavor: "karpenter.azure.com/sku-gpu-name: GB200", requests: "nvidia.com/gpu: 4", limits: h100s,
			machines: uncounted("ND128isr_NDR_GB200_v6"), want: "Open: needs 1 more Standard_ND128isr_NDR_GB200_v6",
		},
		"so has GB300": {
			flavor: isType + "Standard_ND128isr_GB300_v6", pods: 5, limits: h100s, machines: uncounted("ND128isr_GB300_v6"),
			want: "Open: needs 2 more",
		},
		"and MI300X": {
			flavor: isType + "Standard_ND96is_MI300X_v5", requests: "amd.com/gpu: 8", limits: h100s,
			machines: uncounted("ND96is_MI300X_v5"), want: "Open: needs 1 more",
		},
		"H100 has 8, though 12 are reported": {
			flavor: nd96Type, pods: 6, requests: "nvidia.com/gpu: 4", limits: limits{fakecloud.H100Family: 192},
			edit: func(s state) { s.Machines[0].GPUs = 12 }, want: "Closed: needs 3 more",
		},

		"deallocated Nodes are started": {
			flavor: nd96Type, pods: 32, limits: h100s, nodes: []nodes{deallocated}, want: "Open: needs no further node",
		},
		"each of them once": {
			flavor: nd96Type, granted: 32, limits: h100s, nodes: []nodes{deallocated}, want: "Closed: needs 1 more",
		},
		"broken ones are not": {
			flavor: nd96Type, limits: h100s, nodes: []nodes{stopped}, want: "Closed: needs 1 more",
		},

		"any NodePool gives AKS's own labels": {
			flavor:    "kubernetes.azure.com/mode: user, kubernetes.azure.com/os-sku: Ubuntu",
			nodePools: []string{nodePool("gpu", "", onDemand)}, want: "Closed: needs 1 more " + fakecloud.ND96,
		},
		"a NodePool's priority rules out Spot": {
			flavor: ofTeam, limits: limits{fakecloud.SpotCores: 960},
			nodePools: []string{nodePool("gpu", "", in("kubernetes.azure.com/priority", "regular"))},
			want:      "Closed: ...standardNDSH100v5Family",
		},
		"or all but Spot": {
			flavor: ofTeam, limits: h100s,
			nodePools: []string{nodePool("gpu", "", in("kubernetes.azure.com/scalesetpriority", "spot"))},
			want:      "Closed: ...lowPriorityCores",
		},
		"a series rules out the others": {
			flavor: ofTeam, machines: small, limits: t4s,
			nodePools: []string{nodePool("gpu", "", onDemand, in("karpenter.azure.com/sku-series", "NCads_v4"))},
			want:      "Closed: needs 1 more Standard_NC24ads_A100_v4",
		},
		"so do AKS's own labels for size": {
			flavor: ofTeam, machines: small, limits: t4s,
			nodePools: []string{nodePool("gpu", "", onDemand, in("kubernetes.azure.com/sku-cpu", "'24'"))},
			want:      "Closed: needs 1 more Standard_NC24ads_A100_v4",
		},

		"a T4 has no MIG slices": {
			flavor: ofTeam, requests: "nvidia.com/mig-1g.10gb: 1", machines: small, limits: t4s,
			nodePools: []string{nodePool("gpu", "", onDemand, in("karpenter.azure.com/sku-family", "'N'"))}, want: "Closed",
		},

		"auto-provisioning expects less memory": {
			flavor: isType + small[0].Name + ", " + capacity + ": on-demand", requests: "memory: 200Gi", machines: small,
			limits: limits{a100Family: 24}, want: "Closed: a pod needs 200Gi memory and one Standard_NC24ads_A100_v4 has about 19",
		},
		"than a node pool has": {
			flavor: isType + small[0].Name, requests: "memory: 200Gi", machines: small, limits: limits{a100Family: 24}, want: "Open",
		},
		"it leaves out some sizes": {
			flavor: ofTeam, requests: "cpu: 100m", machines: neverLaunched, limits: t4s,
			nodePools: []string{nodePool("any", "", onDemand)}, want: "Closed: needs 1 more Standard_D4s_v5",
		},
		"that a node pool may have": {
			flavor: isType + "Standard_E8-4s_v5", requests: "cpu: 100m", machines: neverLaunched, limits: t4s, want: "Open",
		},

		"a cloud that lacks new API versions is read": {
			gate: "pools: [{flavor: h100, " + nd96 + ", capacityType: Spot}]", edit: lagging, want: "Open: ...96 of 96",
		},
		"all but its reservations": {
			gate: "pools: [{flavor: h100, " + nd96 + ", reservation: held}]", edit: lagging,
			want: "Unknown: the reservations cannot be read: Azure does not take the call " + fakecloud.ReadGroups,
		},
	})
}

func TestWhatGKELaunches(t *testing.T) {
	const h100, class = "cloud.google.com/gke-accelerator: nvidia-h100-80gb", "cloud.google.com/compute-class"
	const a100s, wholeNode = "NVIDIA_A100_GPUS", "nvidia.com/gpu: 8"
	a2 := []fakecloud.Machine{{Name: "a2-highgpu-1g", VCPUs: 12, GiB: 85, GPUs: 1, GPUType: "nvidia-tesla-a100",
		OnDemand: limits{a100s: 1}}}
	a3Small := []fakecloud.Machine{{Name: "a3-highgpu-1g", VCPUs: 26, GiB: 234, GPUs: 1, GPUType: "nvidia-h100-80gb"}}
	autopilot := func(machine string) []nodes {
		return []nodes{{count: 4, Instance: fakecloud.Instance{Machine: machine, Unlisted: true}, busy: true}}
	}
	ofClass := []nodes{{count: 1, Instance: fakecloud.Instance{Machine: "a3-highgpu-8g"},
		taints: "{key: " + class + ", value: gpus, effect: NoSchedule}"}}
	runningFor := func(run time.Duration) func(state) {
		return func(s state) {
			s.Instances = []fakecloud.Instance{{ID: "vm", Machine: "a3-highgpu-8g", DeletedAfter: run}}
		}
	}
	both := limits{fakecloud.H100s: 8, fakecloud.SpotH100s: 64}
	notShared := func(s state) {
		s.Faults["compute.reservations.list"] = func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "/projects/owner/") {
				fakecloud.GoogleError(http.StatusForbidden, "forbidden")(w, r)
				return
			}
			fakecloud.Reply(http.StatusOK, "{}")(w, r)
		}
	}
	const theirs = a3 + ", reservation: held, project: owner}]"
	runLaunches(t, "gcp", map[string]launch{
		"Autopilot's Nodes count once in a quota that Google totals": {
			flavor: ofTeam, pods: 4, machines: a2, limits: limits{a100s: 8}, nodes: autopilot(a2[0].Name),
			want: "Open: needs 4 more a2-highgpu-1g (4 GPUs); 4 of 8",
		},
		"and once in one that it does not": {
			flavor: ofTeam, limits: limits{fakecloud.H100s: 40}, nodes: autopilot("a3-highgpu-8g"), want: "Open: ...8 of 40",
		},

		"a ComputeClass's taint is tolerated": {
			flavor: class + ": gpus", requests: wholeNode, limits: both, nodes: ofClass, want: "Open: needs no further node",
		},
		"and its Nodes tell its machines": {
			flavor: class + ": gpus", pods: 2, requests: wholeNode, limits: both, nodes: ofClass,
			want: "Closed: needs 1 more a3-highgpu-8g",
		},
		"only by pods that select the class": {
			flavor: isType + "a3-highgpu-8g", limits: both, nodes: ofClass, want: "Closed: needs 1 more a3-highgpu-8g",
		},

		"small H100 machines are not on-demand": {
			flavor: h100, machines: a3Small, limits: limits{fakecloud.H100s: 4}, want: "Closed: needs 1 more a3-highgpu-8g (8 GPUs)",
		},
		"but Spot": {
			flavor: h100 + ", cloud.google.com/gke-spot: 'true'", machines: a3Small, limits: both,
			want: "Open: needs 1 more a3-highgpu-1g",
		},

		"queued provisioning is Flex-start": {
			flavor: h100, selector: "cloud.google.com/gke-queued: 'true'", limits: limits{fakecloud.SpotH100s: 64},
			want: "Open: ...64 of 64 are free in PREEMPTIBLE_NVIDIA_H100_GPUS",
		},
		"a VM that is deleted within a week takes no standard quota": {
			flavor: h100, limits: both, edit: runningFor(7 * 24 * time.Hour), want: "Open: ...8 of 8",
		},
		"one that runs longer does": {
			flavor: h100, limits: both, edit: runningFor(8 * 24 * time.Hour), want: "Closed: ...0 of 8",
		},

		"another project's refusal holds the pool that names it": {
			gate: "pools: [{flavor: h100, " + theirs, limits: both, edit: notShared,
			want: "Unknown: ...compute.reservations.list in project owner",
		},
		"and no other": {
			flavor: h100, gate: "pools: [{flavor: other, " + theirs, limits: both, edit: notShared, want: "Open",
		},
	})
}
