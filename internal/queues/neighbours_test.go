package queues_test

import (
	"fmt"
	"strings"
	"testing"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

func TestTopologyNarrowsAPodSetsFlavors(t *testing.T) {
	const asks, asksNone = "count: 1, topologyRequest: {required: rack}", "count: 1, topologyRequest: {podIndexLabel: index}"
	for name, c := range map[string]struct{ withTopology, fields, status, want string }{
		"it asks":                       {"a100", asks, "", "[{{a100 gpu} 1000}]"},
		"it asks for none":              {"a100", asksNone, "", "[{{h100 gpu} 1000}]"},
		"every flavor has a topology":   {"h100 a100 spot plain", asksNone, "", "[{{h100 gpu} 1000}] [{{a100 gpu} 1000}]"},
		"the feature may be turned off": {"a100", "count: 1", "", "[{{h100 gpu} 1000}] [{{a100 gpu} 1000}]"},
		"what only Kueue's sums have": {
			"a100", asks, "resourceRequests: [{name: m, resources: {gpu: 1, cpu: 1}}]", "[{{plain cpu} 1000} {{a100 gpu} 1000}]",
		},
	} {
		flavors, queue := twoGroups(t)
		for flavor := range strings.FieldsSeq(c.withTopology) {
			flavors.HasTopology[flavor] = true
		}
		wl := gatetest.Parse[kueue.Workload](t, "{spec: {podSets: ["+podSet("m", c.fields, "")+"]}, status: {"+c.status+"}}")
		var have []string
		for _, option := range optionsOf(flavors, queue, workload.DigestOf(&wl)) {
			have = append(have, fmt.Sprint(option.Uses()))
		}
		if strings.Join(have, " ") != c.want {
			t.Errorf("%s: have %v, want %s", name, have, c.want)
		}
	}
}

func TestSteeringPrefersALabelThatTheOtherFlavorHasWithAnotherValue(t *testing.T) {
	flavors, queue := twoGroups(t)
	flavors.Labels["h100"]["arch"] = "amd64"
	wl := gatetest.Parse[kueue.Workload](t, "{spec: {podSets: ["+podSet("m", "count: 1", "")+"]}}")
	options := optionsOf(flavors, queue, workload.DigestOf(&wl))
	if have := fmt.Sprint(flavors.Exclusions(options[:1], options[1:])); have != "[{0 gpu h100}]" {
		t.Errorf("have %s", have)
	}
}

func TestOnlyWhatANeighbourBorrowsCanBeReclaimed(t *testing.T) {
	const queue = `{metadata: {name: %s}, spec: {cohortName: c, preemption: {reclaimWithinCohort: Any}, resourceGroups: [
		{coveredResources: [gpu, cpu], flavors: [{name: f, resources: [{name: gpu, nominalQuota: %d}, {name: cpu, nominalQuota: 1}]}]}]}}`
	all := queues.New(gatetest.Parse[[]kueue.ClusterQueue](t, fmt.Sprintf("["+queue+","+queue+"]", "ours", 0, "theirs", 1)), nil, nil)
	use := func(resource string, amount float64) workload.Use {
		return workload.Use{Of: workload.FlavorResource{Flavor: "f", Resource: resource}, Thousandths: 1000 * amount}
	}
	holders := queues.NewHolders()
	holders.Add(queues.Holder{Queue: all.ByName["theirs"], Uses: []workload.Use{use("gpu", 1), use("cpu", 2)}})
	for resource, want := range map[string]bool{"cpu": true, "gpu": false} {
		if have := holders.FitsByPreempting(all.ByName["ours"], workload.Turn{}, []workload.Use{use(resource, 1)}); have != want {
			t.Errorf("%s: have %t", resource, have)
		}
	}
}
