package budget_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/budget"
	"sluice.dev/sluice/providers/contract"
)

const weekly = `{name: hours, budget: {limits: {nvidia.com/gpu: 100}, overrides: [{tenant: research, limits: {nvidia.com/gpu: 200}}],
  per: Week, timeZone: Europe/Berlin, assume: 10h}}`

// tuesday is 09:00 in Berlin, and sunday is four hours before the week ends there.
var tuesday, sunday = time.Date(2027, 1, 5, 8, 0, 0, 0, time.UTC), time.Date(2027, 1, 10, 19, 0, 0, 0, time.UTC)

func job(tenant string, gpus int32, hours time.Duration) *providers.Workload {
	w := gatetest.Workload(tenant, gpus)
	w.MaxRun = hours * time.Hour
	return w
}

func open(gate providers.Gate, book *meter.Book, now time.Time) providers.Reading {
	metered := gate.(providers.Metered)
	return metered.With(book.Open(metered.Budget(), now), now)
}

func TestContract(t *testing.T) {
	contract.Test(t, contract.Subject{
		New:    func() providers.Gate { return gatetest.Build(t, budget.Type(), nil, weekly) },
		Passes: func() *providers.Workload { return job("a", 1, 0) },
		Held:   func() *providers.Workload { return job("a", 11, 0) },
	})
}

func TestWhatFits(t *testing.T) {
	for name, c := range map[string]struct {
		now time.Time
		// spent is by tenant a, in the hour before. granted has not started.
		spent        int32
		granted, job *providers.Workload
		reason, says string
	}{
		"exactly what is left":      {tuesday, 60, nil, job("a", 4, 0), "WithinBudget", "needs 40 hours"},
		"one hour too many":         {tuesday, 61, nil, job("a", 4, 0), "OverBudget", `needs 40 hours of nvidia.com/gpu for a run of 10h, and tenant "a" has 39 of 100 left; it renews Mon 00:00 Europe/Berlin`},
		"a shorter run":             {tuesday, 61, nil, job("a", 4, 9), "WithinBudget", "needs 36 hours"},
		"another tenant":            {tuesday, 100, nil, job("b", 10, 0), "WithinBudget", ""},
		"the last hours go to one":  {tuesday, 60, job("a", 3, 0), job("a", 3, 0), "OverBudget", "has 10 of 100 left"},
		"larger than the budget":    {tuesday, 0, nil, job("a", 16, 168), "LargerThanBudget", "needs 2688 hours of nvidia.com/gpu, more than the whole budget of 100 a week"},
		"an override":               {tuesday, 0, nil, job("research", 20, 0), "WithinBudget", ""},
		"only this period's part":   {sunday, 80, nil, job("a", 5, 0), "WithinBudget", ""},
		"and that part must fit":    {sunday, 81, nil, job("a", 5, 0), "OverBudget", "20 of them in this period"},
		"and so must the next part": {sunday, 0, job("a", 1, 84), job("a", 5, 0), "OverBudget", `30 of them in the period from Mon 00:00, and tenant "a" has 20 of 100 left`},
	} {
		t.Run(name, func(t *testing.T) {
			gate, book, granted := gatetest.Build(t, budget.Type(), nil, weekly), meter.NewBook(), ledger.New()
			open(gate, book, c.now.Add(-time.Hour))
			for _, claim := range gate.(providers.Claimer).Claims(nil, job("a", c.spent, 0)) {
				book.Charge(claim, c.now.Add(-time.Hour), c.now)
			}
			if c.granted != nil {
				granted.Book(gate.(providers.Claimer).Claims(nil, c.granted)[0], time.Time{})
			}
			verdict := gate.Judge(open(gate, book, c.now), c.job, granted.Against(c.now))
			if verdict.Reason != c.reason || (verdict.State == providers.Open) != (c.reason == "WithinBudget") || verdict.Hopeless != (c.reason == "LargerThanBudget") ||
				!strings.Contains(verdict.Message.String(), c.says) {
				t.Errorf("%s, %s: %s", verdict.State, verdict.Reason, verdict.Message)
			}
		})
	}
}

