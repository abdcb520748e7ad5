package gcp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"cloud.google.com/go/cloudquotas/apiv1/cloudquotaspb"
	"cloud.google.com/go/compute/apiv1/computepb"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

func newQuota(id, where string, limit float64) account.Quota {
	quota := account.Quota{Name: id + ", " + where, Unit: "vCPUs", Limit: limit}
	if strings.Contains(id, "GPUS") {
		quota.Unit = "GPUs"
	}
	// Google writes "no limit" as -1, or as the largest 64-bit number.
	if limit < 0 || limit >= 1e15 {
		quota.Limit = math.Inf(1)
	}
	return quota
}

func (k *call) fetchRegion(ctx context.Context) (*computepb.Region, error) {
	const permission = "compute.regions.get"
	region, err := k.regions.Get(ctx, &computepb.GetRegionRequest{Project: k.spec.Project, Region: k.spec.Region})
	switch {
	case err != nil:
		return nil, k.explain(permission, err)
	case region.QuotaStatusWarning != nil || len(region.GetQuotas()) == 0 || len(region.GetZones()) == 0:
		return nil, &providers.ReadError{Summary: permission + " answered without the region's quotas"}
	default:
		return region, nil
	}
}

// readMetrics adds the quotas whose use Compute Engine reports, and returns the project's ID.
func (k *call) readMetrics(ctx context.Context, quotas map[string]account.Quota) (string, error) {
	const permission = "compute.projects.get"
	region, err := k.fetchRegion(ctx)
	if err != nil {
		return "", err
	}
	project, err := k.projects.Get(ctx, &computepb.GetProjectRequest{Project: k.spec.Project})
	if err != nil {
		return "", k.explain(permission, err)
	}
	// Every project has some. With none, a missing cap could not be told from a lost one.
	if len(project.GetQuotas()) == 0 {
		return "", &providers.ReadError{Summary: permission + " answered without the project's quotas"}
	}
	add := func(listed *computepb.Quota, where string) {
		quota := newQuota(listed.GetMetric(), where, listed.GetLimit())
		if quota.Used = listed.GetUsage(); listed.Limit == nil || listed.Usage == nil || math.IsNaN(quota.Limit) || !(quota.Used >= 0 && quota.Used < 1e15) {
			quota.Unknown = "Compute Engine gives no value for " + quota.Name
		}
		quotas[listed.GetMetric()] = quota
	}
	for _, listed := range region.GetQuotas() {
		add(listed, k.spec.Region)
	}
	for _, listed := range project.GetQuotas() {
		if metric := listed.GetMetric(); metric == allCPUs || metric == allGPUs {
			add(listed, "project-wide")
		}
	}
	return project.GetName(), nil
}

// readFamilies adds the quotas that only Cloud Quotas has. It gives limits and no usage.
// If Sluice may not ask it, only these are Unknown.
func (k *call) readFamilies(ctx context.Context, c *catalog, lifetime time.Duration) error {
	refused := map[string]string{}
	for _, id := range c.familyQuotas() {
		name, family, _ := strings.Cut(id, "/")
		info, err := &cloudquotaspb.QuotaInfo{}, error(nil)
		if refused[name] == "" {
			info, err = k.limits.Get(name, lifetime, func() (*cloudquotaspb.QuotaInfo, error) { return k.fetchQuotaInfo(ctx, name) })
		}
		if why, is := errors.AsType[refusal](err); is {
			refused[name] = why.Summary
		} else if err != nil {
			return err
		}
		limit, found := limitIn(info, k.spec.Region, family)
		quota := newQuota(id, k.spec.Region, limit)
		quota.OfInstances = true
		if refused[name] != "" {
			quota.Unknown = fmt.Sprintf("%s cannot be read: %s", id, refused[name])
		} else if !found {
			quota.Unknown = "Cloud Quotas gives no value for " + quota.Name
		}
		c.quotas[id] = quota
	}
	return nil
}

// familyQuotas lists those that the region's machine types need and regions.get did not give.
func (c *catalog) familyQuotas() []string {
	var ids []string
	for _, types := range c.types {
		for name, t := range types {
			if id, _ := cpuQuotaOf(familyOf(name)); strings.HasPrefix(id, perVMFamily) {
				ids = append(ids, id)
			}
			model, known := gpuModels[t.gpus.Type]
			if model.family {
				ids = append(ids, model.familyID())
			}
			if _, listed := c.quotas[model.preemptibleID()]; known && !listed {
				ids = append(ids, model.preemptibleID())
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (k *call) fetchQuotaInfo(ctx context.Context, metric string) (*cloudquotaspb.QuotaInfo, error) {
	info, err := k.cloudQuotas.GetQuotaInfo(ctx, &cloudquotaspb.GetQuotaInfoRequest{Name: fmt.Sprintf(
		"projects/%s/locations/global/services/compute.googleapis.com/quotaInfos/%s-per-project-region", k.spec.Project, strings.ReplaceAll(metric, "_", "-"))})
	return info, k.explain("cloudquotas.quotas.get", err)
}

// limitIn takes the first entry that matches, as they go from the most specific to the least.
func limitIn(info *cloudquotaspb.QuotaInfo, region, family string) (float64, bool) {
	wanted := map[string]string{"region": region, "gpu_family": family, "vm_family": family}
	for _, entry := range info.GetDimensionsInfos() {
		locations := entry.GetApplicableLocations()
		matches := len(locations) == 0 || slices.Contains(locations, region) || slices.Contains(locations, "global")
		for dimension, value := range entry.GetDimensions() {
			matches = matches && strings.EqualFold(wanted[dimension], value)
		}
		if matches {
			return float64(entry.GetDetails().GetValue()), entry.GetDetails() != nil
		}
	}
	return 0, false
}
