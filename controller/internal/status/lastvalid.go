package status

import (
	"encoding/json"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
)

// largestStoredSpec keeps a policy within etcd's 1.5 MiB, with its spec, kubectl's copy of that, and this one.
const largestStoredSpec = 256 << 10

// lastValidStatus keeps the stored spec while it is of the same generation. What was decoded and encoded may differ from it.
func lastValidStatus(stored, wanted *v1alpha1.ValidVersion) *v1alpha1.ValidVersion {
	if wanted == nil {
		return nil
	}
	version := *wanted
	if stored != nil && stored.UID == wanted.UID && stored.Generation == wanted.Generation {
		version.Spec = stored.Spec
		return &version
	}
	encoded, err := json.Marshal(wanted.Spec)
	if err != nil || len(encoded) > largestStoredSpec {
		return nil
	}
	return &version
}

func fallBackWords(p *policy.Policy) string {
	return fmt.Sprintf("Generation %d is in force, as the spec is invalid: %s", p.LastValid.Generation, policy.InOneLine(p.Refused))
}
