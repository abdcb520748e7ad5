package aws

import (
	"context"
	"errors"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"golang.org/x/sync/errgroup"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

func (s *session) read(ctx context.Context, limitsFor time.Duration) (*account.Snapshot, error) {
	c := &catalog{quotaTable: quotaTable{overrides: s.spec.QuotaCodes}, region: s.spec.Region}
	snapshot := &account.Snapshot{Catalog: c, Region: c.region, Instances: map[string]bool{}}
	// One failure does not cancel the rest, whose answers are kept for the next read.
	var group errgroup.Group
	group.Go(func() (err error) {
		if snapshot.ID, err = s.accountID.Get("", account.CatalogLifetime, func() (string, error) { return s.fetchAccountID(ctx) }); err != nil {
			return err
		}
		if c.zones, err = s.zones.Get("", account.CatalogLifetime, func() (map[string]string, error) { return s.fetchZones(ctx) }); err != nil {
			return err
		}
		c.offerings, err = s.offerings.Get("", account.CatalogLifetime, func() (map[string][]string, error) { return s.fetchOfferings(ctx) })
		return err
	})
	group.Go(func() (err error) {
		if c.types, err = s.types.Get("", account.CatalogLifetime, func() (map[string]instanceType, error) { return s.fetchTypes(ctx) }); err != nil {
			return err
		}
		snapshot.Quotas, err = s.readLimits(ctx, c, limitsFor)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	snapshot.Zones = c.zones
	u := usage{catalog: c, Snapshot: snapshot, inReservation: map[string][]string{}}
	// Requests come first, so that one which is fulfilled meanwhile counts twice and not never.
	if err := s.chargeSpotRequests(ctx, u); err != nil {
		return nil, err
	}
	// Instances come next, so that the reservations' free slots allow for all that are listed.
	if err := s.listInstances(ctx, u.addInstance); err != nil {
		return nil, err
	}
	if err := s.listReservations(ctx, u.addReservation); err != nil {
		return nil, err
	}
	u.finish()
	return snapshot, nil
}

func (s *session) fetchAccountID(ctx context.Context) (string, error) {
	const action = "sts:GetCallerIdentity"
	identity, err := s.sts.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", s.explain(action, err)
	}
	if sdk.ToString(identity.Account) == "" {
		return "", &providers.ReadError{Summary: action + " named no account"}
	}
	return *identity.Account, nil
}

// chargedStates errs on the safe side: AWS says that pending is not charged, and nothing of shutting-down.
var chargedStates = []string{"pending", "running", "shutting-down"}

func (s *session) listInstances(ctx context.Context, take func(*types.Instance)) error {
	pages := ec2.NewDescribeInstancesPaginator(s.ec2, &ec2.DescribeInstancesInput{
		// Without this, the nodes of EKS Auto Mode are left out.
		IncludeManagedResources: new(true),
		// An instance with 32 EFA interfaces takes some 80 KiB of the reply.
		MaxResults: new(int32(100)), Filters: []types.Filter{{Name: new("instance-state-name"), Values: chargedStates}},
	})
	return eachPage(ctx, s, "ec2:DescribeInstances", pages, func(page *ec2.DescribeInstancesOutput) {
		for _, launch := range page.Reservations {
			for i := range launch.Instances {
				take(&launch.Instances[i])
			}
		}
	})
}

func (s *session) listReservations(ctx context.Context, take func(*types.CapacityReservation)) error {
	pages := ec2.NewDescribeCapacityReservationsPaginator(s.ec2, &ec2.DescribeCapacityReservationsInput{MaxResults: new(int32(1000))})
	return eachPage(ctx, s, "ec2:DescribeCapacityReservations", pages, func(page *ec2.DescribeCapacityReservationsOutput) {
		for i := range page.CapacityReservations {
			take(&page.CapacityReservations[i])
		}
	})
}

// chargeSpotRequests does without a permission that a role made for an earlier version lacks, and has the quotas say so.
func (s *session) chargeSpotRequests(ctx context.Context, u usage) error {
	const action = "ec2:DescribeSpotInstanceRequests"
	pages := ec2.NewDescribeSpotInstanceRequestsPaginator(s.ec2, &ec2.DescribeSpotInstanceRequestsInput{
		MaxResults: new(int32(100)), Filters: []types.Filter{{Name: new("state"), Values: []string{"open"}}},
	})
	err := eachPage(ctx, s, action, pages, func(page *ec2.DescribeSpotInstanceRequestsOutput) {
		for _, request := range page.SpotInstanceRequests {
			if request.State == types.SpotInstanceStateOpen && request.LaunchSpecification != nil {
				u.charge(string(request.LaunchSpecification.InstanceType), true, 1)
			}
		}
	})
	if _, is := errors.AsType[denial](err); !is {
		return err
	}
	for name := range u.catalog.types {
		code := u.catalog.quotaOf(name, true).code
		if quota, listed := u.Quotas[code]; listed {
			quota.Caveat = " (open Spot requests are not counted, as Sluice lacks " + action + ")"
			u.Quotas[code] = quota
		}
	}
	return nil
}
