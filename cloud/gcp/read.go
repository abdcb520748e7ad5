package gcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"cloud.google.com/go/compute/apiv1/computepb"
	"golang.org/x/sync/errgroup"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// A vm is one instance, or all that a reservation sets aside.
type vm struct {
	id, machine string
	gpus        v1alpha1.Accelerator
	count       float64
	spot        bool
	// reservation is the path of the one that it runs in.
	reservation string
}

type zoneContents struct {
	instances, reserved []vm
	reservations        []account.Reservation
	unlisted            map[string]string
}

func (k *call) read(ctx context.Context, request account.Request) (*account.Snapshot, error) {
	began := time.Now()
	zones, err := k.zones.Get("", account.CatalogLifetime, func() ([]string, error) { return k.fetchZones(ctx) })
	if err != nil {
		return nil, err
	}
	c := &catalog{region: k.spec.Region, spotQuota: k.spec.SpotQuota, zones: zones, types: make([]map[string]machineType, len(zones)), quotas: map[string]account.Quota{}}
	contents := make([]zoneContents, len(zones))
	// Zone by zone, since an aggregated listing leaves out a zone that it cannot reach, and still succeeds.
	var group errgroup.Group
	for i, zone := range zones {
		group.Go(func() (err error) {
			if c.types[i], err = k.types.Get(zone, account.CatalogLifetime, func() (map[string]machineType, error) { return k.fetchTypes(ctx, zone) }); err != nil {
				return err
			}
			return k.readZone(ctx, zone, request.Projects, &contents[i])
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// Usage is asked for after the instances, so that it includes all that are listed.
	project, err := k.readMetrics(ctx, c.quotas)
	if err != nil {
		return nil, err
	}
	if err := k.readFamilies(ctx, c, request.LimitsFor); err != nil {
		return nil, err
	}
	snapshot := &account.Snapshot{
		Catalog: c, ID: cmp.Or(project, k.spec.Project), Region: c.region, Quotas: c.quotas, Zones: map[string]string{}, Instances: map[string]bool{},
		// Autopilot's VMs are in no listing.
		IncludesNodesBefore: began.Add(-account.ClockMargin), Unlisted: map[string]string{},
	}
	for i, zone := range zones {
		snapshot.Zones[zone] = zone
		c.include(snapshot, contents[i])
	}
	return snapshot, nil
}

func (k *call) fetchZones(ctx context.Context) ([]string, error) {
	region, err := k.fetchRegion(ctx)
	var zones []string
	for _, link := range region.GetZones() {
		zones = append(zones, path.Base(link))
	}
	return zones, err
}

var unchargedStatuses = []string{"TERMINATED", "STOPPED", "SUSPENDED"}

func (k *call) readZone(ctx context.Context, zone string, others []string, z *zoneContents) error {
	instances := k.instances.List(ctx, &computepb.ListInstancesRequest{Project: k.spec.Project, Zone: zone, MaxResults: new(uint32(100))})
	if err := each(k, "compute.instances.list", instances, func(listed *computepb.Instance) {
		if !slices.Contains(unchargedStatuses, listed.GetStatus()) {
			z.instances = append(z.instances, vmOf(listed, zone))
		}
	}); err != nil {
		return err
	}
	z.unlisted = map[string]string{}
	for _, other := range append([]string{""}, others...) {
		err := k.readReservations(ctx, zone, other, z)
		// Only the project's own are a part of its usage.
		if why, is := errors.AsType[refusal](err); is && other != "" {
			z.unlisted[other] = why.Summary
		} else if err != nil {
			return err
		}
	}
	return nil
}

// readReservations lists another project's, or with none the provider's own. Only their owner is charged for them.
func (k *call) readReservations(ctx context.Context, zone, other string, z *zoneContents) error {
	permission := strings.TrimSuffix("compute.reservations.list in project "+other, " in project ")
	reservations := k.reservations.List(ctx, &computepb.ListReservationsRequest{Project: cmp.Or(other, k.spec.Project), Zone: zone})
	return each(k, permission, reservations, func(listed *computepb.Reservation) {
		// The others are for TPUs.
		if listed.GetSpecificReservation() == nil {
			return
		}
		r := reservationOf(listed, zone)
		if r.Project = other; other == "" {
			z.reserved = append(z.reserved, vm{machine: r.Machine, gpus: r.Attached, count: float64(r.Total)})
		} else if !r.UsesQuota {
			r.Inactive = "not shared by project " + other
		}
		z.reservations = append(z.reservations, r)
	})
}

func gpusOf(configs []*computepb.AcceleratorConfig) (gpus v1alpha1.Accelerator) {
	for _, config := range configs {
		gpus = v1alpha1.Accelerator{Type: path.Base(config.GetAcceleratorType()), Count: gpus.Count + config.GetAcceleratorCount()}
	}
	return gpus
}

// longestTemporaryRun is the most seconds after which a GPU VM may be set to be deleted, and use quota as Spot does.
// Source: Compute Engine's page on limiting a VM's run time.
const longestTemporaryRun = 7 * 24 * 60 * 60

func vmOf(listed *computepb.Instance, zone string) vm {
	v := vm{
		id: zone + "/" + listed.GetName(), machine: path.Base(listed.GetMachineType()), gpus: gpusOf(listed.GetGuestAccelerators()), count: 1,
		reservation: listed.GetResourceStatus().GetReservationConsumptionInfo().GetConsumedReservation(),
	}
	scheduling := listed.GetScheduling()
	model, runTime := scheduling.GetProvisioningModel(), scheduling.GetMaxRunDuration().GetSeconds()
	temporary := runTime > 0 && runTime <= longestTemporaryRun && scheduling.GetInstanceTerminationAction() == "DELETE"
	v.spot = scheduling.GetPreemptible() || model == "SPOT" || model == "FLEX_START" || temporary && v.gpus.Count > 0 && v.reservation == ""
	return v
}

func reservationOf(listed *computepb.Reservation, zone string) account.Reservation {
	specific := listed.GetSpecificReservation()
	properties, usable := specific.GetInstanceProperties(), specific.GetCount()
	if specific.AssuredCount != nil {
		usable = min(usable, specific.GetAssuredCount())
	}
	sharing := listed.GetShareSettings().GetShareType()
	r := account.Reservation{
		ID: listed.GetName(), Machine: properties.GetMachineType(), Zone: zone, Attached: gpusOf(properties.GetGuestAccelerators()),
		Total: int(specific.GetCount()), Free: int(max(0, usable-specific.GetInUseCount())),
		Open:      !listed.GetSpecificReservationRequired() && len(listed.GetResourcePolicies()) == 0,
		UsesQuota: sharing == "SPECIFIC_PROJECTS" || sharing == "ORGANIZATION",
	}
	// Any Node of a family with GPUs has that family's disks and CPU platform. Another might not match the reservation's.
	if platform := properties.GetMinCpuPlatform(); !slices.Contains(gpuQuotaOnly, familyOf(r.Machine)) {
		r.Open = r.Open && len(properties.GetLocalSsds()) == 0 && (platform == "" || strings.EqualFold(platform, "automatic"))
	}
	if listed.GetStatus() != "READY" {
		r.Inactive = cmp.Or(listed.GetStatus(), "in no known state")
	}
	// Most have no end, and then this fails.
	r.End, _ = time.Parse(time.RFC3339, listed.GetDeleteAtTime())
	return r
}

// include adds a zone to the snapshot, and works out the use of the quotas that nothing reports it for.
func (c *catalog) include(snapshot *account.Snapshot, z zoneContents) {
	maps.Copy(snapshot.Unlisted, z.unlisted)
	for _, r := range z.reservations {
		if t, _ := c.find(r.Machine); t.gpus.Count > 0 {
			r.Attached = v1alpha1.Accelerator{}
		}
		snapshot.Reservations = append(snapshot.Reservations, r)
	}
	for _, each := range slices.Concat(z.instances, z.reserved) {
		if each.id != "" {
			snapshot.Instances[each.id] = each.spot
		}
		if !slices.ContainsFunc(z.reservations, func(r account.Reservation) bool {
			return r.ID == path.Base(each.reservation) && !r.UsesQuota && r.Project == ""
		}) {
			c.charge(each)
		}
	}
}

func (c *catalog) charge(v vm) {
	t, _ := c.find(v.machine)
	for _, charge := range c.cost(v.machine, t.cpus, cmp.Or(t.gpus, v.gpus), v.spot).Charges {
		quota := c.quotas[charge.Quota]
		if !quota.OfInstances {
			continue
		}
		if quota.Used += charge.Amount * v.count; charge.Amount <= 0 {
			quota.Unknown = fmt.Sprintf("the project uses %q, whose size Compute Engine does not give", v.machine)
		}
		c.quotas[charge.Quota] = quota
	}
}
