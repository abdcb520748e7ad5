package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPolicyIsTakenAtEachLimitAndRefusedJustPastIt(t *testing.T) {
	s := parallel(t)
	gates := func(count int) string {
		var list strings.Builder
		for i := range count {
			fmt.Fprintf(&list, "{name: g%d, tenantQuota: {limits: {cpu: 1}}}, ", i)
		}
		return policyManifest("NAME", "gates: ["+list.String()+"]")
	}
	padded := func(manifest, text string) func(int) string {
		return func(length int) string {
			return strings.Replace(manifest, "TEXT", `"`+text+strings.Repeat(" ", length-len(text))+`"`, 1)
		}
	}
	for _, limit := range []struct {
		field, words string
		most         int
		manifest     func(size int) string
	}{
		{"spec.gates", "at most 32", 32, gates},
		{"promql.query", "Too long", 16 << 10, padded(gateManifest("provider: NAME, promql: {query: TEXT, threshold: {below: 1}}"), "up")},
		{"headroom.demand", "Too long", 16 << 10, padded(promQLManifest("headroom: {demand: TEXT, settle: 1m}"), "1")},
		{"match.a", "Too long", 16 << 10, padded(promQLManifest("match: {a: TEXT}, threshold: {below: 1}"), "workload.name")},
		{"tenantQuota.tenant", "Too long", 16 << 10, padded(gateManifest("tenantQuota: {tenant: TEXT, limits: {cpu: 1}}"), "workload.name")},
	} {
		for size, allowed := range map[int]bool{limit.most: true, limit.most + 1: false} {
			manifest := s.named(limit.manifest(size))
			if output, err := bed.Kubectl(t.Context(), manifest, "create", "--dry-run=server", "-f", "-"); (err == nil) != allowed || !allowed && !containsAll(output, limit.field, limit.words) {
				t.Errorf("with %s at %d, kubectl says %.500s", limit.field, size, output)
			}
			output, status := s.check(providerManifest(`{prometheus: {url: "`+s.backend.URL+`"}}`)+manifest, "--offline")
			if allowed && status != 0 || !allowed && (status != 3 || !containsAll(output, limit.field, limit.words)) {
				t.Errorf("with %s at %d, check exits %d with %.500s", limit.field, size, status, output)
			}
		}
	}
}
