package azure

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// The actions of a role, by which calls are named.
const (
	readUsages       = "Microsoft.Compute/locations/usages/read"
	readSizes        = "Microsoft.Compute/skus/read"
	readGroups       = "Microsoft.Compute/capacityReservationGroups/read"
	readReservations = "Microsoft.Compute/capacityReservationGroups/capacityReservations/read"
)

// The quotas that are not those of one family.
const (
	allCores  = "cores"
	spotCores = "lowPriorityCores"
	allVMs    = "virtualMachines"
)

func (s *session) read(ctx context.Context) (*account.Snapshot, error) {
	began := time.Now()
	sizes, err := s.sizes.Get("", account.CatalogLifetime, func() (map[string]size, error) { return s.fetchSizes(ctx) })
	if err != nil {
		return nil, err
	}
	c := &catalog{subscription: string(s.spec.SubscriptionID), region: s.spec.Region, sizes: sizes, rows: map[string]string{}}
	snapshot := &account.Snapshot{Catalog: c, ID: strings.ToLower(c.subscription), Region: c.region, Zones: c.zones()}
	snapshot.IncludesNodesBefore = began.Add(-account.ClockMargin)
	snapshot.Reservations, err = s.fetchReservations(ctx, c)
	// The usages include the reservations, so only the pools that name one need them. A refusal is not mended by asking again.
	if why, is := errors.AsType[refusal](err); is {
		snapshot.Reservations, snapshot.Unlisted = nil, map[string]string{"": why.Summary}
	} else if err != nil {
		return nil, err
	}
	if snapshot.Quotas, err = s.fetchQuotas(ctx); err != nil {
		return nil, err
	}
	for id := range snapshot.Quotas {
		c.rows[strings.ToLower(id)] = id
	}
	return snapshot, nil
}

func eachPage[P any](ctx context.Context, s *session, action string, pages *runtime.Pager[P], take func(P) error) error {
	for count := 0; pages.More(); count++ {
		if count == account.MaxPages {
			return account.TooManyPages(action)
		}
		page, err := pages.NextPage(ctx)
		if err != nil {
			return s.explain(action, err)
		}
		if err := take(page); err != nil {
			return err
		}
	}
	return nil
}

func of[T any](field *T) T { return account.Of(field) }

func (s *session) fetchQuotas(ctx context.Context) (map[string]account.Quota, error) {
	quotas := map[string]account.Quota{}
	err := eachPage(ctx, s, readUsages, s.usages.NewListPager(s.spec.Region, nil), func(page armcompute.UsageClientListResponse) error {
		for _, listed := range page.Value {
			row := of(listed)
			id := of(of(row.Name).Value)
			quota := account.Quota{Name: id + ", " + s.spec.Region, Unit: "vCPUs", Limit: float64(of(row.Limit)), Used: float64(of(row.CurrentValue))}
			if id == allVMs {
				quota.Unit = "VMs"
			}
			if row.Limit == nil || row.CurrentValue == nil || quota.Used < 0 {
				quota.Unknown = "Azure gives no value for " + quota.Name
			} else if quota.Limit < 0 {
				quota.Limit = math.Inf(1)
			}
			quotas[id] = quota
		}
		return nil
	})
	if err == nil && len(quotas) == 0 {
		err = &providers.ReadError{Summary: readUsages + " listed nothing for region " + s.spec.Region}
	}
	return quotas, err
}
