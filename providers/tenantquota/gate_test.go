package tenantquota_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/contract"
	"sluice.dev/sluice/providers/tenantquota"
)

const spec = `{tenantQuota: {limits: {nvidia.com/gpu: 4, cpu: 1, memory: 1Gi}, overrides: [{tenant: research, limits: {nvidia.com/gpu: 8}}]}}`

func TestContract(t *testing.T) {
	contract.Test(t, contract.Subject{
		New:    func() providers.Gate { return gatetest.Build(t, tenantquota.Type(), nil, spec) },
		Passes: func() *providers.Workload { return gatetest.Workload("a", 1) },
		Held:   func() *providers.Workload { return gatetest.Workload("a", 5) },
	})
}

func TestHowManyOfAWorkloadFit(t *testing.T) {
	asking := func(tenant string, name corev1.ResourceName, amount string, reclaimed int32) *providers.Workload {
		return &providers.Workload{Namespace: tenant, PodSets: []providers.PodSet{{Count: 2, Reclaimed: reclaimed, Requests: corev1.ResourceList{name: resource.MustParse(amount)}}}}
	}
	for name, c := range map[string]struct {
		workload *providers.Workload
		fit      int
		words    string
	}{
		"the common limit":            {asking("a", "nvidia.com/gpu", "2", 0), 2, `needs 2 nvidia.com/gpu, and tenant "a" uses 4 of 4`},
		"an override":                 {asking("research", "nvidia.com/gpu", "2", 0), 4, "uses 8 of 8"},
		"an override keeps the rest":  {asking("research", "memory", "512Mi", 0), 2, "needs 512Mi memory, and tenant \"research\" uses 1Gi of 1Gi"},
		"fractions add up exactly":    {asking("a", "cpu", "100m", 0), 10, "needs 0.1 cpu"},
		"reclaimed pods do not count": {asking("a", "nvidia.com/gpu", "2", 1), 4, "uses 4 of 4"},
		"one larger than the limit":   {asking("a", "nvidia.com/gpu", "6", 0), 0, "more than the whole limit of 4"},
	} {
		t.Run(name, func(t *testing.T) {
			gate, book := gatetest.Build(t, tenantquota.Type(), nil, spec), ledger.New()
			for fit := 0; fit <= c.fit; fit++ {
				verdict := gate.Judge(nil, c.workload, book.Against(time.Now()))
				if (verdict.State == providers.Open) != (fit < c.fit) || fit == c.fit && (!strings.Contains(verdict.Message.String(), c.words) || verdict.Hopeless != (fit == 0)) {
					t.Fatalf("after %d: %+v", fit, verdict)
				}
				for _, claim := range gate.(providers.Claimer).Claims(nil, c.workload) {
					book.Book(claim, time.Now().Add(-time.Hour))
				}
			}
		})
	}
}
