package alike

import "sluice.dev/sluice/providers"

// A Gate can tell which Workloads it judges alike, as it does the jobs of a sweep. It is then asked about only one of them.
type Gate interface {
	// Likeness spells out all that the gate's other methods take from a Workload.
	Likeness(workload *providers.Workload) string
}
