package aws

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"golang.org/x/sync/errgroup"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// AWS begins to end the instances of a Capacity Block this long before the Block's end.
const (
	blockNotice       = 30 * time.Minute
	ultraServerNotice = time.Hour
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
	// Instances come first, so that the reservations' free slots allow for all that are listed.
	u := usage{catalog: c, Snapshot: snapshot, inReservation: map[string][]string{}}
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
		MaxResults:              new(int32(500)), Filters: []types.Filter{{Name: new("instance-state-name"), Values: chargedStates}},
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

// usage adds up what counts against each quota.
type usage struct {
	*account.Snapshot
	catalog *catalog
	// inReservation has the types of the instances in each reservation that has not been seen to be active.
	inReservation map[string][]string
}

func (u usage) charge(instanceType string, spot bool, count float64) {
	code := u.catalog.quotaOf(instanceType, spot).code
	quota, listed := u.Quotas[code]
	if !listed {
		return
	}
	vCPUs := u.catalog.types[instanceType].vCPUs
	if quota.Used += count * vCPUs; vCPUs <= 0 {
		quota.Unknown = fmt.Sprintf("the account uses %q, whose size EC2 does not give", instanceType)
	}
	u.Quotas[code] = quota
}

func (u usage) addInstance(instance *types.Instance) {
	id, spot := sdk.ToString(instance.InstanceId), instance.InstanceLifecycle == types.InstanceLifecycleTypeSpot
	if _, seen := u.Instances[id]; seen || instance.State != nil && !slices.Contains(chargedStates, string(instance.State.Name)) {
		return
	}
	u.Instances[id] = spot
	switch reservation := sdk.ToString(instance.CapacityReservationId); {
	case instance.InstanceLifecycle == types.InstanceLifecycleTypeCapacityBlock:
	case instance.Placement != nil && instance.Placement.Tenancy == types.TenancyHost:
	case reservation != "" && !spot:
		u.inReservation[reservation] = append(u.inReservation[reservation], string(instance.InstanceType))
	default:
		u.charge(string(instance.InstanceType), spot, 1)
	}
}

func (u usage) addReservation(listed *types.CapacityReservation) {
	r := account.Reservation{
		ID: sdk.ToString(listed.CapacityReservationId), Machine: sdk.ToString(listed.InstanceType),
		// Zone names differ between accounts, and a reservation may be another's.
		Zone: cmp.Or(u.Zones[sdk.ToString(listed.AvailabilityZoneId)], sdk.ToString(listed.AvailabilityZone)),
		Free: int(number(listed.AvailableInstanceCount)), Total: int(number(listed.TotalInstanceCount)),
		Block: listed.ReservationType == types.CapacityReservationTypeCapacityBlock,
		Start: sdk.ToTime(listed.StartDate), End: sdk.ToTime(listed.EndDate),
	}
	if slices.ContainsFunc(u.Reservations, func(seen account.Reservation) bool { return seen.ID == r.ID }) {
		return
	}
	r.Open = listed.InstanceMatchCriteria == types.InstanceMatchCriteriaOpen && !r.Block && sdk.ToString(listed.PlacementGroupArn) == "" &&
		listed.InstancePlatform == types.CapacityReservationInstancePlatformLinuxUnix && listed.Tenancy != types.CapacityReservationTenancyDedicated
	if r.Block && !r.End.IsZero() {
		notice := blockNotice
		if strings.Contains(r.Machine, "-gb") {
			notice = ultraServerNotice
		}
		r.End = r.End.Add(-notice)
	}
	if listed.State != types.CapacityReservationStateActive {
		r.Inactive = cmp.Or(string(listed.State), "in no known state")
	} else {
		delete(u.inReservation, r.ID)
		if !r.Block && cmp.Or(sdk.ToString(listed.OwnerId), u.ID) == u.ID {
			u.charge(r.Machine, false, float64(r.Total))
		}
	}
	u.Reservations = append(u.Reservations, r)
}

// finish charges the instances whose reservation has ended, which run on as plain on-demand ones.
func (u usage) finish() {
	for _, instanceTypes := range u.inReservation {
		for _, instanceType := range instanceTypes {
			u.charge(instanceType, false, 1)
		}
	}
}
