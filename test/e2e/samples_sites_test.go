package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// A series has one value, from some time before the query until a later one.
type series struct {
	name        string
	value       float64
	from, until time.Duration
}

func steady(name string, value float64) series {
	return series{name: name, value: value, from: 10 * time.Minute}
}

func lone(name string, value float64, ago time.Duration) series {
	return series{name: name, value: value, from: ago, until: ago}
}

// A site is one state of the exporters, a job, and how each gate's verdict on that job begins.
type site struct {
	name     string
	series   []series
	policies string
	podSpec  string
	want     outcome
}

func (s *scenario) judgeSites(sites []site) {
	s.Helper()
	var samples strings.Builder
	for i, site := range sites {
		for _, one := range site.series {
			for ago := one.from; ago >= one.until; ago -= scrapeInterval {
				fmt.Fprintf(&samples, "%s %v %d\n", one.name, one.value, timeOfWorld(i).Add(-ago).Unix())
			}
		}
	}
	url := s.prometheusOf(samples.String())
	for i, site := range sites {
		job := `{apiVersion: v1, kind: Namespace, metadata: {name: team-a, labels: {team: a}}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 100}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: j, namespace: team-a, labels: {kueue.x-k8s.io/max-exec-time-seconds: "60"}},
  spec: {template: {metadata: {annotations: {example.com/output-gib: "1"}}, spec: {` + site.podSpec + `}}}}`
		have := s.judgeJob(s.providerAt(url, timeOfWorld(i))+site.policies, job)
		for gate, want := range site.want {
			if !strings.HasPrefix(have[gate], want) {
				s.Errorf("%s: %s: want %q, have %q", site.name, gate, want, have[gate])
			}
		}
	}
}

func asksFor(limits string) string {
	return "containers: [{name: main, resources: {limits: {" + limits + "}}}]"
}

func TestTheSamplesSeePastAReadingThatMisleads(t *testing.T) {
	s := parallel(t)
	ceph := func(slowOps, health float64) []series {
		return []series{
			steady("ceph_osd_op_latency_sum", 70), steady("ceph_osd_op_latency_count", 9000),
			steady("ceph_osd_stat_bytes", 100<<30), steady("ceph_osd_stat_bytes_used", 0),
			steady("ceph_healthcheck_slow_ops", slowOps), steady("ceph_health_status", health),
		}
	}
	const (
		estimated = `grid_intensity_carbon_average{location="DE",provider="ElectricityMaps",is_estimated="true"}`
		measured  = `grid_intensity_carbon_average{location="DE",provider="ElectricityMaps",is_estimated="false"}`
	)
	quotas := slices.Concat(resourceQuota("team", "gpu", 12, 3), resourceQuota("urgent-only", "gpu", 4, 3))
	storage, carbon, quota := s.sample("storage"), s.sample("carbon"), s.sample("resource-quota")
	gpus := asksFor("nvidia.com/gpu: 2")
	s.judgeSites([]site{
		{"Ceph hangs, with only a warning", ceph(250, 1), storage, gpus,
			outcome{"storage": "Closed", "storage/latency": "Open 0 at", "storage/slow-ops": "Closed 250 at"}},
		{"Ceph has stopped taking writes", ceph(0, 2), storage, gpus, outcome{"storage": "Closed", "storage/health": "Closed 2 at"}},
		{"Ceph is idle, with a warning", ceph(0, 1), storage, gpus, outcome{"storage": "Open"}},

		{"a clean estimate after a dirty measurement", []series{lone(measured, 400, 2*time.Hour), lone(estimated, 120, time.Hour)},
			carbon, gpus, outcome{"carbon/intensity": "Open 120 at"}},
		{"a dirty estimate after a clean measurement", []series{lone(measured, 120, 2*time.Hour), lone(estimated, 400, time.Hour)},
			carbon, gpus, outcome{"carbon/intensity": "Closed 400 at"}},
		{"a measurement after an estimate", []series{lone(estimated, 400, 2*time.Hour), lone(measured, 120, time.Hour)},
			carbon, gpus, outcome{"carbon/intensity": "Open 120 at"}},
		{"both for one moment", []series{lone(estimated, 400, time.Hour), lone(measured, 120, time.Hour)},
			carbon, gpus, outcome{"carbon/intensity": "Open 120 at"}},

		{"a job outside a quota's scope", quotas, quota, gpus, outcome{"resource-quota": "Open", "resource-quota/gpus": "Open needs 2, 9 free"}},
		{"a job inside it", quotas, quota, "priorityClassName: urgent, " + gpus,
			outcome{"resource-quota/gpus": "Open needs 2, 9 free", "resource-quota/urgent-gpus": "Closed needs 2, 1 free"}},
	})
}

func resourceQuota(name, resource string, hard, used float64) []series {
	labels := fmt.Sprintf(`namespace="team-a",resourcequota=%q,resource="requests.nvidia.com/%s"`, name, resource)
	return []series{steady("kube_resourcequota{"+labels+`,type="hard"}`, hard), steady("kube_resourcequota{"+labels+`,type="used"}`, used)}
}

// gpuSlice is a series of one MIG slice. All slices of a GPU have that GPU's UUID.
func gpuSlice(metric, uuid string, id int, profile, more string, value float64) series {
	return steady(fmt.Sprintf(`%s{UUID=%q,modelName="NVIDIA H100",GPU_I_ID="%d",GPU_I_PROFILE=%q%s}`, metric, uuid, id, profile, more), value)
}

