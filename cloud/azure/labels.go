package azure

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

const (
	aks       = "kubernetes.azure.com/"
	karpenter = "karpenter.azure.com/"
)

func (*connection) PoolOf(labels map[string]string) account.PoolSpec {
	p := account.PoolOf(labels, karpenter)
	// A Node in no zone has its fault domain there, such as 0.
	if !strings.Contains(p.Zone, "-") {
		p.Zone = ""
	}
	switch cmp.Or(labels[aks+"priority"], labels[aks+"scalesetpriority"]) {
	case "spot":
		p.Capacity = v1alpha1.CapacitySpot
	case "regular":
		p.Capacity = v1alpha1.CapacityOnDemand
	}
	return p
}

func (*connection) Conventions() *account.Conventions { return &conventions }

func (c *catalog) Types(v1alpha1.Accelerator) map[string]map[string]string {
	all := make(map[string]map[string]string, len(c.sizes))
	for _, t := range c.sizes {
		maker, gpuName := t.gpuModel()
		series := seriesInName.ReplaceAllString(t.name, "$1$2$3")
		cpus, mib := fmt.Sprint(t.usableCPUs), fmt.Sprint(int(t.gib*1024))
		all[t.name] = map[string]string{
			corev1.LabelInstanceTypeStable: t.name, corev1.LabelArchStable: cmp.Or(map[string]string{"Arm64": "arm64"}[t.arch], "amd64"),
			karpenter + "sku-name": t.name, karpenter + "sku-family": series[:min(1, len(series))], karpenter + "sku-series": series,
			karpenter + "sku-cpu": cpus, aks + "sku-cpu": cpus, karpenter + "sku-memory": mib, aks + "sku-memory": mib,
			karpenter + "sku-gpu-count": fmt.Sprint(t.gpus), karpenter + "sku-gpu-name": gpuName, karpenter + "sku-gpu-manufacturer": maker,
			karpenter + "sku-version":                 cmp.Or(firstGroup(versionInName, t.name), "1"),
			karpenter + "sku-storage-premium-capable": fmt.Sprint(t.premiumDisks),
			karpenter + "sku-networking-accelerated":  fmt.Sprint(t.acceleratedNetwork),
		}
	}
	return all
}

// Only the name of a size, such as Standard_NC16as_T4_v3, tells these.
var (
	gpuInName     = regexp.MustCompile(`_N[^_]*(?:_[^_]+)*?_([A-Z]+[0-9]+[A-Z]*)(?:_|$)`)
	versionInName = regexp.MustCompile(`_[vV]([0-9]+)(?:_Promo)?$`)
	seriesInName  = regexp.MustCompile(`^[A-Za-z]+_([A-Z]+)[-0-9]+([a-zA-Z]*).*?(_[vV][0-9]+)?(?:_Promo)?$`)
)

func firstGroup(pattern *regexp.Regexp, name string) string {
	return append(pattern.FindStringSubmatch(name), "", "")[1]
}

func (t size) gpuModel() (maker, name string) {
	switch {
	case t.gpus == 0:
		return "", ""
	case amdGPUs.MatchString(t.name):
		return "amd", firstGroup(gpuInName, t.name)
	default:
		return "nvidia", firstGroup(gpuInName, t.name)
	}
}
