package cloud

import (
	"encoding/json"
	"sync"
	"unique"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

// noteOn gives the gate's pools for a Workload's flavors, as JSON by flavor. It is recorded with the grant.
func (g *gate) noteOn(workload *providers.Workload) string {
	pools := map[string]v1alpha1.CloudPool{}
	for _, set := range workload.PodSets {
		for _, flavor := range set.Flavors {
			if listed, ok := g.pools[flavor]; ok {
				pools[flavor] = listed
			}
		}
	}
	// Nothing in a pool can fail to encode.
	note, _ := json.Marshal(pools)
	return unique.Make(string(note)).Value()
}

// recordedJob is that of a Workload whose own gate has been edited or deleted since the grant.
func (g *gate) recordedJob(recorded providers.RecordedDetail) *job {
	byNote := providers.Memo(recorded.Workload, &g.shapes, func() *sync.Map { return &sync.Map{} })
	granting, known := byNote.Load(recorded.Note)
	if !known {
		fresh := &gate{source: g.source, shapes: g.shapes}
		// Without its pools, a gate still counts the flavors whose machines it can find.
		_ = json.Unmarshal([]byte(recorded.Note), &fresh.pools)
		granting, _ = byNote.LoadOrStore(recorded.Note, fresh)
	}
	return granting.(*gate).jobOf(recorded.Workload)
}