func TestWhetherAJobCanEverFitDoesNotGoByThePresentPeriodsLength(t *testing.T) {
	for name, c := range map[string]struct {
		budget, now, reason string
	}{
		"any 90 days hold a long month": {"limits: {nvidia.com/gpu: 700}, per: Month, assume: 90d", "2027-02-10T12:00:00Z", "LargerThanBudget"},
		"a day of 25 hours":             {"limits: {nvidia.com/gpu: 24}, per: Day, timeZone: Europe/Berlin, assume: 3d", "2027-10-30T22:00:00Z", "OverBudget"},
	} {
		now, err := time.Parse(time.RFC3339, c.now)
		gate := gatetest.Build(t, budget.Type(), nil, "{name: hours, budget: {"+c.budget+"}}")
		verdict := gate.Judge(open(gate, meter.NewBook(), now), job("a", 1, 0), ledger.New().Against(now))
		if err != nil || verdict.Reason != c.reason || !strings.Contains(verdict.Message.String(), "is assumed: give it the label") {
			t.Errorf("%s: %s: %s", name, verdict.Reason, verdict.Message)
		}
	}
}

// This is what users have stored. A later release must read it the same.
const formatOne = `{metadata: {name: test.hours}, spec: {format: 1, policy: test, gate: hours, per: Week, timeZone: Europe/Berlin},
  status: {periodEnd: "2027-01-10T23:00:00Z", countedUntil: "2027-01-05T07:00:00.000000Z", tenants: [{name: a, resources: {nvidia.com/gpu: {spent: 95.5, promised: 3, limit: 100}}}]}}`

func TestAStoredRecordIsReadUnlessItIsOfALaterFormat(t *testing.T) {
	for _, c := range []struct {
		record string
		now    time.Time
		state  providers.State
		says   string
	}{
		{formatOne, tuesday, providers.Closed, "has 4.5 of 100 left"},
		{strings.Replace(formatOne, ".000000Z", "Z", 1), tuesday, providers.Closed, "has 4.5 of 100 left"},
		{strings.Replace(formatOne, "07:00:00.000000Z", "08:00:00.5+01:00", 1), tuesday, providers.Closed, "has 4.5 of 100 left"},
		{formatOne, sunday.Add(4 * time.Hour), providers.Open, ""},
		{strings.Replace(formatOne, "format: 1", "format: 2", 1), tuesday, providers.Unknown, "from a later version"},
	} {
		gate, book := gatetest.Build(t, budget.Type(), nil, weekly), meter.Load([]v1alpha1.GateBudget{gatetest.Parse[v1alpha1.GateBudget](t, c.record)})
		verdict := gate.Judge(open(gate, book, c.now), job("a", 1, 0), ledger.New().Against(c.now))
		if verdict.State != c.state || !strings.Contains(verdict.Message.String(), c.says) {
			t.Errorf("want %s, have %s: %s", c.state, verdict.State, verdict.Message)
		}
		if replaced := len(book.Records(ledger.New().Against(c.now), c.now)) > 0; replaced == (c.state == providers.Unknown) {
			t.Errorf("%s, and the record is replaced: %t", c.state, replaced)
		}
	}
}

func TestTheLargestRecordFitsInEtcd(t *testing.T) {
	resources := []string{"nvidia.com/gpu", "nvidia.com/mig-3g.40gb", "ephemeral-storage", "memory"}
	gate := gatetest.Build(t, budget.Type(), nil, `{name: hours, budget: {per: Day, assume: 1h, limits: {`+strings.Join(resources, ": 9000Ti, ")+`: 9000Ti}}}`)
	book, granted, now := meter.NewBook(), ledger.New(), tuesday.Add(time.Second)
	open(gate, book, tuesday)
	for i := range providers.MostBudgetTenants {
		for _, resource := range resources {
			claim := providers.Claim{Pool: "budget/test/hours/" + resource, Part: fmt.Sprintf("%0*d", providers.LongestBudgetTenant, i), Amount: 1.0 / 7, Lasts: time.Minute}
			book.Charge(claim, tuesday, now)
			granted.Book(claim, tuesday)
		}
	}
	if verdict := gate.Judge(open(gate, book, now), job("one-more", 1, 0), granted.Against(now)); verdict.Reason != "TooManyTenants" {
		t.Errorf("%+v", verdict)
	}
	record := book.Records(granted.Against(now), now)[0]
	if stored, err := json.Marshal(record); err != nil || len(record.Status.Tenants) != providers.MostBudgetTenants || len(stored) > 1400<<10 {
		t.Errorf("%d tenants in %d bytes: %v", len(record.Status.Tenants), len(stored), err)
	}
}
