package aws

import (
	"cmp"
	"maps"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// Karpenter and EKS Auto Mode have the same labels, each under its own prefix.
const (
	karpenter = "karpenter.k8s.aws/"
	eks       = "eks.amazonaws.com/"
	zoneID    = "topology.k8s.aws/zone-id"
)

func (*connection) PoolOf(labels map[string]string) account.PoolSpec {
	p := account.PoolOf(labels, karpenter, eks+"instance-", eks+"nodeclass")
	p.Zone = cmp.Or(p.Zone, labels[zoneID])
	p.Reservation = cmp.Or(labels[karpenter+"capacity-reservation-id"], labels[eks+"capacity-reservation-id"])
	p.Karpenter = p.Karpenter || labels[eks+"compute-type"] == "auto"
	ofNodeGroup := labels[eks+"capacityType"]
	reservationType := cmp.Or(labels[karpenter+"capacity-reservation-type"], labels[eks+"capacity-reservation-type"])
	p.Block = ofNodeGroup == "CAPACITY_BLOCK" || reservationType == "capacity-block"
	switch {
	case p.Spot() || strings.EqualFold(ofNodeGroup, "SPOT"):
		p.Capacity = v1alpha1.CapacitySpot
	case p.Block || p.Reservation != "" || reservationType != "":
		p.Capacity = v1alpha1.CapacityReserved
	case strings.EqualFold(ofNodeGroup, "ON_DEMAND"):
		p.Capacity = cmp.Or(p.Capacity, v1alpha1.CapacityOnDemand)
	}
	if strings.HasPrefix(p.Machine, "ml.") {
		p.Uncovered = p.Machine + " is a SageMaker HyperPod type, whose quotas are SageMaker's and are not read"
	}
	return p
}

func (*connection) Conventions() *account.Conventions { return &conventions }

// typeName has the category and the generation, as in p5, inf2 and u-6tb1.
var typeName = regexp.MustCompile(`^([a-z]+)(?:-[0-9]+tb)?([0-9]*)`)

func (c *catalog) Types(v1alpha1.Accelerator) map[string]map[string]string {
	all := make(map[string]map[string]string, len(c.types))
	for name, t := range c.types {
		family, size, _ := strings.Cut(name, ".")
		parts := append(typeName.FindStringSubmatch(name), "", "", "")
		labels := map[string]string{corev1.LabelInstanceTypeStable: name}
		if all[name] = labels; t.arch != "" {
			labels[corev1.LabelArchStable] = t.arch
		}
		values := map[string]string{"family": family, "size": size, "category": parts[1], "generation": parts[2]}
		maps.Copy(values, t.labels)
		for key, value := range values {
			labels[karpenter+"instance-"+key], labels[eks+"instance-"+key] = value, value
		}
	}
	return all
}
