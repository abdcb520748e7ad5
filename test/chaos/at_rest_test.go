package chaos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"sluice.dev/sluice/test/internal/testbed"
)

// A footprint is what edits might leave behind in the leader.
type footprint struct {
	goroutines, connections int
	series                  []string
}

func ownSeries(all map[string]float64) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(series string) bool { return !strings.HasPrefix(series, "sluice_") })
}

func TestAThousandEditsLeaveNothingBehind(t *testing.T) {
	const name, edits = "edited", 1000
	ctx, b := t.Context(), newBackend(t, anyToken)
	// Edit 0 of each is the object as it begins and ends. Every policy has a gate and a query of its own.
	editors := []func(edit int) string{
		func(edit int) string { return secretManifest(name, fmt.Sprint("token-", edit)) },
		func(edit int) string { return providerManifest(name, b.URL, time.Duration(10+edit)*time.Second) },
		func(edit int) string {
			return policyManifest(name, fmt.Sprintf(`gates: [{name: gate-%[1]d, provider: %[2]s, ttl: 1s, promql: {query: "vector(%[1]d)", threshold: {below: 1}}}]`, edit, name))
		},
	}
	for _, manifest := range editors {
		must(t, apply(ctx, manifest(0)))
	}
	must(t, apply(ctx, testbed.CheckManifest(name)))
	leader, _, err := awaitLeader(ctx)
	must(t, err)
	measure := func() (footprint, error) {
		series, err := leader.scrape()
		open := series[`sluice_gate_state{gate="gate-0",policy="edited",state="Open"}`] == 1
		return footprint{int(series["go_goroutines"]), int(b.open.Load()), ownSeries(series)}, errors.Join(err, unless(open, "the gate is not open"),
			unless(series["go_goroutines"] > 0, "go_goroutines is not exported"))
	}
	var before, after footprint
	must(t, testbed.Await(ctx, patience, func(context.Context) (err error) { before, err = measure(); return err }))

	var group errgroup.Group
	for _, manifest := range editors {
		group.Go(func() (err error) {
			for edit := edits / len(editors); edit >= 0 && err == nil; edit-- {
				err = apply(ctx, manifest(edit))
			}
			return err
		})
	}
	must(t, group.Wait())
	// The provider in use may keep a spare connection from reads that overlapped. Once it too is replaced, any spare is a leak.
	must(t, testbed.Await(ctx, patience, func(context.Context) error { _, err := measure(); return err }))
	opened := b.opened.Load()
	must(t, apply(ctx, providerManifest(name, b.URL, 9*time.Second)))
	must(t, testbed.Await(ctx, patience, func(context.Context) error {
		return unless(b.opened.Load() > opened, "the last provider has not connected")
	}))

	// This is well short of the 90s after which a forgotten connection would close by itself.
	must(t, testbed.Await(ctx, 30*time.Second, func(context.Context) (err error) {
		after, err = measure()
		return errors.Join(err,
			unless(after.goroutines <= before.goroutines, "%d goroutines have become %d", before.goroutines, after.goroutines),
			unless(after.connections <= before.connections, "%d connections have become %d", before.connections, after.connections),
			unless(slices.Equal(before.series, after.series), "the series have changed: %s", cmp.Diff(before.series, after.series)))
	}))
	t.Logf("goroutines %d to %d, connections %d to %d of %d made, series %d to %d",
		before.goroutines, after.goroutines, before.connections, after.connections, b.opened.Load(), len(before.series), len(after.series))
	if b.opened.Load() < 10 {
		t.Errorf("the edits led to only %d connections, so they tested nothing", b.opened.Load())
	}
}

func TestAStandbyExportsOnlyItsBuildAndThatItDoesNotLead(t *testing.T) {
	must(t, apply(t.Context(), policyManifest("idle", "gates: [{name: tenant, tenantQuota: {limits: {cpu: 1}}}]")+"---"+testbed.CheckManifest("idle")))
	leader, standby, err := awaitLeader(t.Context())
	must(t, err)
	must(t, testbed.Await(t.Context(), patience, func(context.Context) error {
		series, err := leader.scrape()
		return errors.Join(err, unless(series[`sluice_check_active{check="idle",policy="idle"}`] == 1, "the leader does not show the check"))
	}))
	series, err := standby.scrape()
	must(t, err)
	if own := ownSeries(series); len(own) != 2 || !strings.HasPrefix(own[0], "sluice_build_info{") || own[1] != "sluice_leader" || series[own[1]] != 0 {
		t.Errorf("the standby exports %v, and sluice_leader is %v", own, series["sluice_leader"])
	}
}
