package queues_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

func twoGroups(t *testing.T) (queues.Flavors, *queues.Queue) {
	flavors := gatetest.Parse[[]kueue.ResourceFlavor](t, `[
		{metadata: {name: h100}, spec: {nodeLabels: {gpu: h100, zone: a}}}, {metadata: {name: a100}, spec: {nodeLabels: {gpu: a100, zone: a}}},
		{metadata: {name: spot}, spec: {nodeLabels: {zone: a}, nodeTaints: [{key: spot, effect: NoSchedule}]}}, {metadata: {name: plain}}]`)
	clusterQueues := gatetest.Parse[[]kueue.ClusterQueue](t, `[{metadata: {name: q}, spec: {cohortName: child, resourceGroups: [
		{coveredResources: [gpu], flavors: [{name: h100, resources: [{name: gpu, nominalQuota: 4, borrowingLimit: 2}]},
			{name: a100, resources: [{name: gpu, nominalQuota: 4}]}, {name: spot, resources: [{name: gpu, nominalQuota: 4}]}]},
		{coveredResources: [cpu], flavors: [{name: plain, resources: [{name: cpu, nominalQuota: 100}]}]}]}}]`)
	cohorts := gatetest.Parse[[]kueue.Cohort](t, `[{metadata: {name: child}, spec: {parentName: root}}, {metadata: {name: root}, spec: {resourceGroups: [
		{coveredResources: [gpu], flavors: [{name: h100, resources: [{name: gpu, nominalQuota: 8}]}, {name: a100, resources: [{name: gpu, nominalQuota: 8}]}]}]}}]`)
	return queues.FlavorsOf(workload.NewCluster(nil, flavors, nil, nil)), queues.New(clusterQueues, nil, cohorts).ByName["q"]
}

func optionsOf(flavors queues.Flavors, queue *queues.Queue, wl *workload.Digest) []*workload.Assignment {
	options, _ := flavors.Options(queue, wl.Demands(nil))
	return options
}

func podSet(name, fields, podFields string) string {
	return fmt.Sprintf(`{name: %s, %s, template: {spec: {%s containers: [{name: c, resources: {limits: {gpu: 1, uncovered: 1}}}]}}}`, name, fields, podFields)
}

func TestOptionsAreWhatKueueCouldAssign(t *testing.T) {
	const requires = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [%s]}}},"
	var many []string
	for i := range 7 {
		many = append(many, podSet(fmt.Sprint("s", i), "count: 0", ""))
	}
	for name, c := range map[string]struct{ podSets, status, want string }{
		"each flavor that it tolerates":      {podSet("m", "count: 2", ""), "", "[{{h100 gpu} 2000}] [{{a100 gpu} 2000}]"},
		"a tolerated taint":                  {podSet("m", "count: 1", "tolerations: [{key: spot, operator: Exists}], nodeSelector: {gpu: none},"), "", "[{{spot gpu} 1000}]"},
		"a selector on a label of no flavor": {podSet("m", "count: 1", "nodeSelector: {gpu: a100, rack: r1},"), "", "[{{a100 gpu} 1000}]"},
		"node affinity":                      {podSet("m", "count: 1", fmt.Sprintf(requires, "{matchExpressions: [{key: gpu, operator: NotIn, values: [h100]}]}")), "", "[{{a100 gpu} 1000}]"},
		"more than a borrowing limit":        {podSet("m", "count: 7", ""), "", "[{{a100 gpu} 7000}]"},
		"more than the cohort has":           {podSet("m", "count: 13", ""), "", ""},
		"pods that have finished":            {podSet("m", "count: 13", ""), "reclaimablePods: [{name: m, count: 6}]", "[{{a100 gpu} 7000}]"},
		"a group, which has one flavor": {podSet("m", "count: 1, topologyRequest: {podSetGroupName: g}", "") + "," + podSet("w", "count: 1, topologyRequest: {podSetGroupName: g}", ""), "",
			"[{{h100 gpu} 2000}] [{{a100 gpu} 2000}]"},
		"two pod sets, which add up":           {podSet("m", "count: 4", "") + "," + podSet("w", "count: 4", "nodeSelector: {gpu: h100},"), "", "[{{a100 gpu} 4000} {{h100 gpu} 4000}]"},
		"too many":                             {strings.Join(many, ","), "", ""},
		"Kueue's sums, in two resource groups": {podSet("m", "count: 7", ""), "resourceRequests: [{name: m, resources: {gpu: 7, cpu: 3500m}}]", "[{{plain cpu} 3500} {{a100 gpu} 7000}]"},
		"sums from before an edit": {podSet("m", "count: 7", ""),
			"resourceRequests: [{name: m, resources: {gpu: 70}}], conditions: [{type: QuotaReserved, status: 'False', observedGeneration: 5}]", "[{{a100 gpu} 7000}]"},
	} {
		t.Run(name, func(t *testing.T) {
			flavors, queue := twoGroups(t)
			wl := gatetest.Parse[kueue.Workload](t, "{spec: {podSets: ["+c.podSets+"]}, status: {"+c.status+"}}")
			var have []string
			for _, option := range optionsOf(flavors, queue, workload.DigestOf(&wl)) {
				have = append(have, fmt.Sprint(option.Uses()))
			}
			if strings.Join(have, " ") != c.want {
				t.Errorf("have %v, want %s", have, c.want)
			}
		})
	}
}

func TestSteeringLeavesAWorkloadsOwnAffinityAsItWas(t *testing.T) {
	for _, own := range []string{
		"null",
		"{podAntiAffinity: {}}",
		"{nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}",
		`{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
			{matchExpressions: [{key: gpu, operator: NotIn, values: [t4]}]}, {matchExpressions: [{key: zone, operator: Exists}]}]}}}`,
	} {
		flavors, queue := twoGroups(t)
		wl := gatetest.Parse[kueue.Workload](t, "{spec: {podSets: ["+podSet("m", "count: 1", "affinity: "+own+",")+"]}}")
		options := optionsOf(flavors, queue, workload.DigestOf(&wl))
		avoids := flavors.Exclusions(options[:1], options[1:])
		wl.Spec.PodSets[0].Template.Spec.Affinity = workload.DigestOf(&wl).Affinities(avoids)[0]
		steered := workload.DigestOf(&wl)
		if diff := cmp.Diff([]any{[]workload.Exclusion{{Key: "gpu", Value: "h100"}}, gatetest.Parse[*corev1.Affinity](t, own), options},
			[]any{steered.Avoids, steered.Affinities(nil)[0], optionsOf(flavors, queue, steered)}); diff != "" {
			t.Errorf("%s: %s", own, diff)
		}
	}
}

func TestAFlavorWhoseLabelsAnotherHasCannotBeAvoided(t *testing.T) {
	if flavors, queue := twoGroups(t); fmt.Sprint(flavors.Unavoidable(queue)) != "[spot]" {
		t.Errorf("have %v", flavors.Unavoidable(queue))
	}
}
