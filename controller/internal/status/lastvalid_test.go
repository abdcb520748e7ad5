package status

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/api/v1alpha1"
)

func TestWhichLastValidVersionIsStored(t *testing.T) {
	version := func(generation int64, message string, inForce bool) *v1alpha1.ValidVersion {
		spec := v1alpha1.GatePolicySpec{Gates: []v1alpha1.Gate{{Message: message}}}
		return &v1alpha1.ValidVersion{UID: "u", Generation: generation, InForce: inForce, Spec: spec}
	}
	vast := strings.Repeat("x", largestStoredSpec)
	for name, c := range map[string]struct{ stored, compiled, want *v1alpha1.ValidVersion }{
		"a later one replaces the stored one": {version(1, "old", true), version(2, "new", false), version(2, "new", false)},
		"the same one is not written anew":    {version(1, "decoded", false), version(1, "own", true), version(1, "decoded", true)},
		"one too large leaves no older one":   {version(1, "old", false), version(2, vast, false), nil},
		"another policy's is dropped":         {version(1, "old", false), nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, lastValidStatus(c.stored, c.compiled)); diff != "" {
				t.Errorf("%.500s", diff)
			}
		})
	}
}
