package meter_test

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

// limited gives the policy teams one budget with these fields.
func (s *site) limited(fields string) {
	s.apply(map[string]string{"teams": "{name: hours, budget: {per: Day, " + byTeam + ", " + fields + "}}"})
}

// wantSpent compares all that the stored record has for the team red, by limit.
func (s *site) wantSpent(record string, want map[string]float64) {
	s.Helper()
	s.after(writeInterval)
	have := map[string]float64{}
	for _, tenant := range s.records[record].Status.Tenants {
		for limit, hours := range tenant.Resources {
			if tenant.Name == "red" {
				have[limit] = hours.Spent
			}
		}
	}
	if diff := cmp.Diff(want, have, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		s.Fatal(diff)
	}
}

func TestARecordOfFormatOneOpensWholeAndCarriesOverToWeights(t *testing.T) {
	encoded, err := os.ReadFile("testdata/63317d4/gatebudget.json")
	var record v1alpha1.GateBudget
	if err != nil || json.Unmarshal(encoded, &record) != nil {
		t.Fatal("the record cannot be read", err)
	}
	s := newSite(t)
	s.meter = nil
	s.deleteRecord("teams.hours")
	s.saveRecord(record.DeepCopy())
	s.limited("record: test.hours, limits: {nvidia.com/gpu: 80, nvidia.com/mig-1g.10gb: 70}")
	s.start()
	s.after(writeInterval)
	if diff := cmp.Diff(record.Status.Tenants, s.book()[0].Status.Tenants); diff != "" {
		t.Error(diff)
	}

	s.limited(`record: test.hours, limits: {gpu: 80}, weights: [{limit: gpu, resource: nvidia.com/gpu, flavor: h100, weight: 3},
  {limit: gpu, resource: nvidia.com/gpu}, {limit: gpu, resource: nvidia.com/mig-1g.10gb, weight: "0.25"}]`)
	s.wantSpent("test.hours", map[string]float64{"gpu": 26})
	s.start()
	s.wantAnswer("teams", providers.Closed, "has 54 of 80 left")
}

func TestWhatAnEditOfTheLimitsCarriesOver(t *testing.T) {
	const (
		plain   = "limits: {nvidia.com/gpu: 80}"
		credits = "limits: {credits: 800}, weights: [{limit: credits, resource: nvidia.com/gpu, weight: 4}]"
		dollars = "limits: {dollars: 800}, weights: [{limit: dollars, resource: nvidia.com/gpu, weight: 9}]"
		both    = "limits: {nvidia.com/gpu: 80, credits: 800}, weights: [{limit: credits, resource: nvidia.com/gpu, weight: 4}]"
	)
	for name, c := range map[string]struct {
		edits []string
		want  map[string]float64
	}{
		"hours count at their new weight":             {[]string{credits}, map[string]float64{"credits": 96}},
		"a renamed limit keeps its hours as they are": {[]string{credits, dollars}, map[string]float64{"dollars": 96}},
		"so does one that loses its weights":          {[]string{credits, plain}, map[string]float64{gpu: 96}},
		"a limit beside the old one starts at 0":      {[]string{both}, map[string]float64{gpu: 24}},
		"one on another resource takes nothing":       {[]string{"limits: {cpu: 9}"}, map[string]float64{gpu: 24}},
	} {
		t.Run(name, func(t *testing.T) {
			s := spentSite(t)
			for _, edit := range c.edits {
				s.limited(edit)
				s.after(writeInterval)
				s.start()
			}
			s.wantSpent("teams.hours", c.want)
		})
	}
}

func TestARunIsChargedOnceAtTheWeightOfItsGrant(t *testing.T) {
	weighted := func(weight string) string {
		return "limits: {gpu: 800}, weights: [{limit: gpu, resource: nvidia.com/gpu, flavor: other, weight: 5}, {limit: gpu, resource: nvidia.com/gpu, weight: " + weight + "}]"
	}
	s := newSite(t)
	before := s.run("before", 8)
	s.after(time.Hour)
	s.limited(weighted("1"))
	s.after(time.Hour)
	s.limited(weighted("3"))
	after := s.run("after", 2)
	s.after(time.Hour)
	s.start()
	s.limited(weighted("10"))
	s.reclaim(after, 1)
	s.after(time.Hour)
	s.finish(before, "Succeeded")
	s.finish(after, "Succeeded")
	s.wantSpent("teams.hours", map[string]float64{"gpu": 8*4 + 3*2 + 3*1})
}
