package queues_test

import (
	"fmt"
	"testing"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

func TestWhatAQueueCanStillGetInItsCohort(t *testing.T) {
	const queue = `{metadata: {name: %s}, spec: {cohortName: c, resourceGroups: [{coveredResources: [gpu], flavors: [{name: h100, resources: [{name: gpu, %s}]}]}]}}`
	for name, c := range map[string]struct {
		ours, theirs       string
		weHave, theyHave   float64
		wantFree, wantMost float64
	}{
		"all that the other leaves":         {"nominalQuota: 4", "nominalQuota: 8", 1, 3, 8, 12},
		"up to its borrowing limit":         {"nominalQuota: 4, borrowingLimit: 2", "nominalQuota: 8", 1, 3, 5, 6},
		"nothing that the other keeps":      {"nominalQuota: 4", "nominalQuota: 8, lendingLimit: 0", 1, 3, 3, 4},
		"what the other lends":              {"nominalQuota: 4", "nominalQuota: 8, lendingLimit: 2", 1, 6, 5, 6},
		"less once the other uses that too": {"nominalQuota: 4", "nominalQuota: 8, lendingLimit: 2", 1, 7, 4, 6},
		"what it keeps, whoever borrows":    {"nominalQuota: 4, lendingLimit: 1", "nominalQuota: 8", 1, 9, 2, 12},
	} {
		t.Run(name, func(t *testing.T) {
			objects := gatetest.Parse[[]kueue.ClusterQueue](t, fmt.Sprintf("["+queue+","+queue+"]", "ours", c.ours, "theirs", c.theirs))
			byName, gpus := queues.New(objects, nil, nil).ByName, workload.FlavorResource{Flavor: "h100", Resource: "gpu"}
			ours, theirs := byName["ours"].Quotas[gpus], byName["theirs"].Quotas[gpus]
			drawn, free := ours.Drawn(0, c.weHave*1000)+theirs.Drawn(0, c.theyHave*1000), 0.0
			for ours.Allows(c.weHave*1000, drawn, (free+1)*1000) {
				free++
			}
			if free != c.wantFree || ours.Most != c.wantMost*1000 {
				t.Errorf("%v are free, of at most %v thousandths", free, ours.Most)
			}
		})
	}
}
