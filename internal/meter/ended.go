package meter

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

const (
	// endedOpenFor is how long an ended period stays in memory, for late charges and for writes that fail.
	endedOpenFor = 24 * time.Hour
	// longestStem leaves room in a GateUsage's name for a fingerprint and the period's end.
	longestStem = 200
)

// KeptSince is the time before which a period must have ended for its GateUsage to be deleted.
func KeptSince(now time.Time) time.Time { return now.AddDate(0, -13, 0) }

// An endedPeriod is still charged, as news of a run can come late.
type endedPeriod struct {
	period
	closedAt time.Time
	// stored is the period's last record, which has its limits and top-ups.
	stored []v1alpha1.TenantBudget
	// usage is nil until it is asked for, and after each charge.
	usage *v1alpha1.GateUsage
}

// endPeriods ends the present period, and all that have gone by since.
func (a *Account) endPeriods(now time.Time) {
	for !now.Before(a.end) {
		ended := &endedPeriod{period: a.period, closedAt: now}
		if a.stored != nil && a.stored.Status.PeriodEnd.Time.Equal(a.end) {
			ended.stored = a.stored.Status.Tenants
		}
		next := now
		if a.end.After(KeptSince(now)) {
			a.ended, next = append(a.ended, ended), a.end
		}
		a.period = period{spent: map[string]map[string]float64{}}
		a.start, a.end = a.calendar.Period(next)
	}
}

// Ended gives what should be stored of the periods that have ended lately. What it gives is never changed.
func (b *Book) Ended() (all []*v1alpha1.GateUsage) {
	for _, record := range slices.Sorted(maps.Keys(b.accounts)) {
		a := b.accounts[record]
		for _, ended := range a.ended {
			if len(ended.spent) == 0 {
				continue
			}
			if ended.usage == nil {
				ended.usage = a.usageOf(record, ended)
			}
			all = append(all, ended.usage)
		}
	}
	return all
}

func (a *Account) usageOf(record string, ended *endedPeriod) *v1alpha1.GateUsage {
	usage := &v1alpha1.GateUsage{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "GateUsage"},
		ObjectMeta: metav1.ObjectMeta{
			Name:   usageName(record, ended.start.In(a.calendar.Zone), ended.end.In(a.calendar.Zone)),
			Labels: map[string]string{v1alpha1.PeriodEndLabel: strconv.FormatInt(ended.end.Unix(), 10)},
		},
		Spec: v1alpha1.GateUsageSpec{
			Record: record, Policy: a.policy, Gate: a.gate, TimeZone: v1alpha1.TimeZone(a.calendar.Zone.String()),
			From: metav1.NewTime(ended.start), To: metav1.NewTime(ended.end),
		},
	}
	stored := map[string]map[string]v1alpha1.Hours{}
	for _, tenant := range ended.stored {
		stored[tenant.Name] = tenant.Resources
	}
	for _, tenant := range slices.Sorted(maps.Keys(ended.spent)) {
		entry := v1alpha1.TenantBudget{Name: tenant, Resources: map[string]v1alpha1.Hours{}}
		for limit, spent := range ended.spent[tenant] {
			hours, known := stored[tenant][limit]
			if !known {
				hours.Limit = limitOf(a.budget, tenant, limit)
			}
			hours.Spent, hours.Promised = spent, 0
			entry.Resources[limit] = hours
		}
		usage.Spec.Tenants = append(usage.Spec.Tenants, entry)
	}
	return usage
}

// usageName has the very second of the end, since an edit of the calendar can give two periods one start.
func usageName(record string, start, end time.Time) string {
	if len(record) > longestStem {
		record = strings.TrimRight(record[:longestStem], ".-") + "-" + text.Fingerprint(record)
	}
	return record + "." + start.Format(time.DateOnly) + "." + strconv.FormatInt(end.Unix(), 10)
}

// limitOf is nil if there is no gate, or it sets none.
func limitOf(budget *providers.Budget, tenant, limit string) *float64 {
	if budget == nil {
		return nil
	}
	hours, limited := budget.Limit(tenant, limit)
	if !limited {
		return nil
	}
	return &hours
}
