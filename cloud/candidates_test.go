package cloud

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/fleet"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
)

// only gives the flavor these node labels and no others.
func only(pairs ...string) edit {
	return func(set *providers.PodSet, _ *providers.Pod) {
		set.NodeLabels = map[string]string{}
		for i := 0; i < len(pairs); i += 2 {
			set.NodeLabels[pairs[i]] = pairs[i+1]
		}
	}
}

func requiring(key string, operator corev1.NodeSelectorOperator, values ...string) edit {
	return func(_ *providers.PodSet, pod *providers.Pod) {
		pod.NodeAffinity = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: requirements{{Key: key, Operator: operator, Values: values}}}}}
	}
}

// nodePool labels its Nodes team=a. It takes more fields of its template's spec, and of its own.
func (w *world) nodePool(name, template, more string) {
	w.nodePools = append(w.nodePools, fleet.NodePoolsOf([]fleet.NodePool{gatetest.Parse[fleet.NodePool](w,
		fmt.Sprintf("{metadata: {name: %s}, spec: {template: {metadata: {labels: {team: a}}, spec: {%s}}, %s}}", name, template, more))})...)
}

func (w *world) teamNode(machine string, gpus float64) *providers.Node {
	n := w.node()
	n.Labels["team"], n.Labels[corev1.LabelInstanceTypeStable], n.Allocatable[account.NvidiaGPU] = "a", machine, gpus*1000
	return n
}

