// Package usage reports what budgets have been charged, by tenant and period.
package usage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/wallclock"
)

const (
	// pageSize is small, as one period can take a megabyte.
	pageSize = 50
	// widestOffset is how far a zone's midnight can be from UTC's.
	widestOffset = 24 * time.Hour
)

// Options are the command's arguments. A date is its midnight in UTC, and stands for that in each budget's own zone.
type Options struct {
	Policy       string
	Since, Until time.Time
}

// A Report is, as JSON, the command's output.
type Report struct {
	Rows []Row `json:"rows"`
}

// A Row is one tenant's use of one limit in one period, in resource-hours.
type Row struct {
	Policy string    `json:"policy"`
	Gate   string    `json:"gate"`
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	// Ended is false of the present period, whose hours still grow.
	Ended    bool     `json:"ended"`
	Tenant   string   `json:"tenant"`
	Resource string   `json:"resource"`
	Spent    float64  `json:"spent"`
	Limit    *float64 `json:"limit,omitempty"`
	// ToppedUp is a part of Limit.
	ToppedUp float64 `json:"toppedUp,omitempty"`
}

// Read lists each period that overlaps the dates, whole.
func Read(ctx context.Context, reader client.Reader, options Options) (*Report, error) {
	// The present is read first, so that a period which ends meanwhile is not missed.
	present, err := presentPeriods(ctx, reader)
	if err != nil {
		return nil, err
	}
	periods, err := endedPeriods(ctx, reader, options.Since)
	if err != nil {
		return nil, err
	}
	for _, period := range present {
		same := func(ended v1alpha1.GateUsageSpec) bool {
			return ended.Record == period.Record && ended.To.Equal(&period.To)
		}
		if !slices.ContainsFunc(periods, same) {
			periods = append(periods, period)
		}
	}
	periods, err = ofPolicy(ctx, reader, options.Policy, periods)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(periods, func(a, b v1alpha1.GateUsageSpec) int {
		return cmp.Or(cmp.Compare(a.Record, b.Record), a.To.Compare(b.To.Time))
	})
	report := &Report{Rows: []Row{}}
	for i := range periods {
		err = errors.Join(err, report.add(&periods[i], options))
	}
	return report, err
}

func presentPeriods(ctx context.Context, reader client.Reader) (periods []v1alpha1.GateUsageSpec, err error) {
	var list v1alpha1.GateBudgetList
	err = reader.List(ctx, &list)
	if err != nil {
		return nil, explained(err)
	}
	for _, record := range list.Items {
		zone, err := wallclock.Zone(record.Spec.TimeZone)
		if err != nil {
			return nil, fmt.Errorf("GateBudget %s: %w", record.Name, err)
		}
		from, to := wallclock.Calendar{Per: record.Spec.Per, Zone: zone}.Period(record.Status.CountedUntil.Time)
		periods = append(periods, v1alpha1.GateUsageSpec{
			Record: record.Name, Policy: record.Spec.Policy, Gate: record.Spec.Gate, TimeZone: record.Spec.TimeZone,
			From: metav1.NewTime(from), To: metav1.NewTime(to), Tenants: record.Status.Tenants,
		})
	}
	return periods, nil
}

func endedPeriods(ctx context.Context, reader client.Reader, since time.Time) (periods []v1alpha1.GateUsageSpec, err error) {
	recent, err := labels.Parse(fmt.Sprintf("%s>%d", v1alpha1.PeriodEndLabel, max(0, since.Add(-widestOffset).Unix())))
	if err != nil {
		return nil, err
	}
	for next := ""; ; {
		var page v1alpha1.GateUsageList
		err := reader.List(ctx, &page, client.MatchingLabelsSelector{Selector: recent}, client.Limit(pageSize), client.Continue(next))
		if err != nil {
			return nil, explained(err)
		}
		for i := range page.Items {
			periods = append(periods, page.Items[i].Spec)
		}
		next = page.Continue
		if next == "" {
			return periods, nil
		}
	}
}

func explained(err error) error {
	if apierrors.IsNotFound(err) {
		return errors.New("the cluster lacks the CRDs of this version of Sluice; `helm upgrade` applies them")
	}
	return err
}

// ofPolicy also keeps the periods that its records had under another policy's name.
func ofPolicy(ctx context.Context, reader client.Reader, name string, periods []v1alpha1.GateUsageSpec) ([]v1alpha1.GateUsageSpec, error) {
	if name == "" {
		return periods, nil
	}
	var policy v1alpha1.GatePolicy
	err := reader.Get(ctx, client.ObjectKey{Name: name}, &policy)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	records := map[string]bool{}
	for _, gate := range policy.GatesInForce() {
		if gate.Budget != nil {
			records[gate.Budget.RecordName(name, gate.Name)] = true
		}
	}
	periods = slices.DeleteFunc(periods, func(period v1alpha1.GateUsageSpec) bool { return period.Policy != name && !records[period.Record] })
	if len(periods)+len(records) == 0 {
		return nil, fmt.Errorf("no GatePolicy %q has a budget, and none of that name has left any hours", name)
	}
	return periods, nil
}

func (r *Report) add(period *v1alpha1.GateUsageSpec, options Options) error {
	zone, err := wallclock.Zone(period.TimeZone)
	if err != nil {
		return fmt.Errorf("a GateUsage of %s: %w", period.Record, err)
	}
	since, _ := wallclock.When(options.Since, zone)
	until, _ := wallclock.When(options.Until, zone)
	if !period.To.After(since) || !options.Until.IsZero() && !period.From.Time.Before(until) {
		return nil
	}
	row := Row{Policy: period.Policy, Gate: period.Gate, From: period.From.In(zone), To: period.To.In(zone), Ended: period.To.Time.Before(time.Now())}
	for _, tenant := range period.Tenants {
		for _, resource := range slices.Sorted(maps.Keys(tenant.Resources)) {
			hours := tenant.Resources[resource]
			row.Tenant, row.Resource, row.Spent, row.Limit, row.ToppedUp = tenant.Name, resource, hours.Spent, hours.Limit, hours.ToppedUp
			r.Rows = append(r.Rows, row)
		}
	}
	return nil
}
