package gcp

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

const gke = "cloud.google.com/"

func (c *connection) PoolOf(labels map[string]string) account.PoolSpec {
	p := account.PoolOf(labels)
	count, _ := strconv.ParseUint(labels[gke+"gke-accelerator-count"], 10, 8)
	p.Attached = v1alpha1.Accelerator{Type: labels[gke+"gke-accelerator"], Count: int32(count)}
	p.Reservation = labels[gke+"reservation-name"]
	p.Project, _ = c.OtherProject(labels[gke+"reservation-project"])
	switch provisioning := labels[gke+"gke-provisioning"]; {
	case p.Spot() || provisioning == "spot" || provisioning == "preemptible" ||
		labels[gke+"gke-spot"] == "true" || labels[gke+"gke-preemptible"] == "true" || labels[gke+"gke-flex-start"] == "true":
		p.Capacity = v1alpha1.CapacitySpot
	case p.Reservation != "":
		p.Capacity = v1alpha1.CapacityReserved
	case labels[gke+"gke-queued"] == "true":
		p.Capacity = v1alpha1.CapacitySpot
	case provisioning == "standard":
		p.Capacity = v1alpha1.CapacityOnDemand
	}
	return p
}

// Source: GKE's page on custom ComputeClasses.
var conventions = account.Conventions{Tolerated: []string{gke + "compute-class"}}

func (*connection) Conventions() *account.Conventions { return &conventions }

func (c *connection) OtherProject(name string) (string, error) {
	if name == c.spec.Project {
		return "", nil
	}
	return name, nil
}

// attachable are the GPUs that N1 machines take.
var attachable = []string{"T4", "T4_VWS", "P4", "P4_VWS", "P100", "P100_VWS", "V100"}

func (c *catalog) Types(attached v1alpha1.Accelerator) map[string]map[string]string {
	all := map[string]map[string]string{}
	for _, types := range c.types {
		for name, t := range types {
			if familyOf(name) == "n1" && slices.Contains(attachable, gpuModels[attached.Type].name) {
				t.gpus = cmp.Or(t.gpus, attached)
			}
			all[name] = map[string]string{
				corev1.LabelInstanceTypeStable: name, gke + "machine-family": familyOf(name), gke + "gke-accelerator": t.gpus.Type, gke + "gke-accelerator-count": "",
			}
			if t.gpus.Count > 0 {
				all[name][gke+"gke-accelerator-count"] = strconv.Itoa(int(t.gpus.Count))
			}
		}
	}
	return all
}
