package tenantquota_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/tenantquota"
)

// using has one pod set for each of the uses, which are written as "8 nvidia.com/gpu h100".
func using(uses ...string) *providers.Workload {
	w := &providers.Workload{Namespace: "a"}
	for _, use := range uses {
		words := strings.Fields(use)
		name := corev1.ResourceName(words[1])
		w.PodSets = append(w.PodSets, providers.PodSet{
			Count: 1, Requests: corev1.ResourceList{name: resource.MustParse(words[0])}, Flavors: map[corev1.ResourceName]string{name: words[2]},
		})
	}
	return w
}

func TestWhatCountsAgainstALimit(t *testing.T) {
	const (
		tiers = `limits: {gpu: 0}, weights: [{limit: gpu, resource: x/gpu, flavor: h100, weight: 3}, {limit: gpu, resource: x/gpu},
  {limit: gpu, resource: x/mig, weight: "0.143"}]`
		byModel = `limits: {h100: 0}, weights: [{limit: h100, resource: x/gpu, flavor: h100}]`
		named   = `limits: {x/gpu: 0}, weights: [{limit: x/gpu, resource: x/gpu, flavor: h100, weight: 3}]`
	)
	for name, c := range map[string]struct {
		spec     string
		workload *providers.Workload
		needs    string
	}{
		"the first that fits": {tiers, using("8 x/gpu h100"), "needs 24 gpu (8 x/gpu on h100 at weight 3),"},
		"any other flavor":    {tiers, using("8 x/gpu a100"), "needs 8 gpu (8 x/gpu at weight 1),"},
		"each pod set by itself": {tiers, using("1 x/gpu h100", "2 x/gpu a100", "7 x/mig a100"),
			"needs 6.001 gpu (1 x/gpu on h100 at weight 3, 2 x/gpu at weight 1, 7 x/mig at weight 0.143),"},
		"one model is charged its own part only": {byModel, using("1 x/gpu h100", "2 x/gpu a100"), "needs 1 h100 "},
		"and another model nothing":              {byModel, using("2 x/gpu a100"), "fits"},
		"the resource of its name always counts": {named, using("1 x/gpu h100", "2 x/gpu a100"), "needs 5 x/gpu "},
		"pods on a flavor":                       {`limits: {fast: 0}, weights: [{limit: fast, resource: pods, flavor: h100}]`, using("8 x/gpu h100", "8 x/gpu a100"), "needs 1 fast "},
		"a job is one whatever its pods":         {`limits: {jobs: 0}`, using("8 x/gpu h100", "8 x/gpu a100"), "needs room for 1 job,"},
	} {
		t.Run(name, func(t *testing.T) {
			gate := gatetest.Build(t, tenantquota.Type(), nil, "{tenantQuota: {"+c.spec+"}}")
			if words := gate.Judge(nil, c.workload, ledger.New().Against(time.Time{})).Message.String(); !strings.HasPrefix(words, c.needs) {
				t.Error(words)
			}
		})
	}
}

func TestAMistakeInTheWeightsIsRefusedWithItsField(t *testing.T) {
	for weights, words := range map[string]string{
		`{limit: gpus, resource: x/gpu}`:                                             `weights[0].limit: there is no limit "gpus"; there are gpu`,
		`{limit: gpu, resource: requests.cpu}`:                                       "weights[0].resource:",
		`{limit: gpu, resource: x/gpu, weight: -1}`:                                  "weights[0].weight:",
		`{limit: gpu, resource: x/gpu}, {limit: gpu, resource: x/gpu, flavor: h100}`: "weights[1]: would never count",
	} {
		spec := gatetest.Parse[v1alpha1.Gate](t, "{tenantQuota: {limits: {gpu: 1}, weights: ["+weights+"]}}")
		if _, err := tenantquota.Type().New(providers.Config{Spec: spec}); err == nil || !strings.HasPrefix(err.Error(), words) {
			t.Errorf("%s: %v", weights, err)
		}
	}
}

func TestAWeightsResourceAndFlavorAreCheckedAndItsLimitsNameIsNot(t *testing.T) {
	const spec = "{tenantQuota: {limits: {gpu: 1, jobs: 2}, weights: [{limit: gpu, resource: x/gpu, flavor: h1000}]}}"
	named := gatetest.Build(t, tenantquota.Type(), nil, spec).(providers.ResourceNamer).NamedResources()["limits"]
	err := tenantquota.Type().CheckFlavors(gatetest.Parse[v1alpha1.Gate](t, spec), func(string) bool { return false })
	if strings.Join(named, " ") != "pods x/gpu" || err == nil || !strings.Contains(err.Error(), "h1000") {
		t.Errorf("it names %v, and says %v", named, err)
	}
}
