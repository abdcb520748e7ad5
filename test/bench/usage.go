package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/providers"
)

// usage has the meter charge 2,000 tenants for 13 months, stores each period that ends, and times the report.
func (r *rig) usage() {
	for _, per := range []v1alpha1.Period{v1alpha1.Month, v1alpha1.Week} {
		policy := strings.ToLower(string(per))
		charged := r.chargeAYear(&providers.Budget{
			Record: policy + ".hours", Policy: policy, Gate: "hours", Per: per, Zone: time.UTC,
			Limit: func(string, string) (float64, bool) { return 2000, true },
		})
		var report struct{ Rows []struct{ Spent float64 } }
		for _, format := range []string{"text", "csv", "json"} {
			command := exec.CommandContext(r.ctx, r.bed.SluiceBinary(), "usage", policy, "-o", format, "--kubeconfig", r.bed.Kubeconfig)
			began := time.Now()
			output, err := command.Output()
			must(err)
			fmt.Printf("per %s, as %s: %.2fs\n", per, format, time.Since(began).Seconds())
			if format == "json" {
				must(json.Unmarshal(output, &report))
			}
		}
		reported := 0.0
		for _, row := range report.Rows {
			reported += row.Spent
		}
		fmt.Printf("per %s: %d rows with %.3f hours, and the meter was given %.3f\n", per, len(report.Rows), reported, charged)
		if math.Abs(reported-charged) > charged*1e-9 {
			must(errors.New("the sums differ"))
		}
		must(r.bed.Client.DeleteAllOf(r.ctx, &v1alpha1.GateUsage{}))
	}
}

// chargeAYear gives the hours that it has charged. It begins a little short of 13 months ago, so that none is deleted.
func (r *rig) chargeAYear(budget *providers.Budget) (hours float64) {
	const day = 24 * time.Hour
	book, stored := meter.NewBook(), map[string]bool{}
	today := time.Now().UTC().Truncate(day)
	store := func(at time.Time) {
		book.Open(budget, at)
		for _, usage := range book.Ended() {
			if !stored[usage.Name] {
				must(r.bed.Client.Create(r.ctx, usage.DeepCopy()))
			}
			stored[usage.Name] = true
		}
	}
	for from := meter.KeptSince(today).Add(day); from.Before(today); from = from.Add(day) {
		store(from)
		for tenant := range providers.MostBudgetTenants {
			claim := providers.Claim{Pool: budget.Pool("nvidia.com/gpu"), Part: fmt.Sprint("team-", tenant), Amount: float64(1+tenant%8) / 7}
			book.Charge(claim, from, from.Add(time.Hour))
			hours += claim.Amount
		}
	}
	store(today.AddDate(0, 1, 0))
	return hours
}
