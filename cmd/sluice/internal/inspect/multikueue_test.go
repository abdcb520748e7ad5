package inspect

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/version"
)

func TestWhichManagersWaitForOtherChecks(t *testing.T) {
	for release, want := range map[string]bool{
		"v0.15.0": false, "v0.15.8": false, "v0.16.5": false, "v0.17.0": false,
		"v0.16.6": true, "v0.16.10": true, "v0.17.1": true, "v0.18.0": true, "v1.0.0": true,
	} {
		if have := waitsForChecks(version.MustParse(release)); have != want {
			t.Errorf("%s: %t", release, have)
		}
	}
}
