package aws

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sluice.dev/sluice/cloud/internal/account"
)

// AWS begins to end the instances of a Capacity Block this long before the Block's end.
const (
	blockNotice       = 30 * time.Minute
	ultraServerNotice = time.Hour
)

// ultraServer matches p6e-gb200.36xlarge and trn2u.48xlarge.
var ultraServer = regexp.MustCompile(`-gb|^trn[0-9]+u`)

var chargedReservationStates = []string{"assessing", "scheduled", "pending", "active", "delayed"}

// usage adds up what counts against each quota.
type usage struct {
	*account.Snapshot
	catalog *catalog
	// inReservation has the types of the instances in each reservation that has not been charged whole.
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
		if ultraServer.MatchString(r.Machine) {
			notice = ultraServerNotice
		}
		r.End = r.End.Add(-notice)
	}
	if listed.State != types.CapacityReservationStateActive {
		r.Inactive = cmp.Or(string(listed.State), "in no known state")
	}
	if slices.Contains(chargedReservationStates, string(listed.State)) {
		delete(u.inReservation, r.ID)
		if !r.Block && cmp.Or(sdk.ToString(listed.OwnerId), u.ID) == u.ID {
			u.charge(r.Machine, false, float64(max(r.Total, committed(listed))))
		}
	}
	u.Reservations = append(u.Reservations, r)
}

// committed is the size of a future-dated reservation, whose total is 0 until it begins.
func committed(listed *types.CapacityReservation) int {
	if listed.CommitmentInfo == nil || listed.State == types.CapacityReservationStateActive {
		return 0
	}
	return int(number(listed.CommitmentInfo.CommittedInstanceCount))
}

// finish charges the instances whose reservation has ended, which run on as plain on-demand ones.
func (u usage) finish() {
	for _, instanceTypes := range u.inReservation {
		for _, instanceType := range instanceTypes {
			u.charge(instanceType, false, 1)
		}
	}
}
