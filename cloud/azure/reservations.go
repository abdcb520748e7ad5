package azure

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"sluice.dev/sluice/cloud/internal/account"
)

func (s *session) fetchReservations(ctx context.Context, c *catalog) (all []account.Reservation, err error) {
	err = eachPage(ctx, s, readGroups, s.groups.NewListBySubscriptionPager(nil), func(page armcompute.CapacityReservationGroupsClientListBySubscriptionResponse) error {
		for _, group := range page.Value {
			// The listing is of every region.
			if !strings.EqualFold(of(of(group).Location), c.region) {
				continue
			}
			inGroup, err := s.fetchGroup(ctx, c, group)
			if err != nil {
				return err
			}
			all = append(all, inGroup...)
		}
		return nil
	})
	return all, err
}

func (s *session) fetchGroup(ctx context.Context, c *catalog, group *armcompute.CapacityReservationGroup) (all []account.Reservation, err error) {
	id, err := arm.ParseResourceID(of(group.ID))
	if err != nil {
		return nil, s.explain(readGroups, err)
	}
	pages := s.reservations.NewListByCapacityReservationGroupPager(id.ResourceGroupName, id.Name, nil)
	err = eachPage(ctx, s, readReservations, pages, func(page armcompute.CapacityReservationsClientListByCapacityReservationGroupResponse) error {
		for _, listed := range page.Value {
			// Only this call tells how much of one is in use.
			whole, err := s.reservations.Get(ctx, id.ResourceGroupName, id.Name, of(of(listed).Name),
				&armcompute.CapacityReservationsClientGetOptions{Expand: new(armcompute.CapacityReservationInstanceViewTypesInstanceView)})
			if err != nil {
				return s.explain(readReservations, err)
			}
			all = append(all, c.reservationOf(id.Name, of(of(group.Properties).ReservationType), whole.CapacityReservation))
		}
		return nil
	})
	return all, err
}

// reservationOf goes by the group's name, which is what a node pool gives.
func (c *catalog) reservationOf(group string, kind armcompute.ReservationType, listed armcompute.CapacityReservation) account.Reservation {
	sku, properties := of(listed.SKU), of(listed.Properties)
	use := of(of(properties.InstanceView).UtilizationInfo)
	inUse := 0
	for _, count := range use.UsedReservedCountBySubscription {
		inUse += int(of(count))
	}
	r := account.Reservation{
		ID: group, Machine: cmp.Or(c.sizes[strings.ToLower(of(sku.Name))].name, of(sku.Name)),
		Total: int(of(sku.Capacity)), Free: max(0, int(of(use.CurrentCapacity))-max(inUse, len(use.VirtualMachinesAllocated))),
		Open: kind == armcompute.ReservationTypeOpen, Block: kind == armcompute.ReservationTypeBlock, Overflows: kind != armcompute.ReservationTypeBlock,
		Start: dateOf(of(properties.ScheduleProfile).Start), End: dateOf(of(properties.ScheduleProfile).End),
	}
	if len(listed.Zones) > 0 {
		r.Zone = c.zone(of(listed.Zones[0]))
	}
	if state := of(properties.ProvisioningState); state != "Succeeded" {
		r.Inactive = cmp.Or(state, "in no known state")
	}
	return r
}

// dateOf is zero if there is none.
func dateOf(written *string) time.Time {
	day, _, _ := strings.Cut(of(written), "T")
	at, _ := time.Parse(time.DateOnly, day)
	return at
}
