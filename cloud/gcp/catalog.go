package gcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cloud.google.com/go/compute/apiv1/computepb"
	"google.golang.org/api/iterator"
	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// mostPods is GKE's default.
const mostPods = 110

type machineType struct {
	cpus, memoryMiB float64
	gpus            v1alpha1.Accelerator
}

type catalog struct {
	region    string
	spotQuota v1alpha1.SpotQuota
	zones     []string
	// types has the machine types of each of zones.
	types  []map[string]machineType
	quotas map[string]account.Quota
}

// customType matches custom-4-15360 and n2-custom-8-65536-ext, which no listing has.
var customType = regexp.MustCompile(`^(?:([a-z0-9]+)-)?custom-([0-9]{1,4})-([0-9]{1,8})(?:-ext)?$`)

func (c *catalog) find(name string) (t machineType, zones []string) {
	listed, custom := name, customType.FindStringSubmatch(name)
	if custom != nil {
		listed = cmp.Or(custom[1], "n1") + "-standard-4"
	}
	for i, types := range c.types {
		if found, offered := types[listed]; offered {
			t, zones = found, append(zones, c.zones[i])
		}
	}
	if custom != nil {
		t.cpus, _ = strconv.ParseFloat(custom[2], 64)
		t.memoryMiB, _ = strconv.ParseFloat(custom[3], 64)
	}
	return t, zones
}

func (c *catalog) Machine(spec account.PoolSpec) (account.Machine, error) {
	name, attached := spec.Machine, spec.Attached
	t, zones := c.find(name)
	switch {
	case len(zones) == 0:
		return account.Machine{}, fmt.Errorf("%s has no Compute Engine machine type %q", c.region, name)
	case t.cpus <= 0 || t.memoryMiB <= 0:
		return account.Machine{}, fmt.Errorf("the size of %s is not given by Compute Engine", name)
	case t.gpus.Count > 0 || attached.Type == "":
		attached = v1alpha1.Accelerator{}
	case attached.Count <= 0:
		return account.Machine{}, fmt.Errorf("nothing says how many %q each %s has; set accelerator in the gate's pools", attached.Type, name)
	default:
		t.gpus = attached
	}
	return account.Machine{
		Size: providers.Resources{
			corev1.ResourceCPU: t.cpus * account.Milli, corev1.ResourceMemory: t.memoryMiB * account.MiB,
			corev1.ResourcePods: mostPods * account.Milli, account.NvidiaGPU: float64(t.gpus.Count) * account.Milli,
		},
		System:   providers.Resources{corev1.ResourceCPU: 70 + 2.5*t.cpus, corev1.ResourceMemory: systemMiB(t.memoryMiB) * account.MiB},
		Attached: attached, Zones: zones,
		OnDemand: c.cost(name, t.cpus, t.gpus, false), Spot: c.cost(name, t.cpus, t.gpus, true),
	}, nil
}

// systemMiB is GKE's reservation and eviction threshold, and 2 percent for the kernel.
func systemMiB(total float64) float64 { return account.KubeletMiB(total) + 100 + 0.02*total }

// Instance reads gce://project/us-central1-a/name.
func (c *catalog) Instance(providerID string) (string, bool) {
	path, isGCE := strings.CutPrefix(providerID, "gce://")
	_, id, _ := strings.Cut(path, "/")
	zone, _, _ := strings.Cut(id, "/")
	return id, isGCE && slices.Contains(c.zones, zone)
}

type listing[T any] interface {
	Next() (T, error)
}

// each relies on the transport to end a listing whose tokens never do.
func each[T any](k *call, permission string, items listing[T], take func(T)) error {
	for {
		item, err := items.Next()
		switch {
		case errors.Is(err, iterator.Done):
			return nil
		case errors.Is(err, errTooManyPages):
			return account.TooManyPages(permission)
		case err != nil:
			return k.explain(permission, err)
		}
		take(item)
	}
}

func (k *call) fetchTypes(ctx context.Context, zone string) (map[string]machineType, error) {
	types := map[string]machineType{}
	pages := k.machineTypes.List(ctx, &computepb.ListMachineTypesRequest{Project: k.spec.Project, Zone: zone})
	return types, each(k, "compute.machineTypes.list", pages, func(listed *computepb.MachineType) {
		t := machineType{cpus: float64(listed.GetGuestCpus()), memoryMiB: float64(listed.GetMemoryMb())}
		for _, gpus := range listed.GetAccelerators() {
			t.gpus = v1alpha1.Accelerator{Type: gpus.GetGuestAcceleratorType(), Count: t.gpus.Count + gpus.GetGuestAcceleratorCount()}
		}
		types[listed.GetName()] = t
	})
}
