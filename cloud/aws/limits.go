package aws

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas/types"

	"sluice.dev/sluice/cloud/internal/account"
)

type limit struct {
	vCPUs  float64
	exists bool
}

// errNoValue is a reply without a number. It is not kept, and leaves the other quotas usable.
var errNoValue = errors.New("no value")

// readLimits asks for every quota that one of the Region's instance types counts against.
func (s *session) readLimits(ctx context.Context, c *catalog, lifetime time.Duration) (map[string]account.Quota, error) {
	get := func(code string) (limit, error) {
		return s.limits.Get(code, lifetime, func() (limit, error) { return s.fetchLimit(ctx, code) })
	}
	names := slices.Sorted(maps.Keys(c.types))
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "p5") }) {
		p5, err := get(p5Spot)
		if err != nil && !errors.Is(err, errNoValue) {
			return nil, err
		}
		c.hasP5Spot = p5.exists
	}
	quotas := map[string]account.Quota{}
	for _, name := range names {
		for _, ref := range []quotaRef{c.quotaOf(name, false), c.quotaOf(name, true)} {
			if _, done := quotas[ref.code]; done || ref.code == "" {
				continue
			}
			found, err := get(ref.code)
			if err != nil && !errors.Is(err, errNoValue) {
				return nil, err
			}
			quota := account.Quota{Name: fmt.Sprintf("%s, %s, %s", ref.name, ref.code, c.region), Unit: "vCPUs", Limit: found.vCPUs}
			if err != nil || !found.exists {
				quota.Unknown = "Service Quotas gives no value for " + quota.Name
			}
			quotas[ref.code] = quota
		}
	}
	return quotas, nil
}

// fetchLimit takes the default only if the account has no value of its own. After any other error, the default of 0
// would pass for "no quota".
func (s *session) fetchLimit(ctx context.Context, code string) (limit, error) {
	const applied, byDefault = "servicequotas:GetServiceQuota", "servicequotas:GetAWSDefaultServiceQuota"
	if s.pace.Wait(ctx) != nil {
		return limit{}, s.explain(applied, context.DeadlineExceeded)
	}
	own, err := s.quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: new("ec2"), QuotaCode: &code})
	if err == nil {
		return limitOf(own.Quota)
	}
	if !missing(err) {
		return limit{}, s.explain(applied, err)
	}
	common, err := s.quotas.GetAWSDefaultServiceQuota(ctx, &servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: new("ec2"), QuotaCode: &code})
	switch {
	case err == nil:
		return limitOf(common.Quota)
	case missing(err):
		return limit{}, nil
	default:
		return limit{}, s.explain(byDefault, err)
	}
}

func missing(err error) bool {
	_, is := errors.AsType[*types.NoSuchResourceException](err)
	return is
}

func limitOf(quota *types.ServiceQuota) (limit, error) {
	if quota == nil || quota.ErrorReason != nil || quota.Value == nil || !(*quota.Value >= 0 && *quota.Value < 1e15) {
		return limit{exists: true}, errNoValue
	}
	return limit{*quota.Value, true}, nil
}
