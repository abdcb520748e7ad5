package cloud

import (
	"cmp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	eksCapacityType       = "eks.amazonaws.com/capacityType"
	karpenterCapacityType = "karpenter.sh/capacity-type"
	gke                   = "cloud.google.com/"
)

// A pool is the machines that some pods run on.
type pool struct {
	machine     string
	attached    v1alpha1.Accelerator
	capacity    v1alpha1.CapacityType
	zone        string
	reservation string
	// block is set if the machines are in some Capacity Block, which labels can say without naming it.
	block bool
}

func (p pool) spot() bool { return p.capacity == v1alpha1.CapacitySpot }

// poolOf reads the labels of a Node or flavor. What they do not say is left empty.
func poolOf(labels map[string]string) pool {
	count, _ := strconv.ParseUint(labels[gke+"gke-accelerator-count"], 10, 8)
	p := pool{
		machine:  cmp.Or(labels[corev1.LabelInstanceTypeStable], labels[corev1.LabelInstanceType]),
		attached: v1alpha1.Accelerator{Type: labels[gke+"gke-accelerator"], Count: int32(count)},
		zone:     cmp.Or(labels[corev1.LabelTopologyZone], labels["topology.k8s.aws/zone-id"]),
		reservation: cmp.Or(labels["karpenter.k8s.aws/capacity-reservation-id"], labels["eks.amazonaws.com/capacity-reservation-id"],
			labels[gke+"reservation-name"]),
		block: labels[eksCapacityType] == "CAPACITY_BLOCK" || labels["karpenter.k8s.aws/capacity-reservation-type"] == "capacity-block",
	}
	switch stated := strings.ToLower(cmp.Or(labels[karpenterCapacityType], labels[eksCapacityType], labels[gke+"gke-provisioning"])); {
	case stated == "spot" || stated == "preemptible" ||
		labels[gke+"gke-spot"] == "true" || labels[gke+"gke-preemptible"] == "true" || labels[gke+"gke-flex-start"] == "true":
		p.capacity = v1alpha1.CapacitySpot
	case stated == "reserved" || p.block || p.reservation != "":
		p.capacity = v1alpha1.CapacityReserved
	case stated == "on-demand" || stated == "on_demand" || stated == "standard":
		p.capacity = v1alpha1.CapacityOnDemand
	}
	return p
}

// with lets a policy's entry replace what labels say.
func (p pool) with(entry v1alpha1.CloudPool) pool {
	if entry.Reservation != "" {
		p.reservation, p.capacity = entry.Reservation, v1alpha1.CapacityReserved
	}
	p.machine, p.zone = cmp.Or(entry.InstanceType, p.machine), cmp.Or(entry.Zone, p.zone)
	p.capacity = cmp.Or(entry.CapacityType, p.capacity, v1alpha1.CapacityOnDemand)
	if entry.Accelerator != nil {
		p.attached = *entry.Accelerator
	}
	return p
}