func TestTheMachinesBehindAFlavor(t *testing.T) {
	const (
		capacity = account.KarpenterCapacityType
		zone     = corev1.LabelTopologyZone
		onDemand = "requirements: [{key: " + capacity + ", operator: In, values: [on-demand]}]"
		onlyBig  = "requirements: [{key: " + capacity + ", operator: In, values: [on-demand]}, {key: vendor/cpu, operator: Gt, values: ['100']}]"
	)
	team, family := only("team", "a"), only("vendor/family", "g")
	spot := func(w *world, limit float64) {
		w.Quotas["Spot"] = account.Quota{Name: "Spot", Unit: "vCPUs", Limit: limit}
	}
	for _, test := range []verdictCase{
		{"nothing tells", "", 0, func(w *world) work { return w.job(1, 8, team) }, "Unknown Uncovered flavor h100 is not covered: its labels name no instance type"},
		{"and the policy passes such jobs", "uncovered: Pass", 0, func(w *world) work { return w.job(1, 8, team) }, "Open Uncovered"},
		{"but not on a flavor that it lists", "uncovered: Pass, pools: [{flavor: h100}]", 0, func(w *world) work { return w.job(1, 8, team) }, "Unknown Uncovered"},

		{"a Node tells", "", 192, func(w *world) work { w.teamNode("big", 8); return w.job(2, 8, team) }, "Closed LargerThanQuota needs 1 more big"},
		{"even a cordoned one", "", 384, func(w *world) work {
			n := w.teamNode("big", 8)
			n.Usable, n.Taints = false, []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
			return w.job(1, 8, team)
		}, "Open HasRoom needs 1 more big"},
		{"it tells of Spot too", "", 768, func(w *world) work { w.Instances[w.node().Name] = true; return w.job(2, 8) }, "Closed LargerThanQuota needs 1 more big (192 vCPUs); 0 of 0 are free in Spot"},
		{"the policy wins", "pools: [{flavor: h100, instanceType: small}]", 768, func(w *world) work { w.teamNode("big", 8); return w.job(1, 8, team) }, "Open HasRoom needs 1 more small"},
		{"a job's own selector is no way out", "", 192, func(w *world) work {
			w.teamNode("big", 8)
			return w.job(1, 8, team, requiring("rack", corev1.NodeSelectorOpExists))
		}, "Closed QuotaFull"},
		{"Nodes that cannot run the pod prove nothing", "", 0, func(w *world) work { w.teamNode("g.1", 1); return w.job(1, 8, team) }, "Unknown Uncovered flavor h100 is not covered: none of the machines"},
		{"idle Nodes of two types run one job", "", 0, func(w *world) work { w.teamNode("big", 8); w.teamNode("small", 8); return w.job(2, 8, team) }, "Open NodesHaveRoom"},
		{"and only one", "", 0, func(w *world) work {
			w.teamNode("big", 8)
			w.teamNode("small", 8)
			w.grant(w.job(2, 8, team))
			return w.job(1, 8, team)
		}, "Closed"},

		{"a family gives the fewest machines", "", 768, func(w *world) work { return w.job(4, 1, family) }, "Open HasRoom needs 1 more g.4 (48 vCPUs)"},
		{"and of those the smallest", "", 768, func(w *world) work { return w.job(1, 1, family) }, "Open HasRoom needs 1 more g.1"},
		{"any that fits will do", "", 16, func(w *world) work { return w.job(4, 1, family) }, "Open HasRoom needs 4 more g.1"},
		{"a grant is charged to the one that fitted", "", 20, func(w *world) work { w.grant(w.job(4, 1, family)); return w.job(2, 1, family) },
			"Closed QuotaFull needs 2 more g.1 (8 vCPUs); 4 of 20 are free in P; the other machines"},
		{"a list of types", "pools: [{flavor: h100, instanceTypes: [big, small]}]", 768, func(w *world) work { return w.job(1, 8, team) }, "Open HasRoom needs 1 more small"},
		{"types in an affinity", "", 768, func(w *world) work {
			return w.job(1, 1, team, requiring(corev1.LabelInstanceTypeStable, corev1.NodeSelectorOpIn, "big", "g.4"))
		}, "Open HasRoom needs 1 more g.4"},
		{"an affinity narrows a list", "pools: [{flavor: h100, instanceTypes: [big, small]}]", 100, func(w *world) work {
			return w.job(1, 8, team, requiring(corev1.LabelInstanceTypeStable, corev1.NodeSelectorOpNotIn, "small"))
		}, "Closed LargerThanQuota needs 1 more big"},
		{"but is no way out of it", "pools: [{flavor: h100, instanceTypes: [big, small]}]", 0, func(w *world) work {
			return w.job(1, 8, team, requiring("vendor/family", corev1.NodeSelectorOpIn, "g"))
		}, "Closed LargerThanQuota"},
		{"an affinity for a zone without the type", "", 768, func(w *world) work { return w.job(1, 8, requiring(zone, corev1.NodeSelectorOpNotIn, "a")) }, "Closed NotOffered needs 1 more big; big is not offered in b"},
		{"or for any of several", "", 768, func(w *world) work { return w.job(1, 8, requiring(zone, corev1.NodeSelectorOpIn, "a", "b")) }, "Open HasRoom"},
		{"or for a zone without the reservation", "pools: [{flavor: h100, reservation: cr-1}]", 768, func(w *world) work {
			reserve(w, func(r *account.Reservation) { r.Zone = "b" })
			return w.job(1, 8, requiring(zone, corev1.NodeSelectorOpIn, "a"))
		}, "Closed NoReservation"},
		{"a NodePool in a zone without the type", "", 768, func(w *world) work {
			w.nodePool("gpu", "requirements: [{key: "+zone+", operator: In, values: [b]}]", "")
			return w.job(1, 8)
		}, "Closed NotOffered"},
		{"a flavor of another region", "", 0, func(w *world) work { return w.job(1, 8, label(corev1.LabelTopologyRegion, "elsewhere")) }, "Unknown Uncovered flavor h100 is not covered: it is in region elsewhere"},
		{"a job's own word for that counts for nothing", "", 0, func(w *world) work {
			return w.job(1, 8, func(_ *providers.PodSet, pod *providers.Pod) {
				pod.NodeSelector = map[string]string{corev1.LabelTopologyRegion: "elsewhere"}
			})
		}, "Closed LargerThanQuota"},
		{"Spot in an affinity", "", 768, func(w *world) work { return w.job(1, 8, requiring(capacity, corev1.NodeSelectorOpIn, "spot")) }, "Closed LargerThanQuota needs 1 more big (192 vCPUs); 0 of 0 are free in Spot"},
		{"or all but on-demand", "", 768, func(w *world) work { return w.job(1, 8, requiring(capacity, corev1.NodeSelectorOpNotIn, "on-demand")) }, "Closed LargerThanQuota"},
		{"a reservation tells its type", "pools: [{flavor: h100, reservation: cr-1}]", 0, func(w *world) work {
			reserve(w, func(*account.Reservation) {})
			return w.job(1, 8, team)
		}, "Open HasRoom needs 1 more big; 2 of 2"},

		{"a NodePool tells", "", 768, func(w *world) work { w.nodePool("gpu", onlyBig, ""); return w.job(1, 1, team) }, "Open HasRoom needs 1 more big"},
		{"not one whose taint repels the pod", "", 768, func(w *world) work {
			w.nodePool("gpu", "taints: [{key: other, effect: NoSchedule}]", "")
			return w.job(1, 1, team)
		}, "Unknown Uncovered"},
		{"nor one that lacks the label", "", 768, func(w *world) work { w.nodePool("gpu", "", ""); return w.job(1, 1, only("rack", "7")) }, "Unknown Uncovered"},
		{"Spot comes first", "", 768, func(w *world) work { w.nodePool("gpu", "", ""); spot(w, 96); return w.job(1, 8, team) }, "Open HasRoom needs 1 more small (96 vCPUs); 96 of 96 are free in Spot"},
		{"and then on-demand", "", 768, func(w *world) work {
			w.nodePool("gpu", "", "")
			spot(w, 96)
			w.grant(w.job(1, 8, team))
			return w.job(1, 8, team)
		}, "Open HasRoom needs 1 more small (96 vCPUs); 768 of 768 are free in P"},
		{"the heavier NodePool comes first", "", 768, func(w *world) work {
			w.nodePool("any", onDemand, "")
			w.nodePool("gpu", onlyBig, "weight: 10")
			return w.job(1, 8, team)
		}, "Open HasRoom needs 1 more big"},
		{"its limits are a quota", "", 768, func(w *world) work {
			w.nodePool("gpu", onlyBig, "limits: {nvidia.com/gpu: 24, memory: 8Ti}")
			w.teamNode("big", 8).Labels[account.KarpenterNodePool] = "gpu"
			w.grant(w.job(2, 8, team))
			return w.job(2, 8, team)
		}, "Closed QuotaFull needs 2 more big (16 nvidia.com/gpu); 8 of 24 are free in NodePool/gpu/nvidia.com/gpu"},
		{"the tightest quota is named", "", 768, func(w *world) work {
			w.nodePool("gpu", onlyBig, "limits: {nvidia.com/gpu: 16}")
			return w.job(1, 8, team)
		},
			"Open HasRoom needs 1 more big (8 nvidia.com/gpu); 16 of 16 are free in NodePool/gpu/nvidia.com/gpu"},
		{"a limit of 0 too", "", 768, func(w *world) work { w.nodePool("gpu", onlyBig, "limits: {cpu: 0}"); return w.job(1, 8) }, "Closed LargerThanQuota"},
		{"Karpenter's on-demand machines use no open reservation", "", 384, func(w *world) work {
			reserve(w, func(*account.Reservation) {})
			w.use(384)
			return w.job(2, 8, label(capacity, "on-demand"), label(corev1.LabelTopologyZone, "a"))
		}, "Closed QuotaFull needs 2 more big (384 vCPUs); 0 of 384"},
		{"a NodePool that allows reserved ones uses the one that is named", "pools: [{flavor: h100, reservation: cr-1}]", 0, func(w *world) work {
			reserve(w, func(*account.Reservation) {})
			w.nodePool("gpu", strings.Replace(onDemand, "on-demand", "on-demand, reserved", 1), "")
			return w.job(2, 8, team)
		}, "Open HasRoom needs 2 more big; 2 of 2 are free in reservation cr-1"},
	} {
		t.Run(test.name, test.run)
	}
}

func TestOnlyAFlavorThatIsNamedAsUncoveredIsSkipped(t *testing.T) {
	w := newWorld(t, 0, "uncovered: Pass")
	w.teamNode("g.1", 1)
	r := w.round()
	for team, skipped := range map[string]bool{"a": false, "b": true} {
		applies, _ := w.gate.Screen(w.job(1, 8, only("team", team)))
		if why := w.gate.Uncovered(r.reading, "h100", map[string]string{"team": team}); applies == skipped || (why != "") != skipped {
			t.Errorf("team %s: applies: %t, uncovered: %q", team, applies, why)
		}
	}
}

func TestAMisspeltInstanceTypeIsNamedBeforeAnyJobMeetsIt(t *testing.T) {
	for types, want := range map[string]string{
		"big, small": "",
		"big, smal":  `no type "smal", so only the flavor's other types count`,
		"bog":        `no type "bog", so its jobs are held`,
	} {
		w := newWorld(t, 0, "pools: [{flavor: h100, instanceTypes: ["+types+"]}]")
		if why := w.gate.Uncovered(w.round().reading, "h100", nil); why != want {
			t.Errorf("%s: have %q, want %q", types, why, want)
		}
	}
}