func TestEveryGPUSampleIsRightOnMIGOrHoldsTheJob(t *testing.T) {
	s := parallel(t)
	const temperature, activity = "DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_PROF_GR_ENGINE_ACTIVE"
	// GPU a has two busy slices and two free ones. GPU b has a fault.
	sliced := []series{
		gpuSlice(temperature, "a", 1, "1g.10gb", `,exported_pod="x"`, 50),
		gpuSlice(temperature, "a", 2, "1g.10gb", `,pod="y"`, 50),
		gpuSlice(temperature, "a", 3, "1g.10gb", "", 50),
		gpuSlice(temperature, "a", 4, "1g.10gb", "", 50),
		gpuSlice(temperature, "b", 1, "1g.10gb", "", 50),
		gpuSlice(temperature, "b", 2, "1g.10gb", "", 50),
		gpuSlice("DCGM_EXP_XID_ERRORS_COUNT", "b", 1, "1g.10gb", `,xid="79"`, 1),
	}
	and := func(more ...series) []series { return slices.Concat(sliced, more) }
	mixed := and(gpuSlice(temperature, "c", 1, "3g.40gb", "", 90), steady(temperature+`{UUID="d",exported_pod="z"}`, 50))
	idleWhole := steady(`DCGM_FI_DEV_GPU_UTIL{UUID="d"}`, 10)
	power := []series{steady(`ipmi_dcmi_power_consumption_watts{row="a"}`, 119500), steady("site_power_limit_watts", 120000)}
	quotas := slices.Concat(resourceQuota("team", "gpu", 8, 0), resourceQuota("team", "mig-1g.10gb", 3, 2))

	health, tiers, quota := s.sample("gpu-health"), s.sample("tiers"), s.sample("resource-quota")
	forSingle := strings.ReplaceAll(health, "mig-$1", "gpu")
	caps := s.sample("tenants") + s.sample("users") + s.sample("gpu-hours") + s.sample("spend")
	gpu, twoSlices := asksFor("nvidia.com/gpu: 1"), asksFor("nvidia.com/mig-1g.10gb: 2")
	twoProfiles := asksFor("nvidia.com/mig-1g.10gb: 1, nvidia.com/mig-3g.40gb: 1")
	s.judgeSites([]site{
		{"single, with the sample as it is", sliced, health, gpu, outcome{"gpu-health/healthy-gpus": "Closed needs 1, 0 free"}},
		{"single, with the edit that the sample asks for", sliced, forSingle, gpu, outcome{"gpu-health/healthy-gpus": "Open needs 1, 2 free"}},
		{"mixed, and the one whole GPU is busy", mixed, health, gpu, outcome{"gpu-health/healthy-gpus": "Closed needs 1, 0 free"}},
		{"a sliced GPU that is also reported whole", and(steady(temperature+`{UUID="a"}`, 50)), health, gpu,
			outcome{"gpu-health/healthy-gpus": "Closed needs 1, 0 free"}},
		{"mixed, and a job of slices", mixed, health, twoSlices,
			outcome{"gpu-health/healthy-gpus": "Open needs 2, 2 free", "gpu-health/temperature": "Closed 90 at"}},
		{"a profile that no GPU has", sliced, health, asksFor("nvidia.com/mig-2g.20gb: 1"), outcome{"gpu-health/healthy-gpus": "Closed needs 1, 0 free"}},
		{"two profiles", slices.Concat(mixed, quotas), health + quota, twoProfiles,
			outcome{"gpu-health/healthy-gpus": "Unknown match lists 2", "resource-quota/gpus": "Unknown match lists 2"}},

		{"busy slices beside an idle GPU", and(idleWhole, gpuSlice("DCGM_FI_DEV_GPU_UTIL", "a", 1, "1g.10gb", "", 0),
			gpuSlice(activity, "a", 1, "1g.10gb", "", 0.75), gpuSlice(activity, "a", 2, "1g.10gb", "", 0), gpuSlice(activity, "b", 1, "1g.10gb", "", 0.5)),
			tiers, gpu, outcome{"tiers/batch": "Open 45 at"}},
		{"slices with no profiling metrics", sliced, tiers, gpu, outcome{"tiers/batch": "Closed 100 at", "tiers/production": "Closed 100 at"}},

		{"slices draw power", power, s.sample("power") + s.sample("power-cap"), asksFor("nvidia.com/mig-3g.40gb: 2"),
			outcome{"power/watts": "Closed needs 600, 500 free", "power-cap/watts": "Closed needs 600, 500 free"}},
		{"a quota on slices", quotas, quota, twoSlices, outcome{"resource-quota/gpus": "Closed needs 2, 1 free", "resource-quota/exporter-up": "Open"}},
		{"slices, and 0 whole GPUs", quotas, quota, asksFor("nvidia.com/gpu: 0, nvidia.com/mig-1g.10gb: 1"),
			outcome{"resource-quota/gpus": "Open needs 1, 1 free"}},
		{"slices that are out of stock", []series{steady(offeringAvailable+`{instance_type="p5.48xlarge",capacity_type="spot"}`, 0)},
			s.sample("stock-out"), twoSlices, outcome{"stock-out/in-stock": `Closed 0 for {flavor="spot"}`}},
		{"many slices by day", nil, s.sample("nights"), asksFor("nvidia.com/mig-1g.10gb: 17"), outcome{"nights/nights": "Closed"}},
		{"slices under caps that do not count them", nil, caps, twoSlices,
			outcome{"tenants": "Closed", "users": "Closed", "gpu-hours": "Closed", "spend/no-slices": "Closed"}},
		{"a whole GPU, and 0 slices, under those caps", nil, caps, asksFor("nvidia.com/gpu: 1, nvidia.com/mig-1g.10gb: 0"),
			outcome{"tenants": "Open", "users": "Open", "gpu-hours": "Open", "spend/no-slices": "Skipped"}},
	})
}
