package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/test/internal/testbed"
)

func (s *scenario) sample(name string) string {
	s.Helper()
	content, err := os.ReadFile(filepath.Join(bed.Root, "config", "samples", name+".yaml"))
	s.must(err)
	return string(content) + "\n---\n"
}

// exporters is a day of each sample's metrics under their real names: a value, and for counters its rise each minute.
var exporters = map[string][2]float64{
	`DCGM_FI_DEV_GPU_TEMP{UUID="a",modelName="NVIDIA H100"}`:                                                   {70},
	`DCGM_FI_DEV_GPU_TEMP{UUID="b",modelName="NVIDIA H100"}`:                                                   {75},
	`DCGM_FI_DEV_GPU_TEMP{UUID="c",modelName="NVIDIA H100",pod="busy"}`:                                        {77},
	`DCGM_FI_DEV_GPU_TEMP{UUID="d",modelName="NVIDIA L4"}`:                                                     {95},
	`DCGM_EXP_XID_ERRORS_COUNT{UUID="b",xid="79"}`:                                                             {1},
	`ceph_osd_op_latency_sum{osd="0"}`:                                                                         {0, 480},
	`ceph_osd_op_latency_count{osd="0"}`:                                                                       {0, 6000},
	`ceph_osd_stat_bytes{osd="0"}`:                                                                             {1000 << 30},
	`ceph_osd_stat_bytes_used{osd="0"}`:                                                                        {500 << 30},
	`pg_settings_max_connections{job="features-db"}`:                                                           {100},
	`pg_settings_superuser_reserved_connections{job="features-db"}`:                                            {3},
	`pg_stat_activity_count{job="features-db",state="idle"}`:                                                   {90},
	`flexlm_feature_issued{app="cfd",name="solver"}`:                                                           {20},
	`flexlm_feature_used{app="cfd",name="solver"}`:                                                             {17},
	`flexlm_server_status{app="cfd"}`:                                                                          {1},
	`ipmi_dcmi_power_consumption_watts{row="a",instance="1"}`:                                                  {100000},
	`up{job="ipmi",row="a",instance="1"}`:                                                                      {1},
	`up{job="ipmi",row="a",instance="2"}`:                                                                      {0},
	`grid_intensity_carbon_average{location="DE",provider="ElectricityMaps"}`:                                  {310},
	`container_gpu_allocation{namespace="opencost",exported_namespace="team-a",node="n"}`:                      {8},
	`node_gpu_hourly_cost{node="n"}`:                                                                           {3},
	`aws_spot_current_price{instance_type="p4d.24xlarge",region="us-east-1",product_description="Linux/UNIX"}`: {9.5},
	`aws_spot_scrape_error{}`:                                                                                  {0},
}

// prometheusWithExporters loads the series up to a moment ago, and a little beyond so that they stay fresh.
func (s *scenario) prometheusWithExporters() string {
	var samples strings.Builder
	for series, shape := range exporters {
		for minute := range 24*60 + 15 {
			fmt.Fprintln(&samples, series, shape[0]+shape[1]*float64(minute), time.Now().Truncate(time.Minute).Unix()+int64(minute-24*60-5)*60)
		}
	}
	dir, address := s.TempDir(), testbed.FreeAddress()
	s.must(os.WriteFile(filepath.Join(dir, "samples"), []byte(samples.String()+"# EOF\n"), 0o600))
	s.must(os.WriteFile(filepath.Join(dir, "empty.yaml"), nil, 0o600))
	if output, err := exec.CommandContext(s.Context(), filepath.Join(bed.Root, ".cache", "bin", "promtool"), "tsdb", "create-blocks-from", "openmetrics",
		"--max-block-duration=72h", filepath.Join(dir, "samples"), filepath.Join(dir, "data")).CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, output)
	}
	server, err := bed.Run(s.Context(), "prometheus", testbed.Answers("http://"+address+"/-/ready", ""),
		"--config.file="+filepath.Join(dir, "empty.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+address)
	s.must(err)
	s.Cleanup(server.Kill)
	return "http://" + address
}

func TestTheSamplesGiveTheRightAnswersOnARealPrometheus(t *testing.T) {
	s := parallel(t)
	provider := strings.Replace(s.sample("provider"), "http://prometheus-operated.monitoring:9090", s.prometheusWithExporters(), 1)
	job := testbed.NewJob("team-a", "train", "queue", 1)
	job.APIVersion, job.Kind, job.Spec.Parallelism = "batch/v1", "Job", new(int32(2))
	job.Spec.Template.Labels = map[string]string{"example.com/licence": "cfd"}
	job.Spec.Template.Annotations = map[string]string{"example.com/output-gib": "50"}
	manifest, err := yaml.Marshal(job)
	s.must(err)
	for sample, want := range map[string]struct {
		status int
		lines  []string
	}{
		"gpu-health": {0, []string{"temperature Open 77 at", "healthy-gpus Open needs 2, 2 free"}},
		"storage":    {1, []string{"latency Closed 0.08 at", "space Open needs 150, 300 free"}},
		"database":   {1, []string{"connections Closed needs 8, 7 free"}},
		"licences":   {0, []string{`seats Open needs 2, 3 free for {app="cfd"}`}},
		"power":      {1, []string{"watts Open needs 1400, 20000 free", "coverage Closed 0.5 at"}},
		"carbon":     {1, []string{"intensity Closed 310 at"}},
		"spend":      {1, []string{`dollars Closed 576 for {namespace="team-a"}`, "opencost-up Open 1 at"}},
		"nights":     {0, []string{"nights Skipped"}},
		"gpu-hours":  {0, []string{"gpu-hours Open needs 48 hours"}},
		"spot-price": {0, []string{"price Open 9.5 at"}},
	} {
		output, status := s.check(provider+s.sample(sample)+string(manifest), "--flavor=spot", "--at=2027-01-05T12:00Z")
		if status != want.status || !containsAll(strings.Join(strings.Fields(output), " "), want.lines...) {
			t.Errorf("%s: want status %d and %q, have %d and\n%s", sample, want.status, want.lines, status, output)
		}
	}
}

func TestTheTiersSampleCostsOneQuery(t *testing.T) {
	s := parallel(t)
	s.set("DCGM_FI_DEV_GPU_UTIL", 95)
	s.class("production", 1000)
	s.class("critical", 2000)
	applyWith := func(ttl string) {
		edits := strings.NewReplacer("provider: prometheus", "provider: NAME\n    ttl: "+ttl, "name: tiers", "name: NAME")
		s.apply(edits.Replace(s.sample("tiers")) + testbed.CheckManifest("NAME"))
	}
	applyWith("1h")
	s.checks = append(s.checks, s.name)
	s.queue(testbed.Queue{GPUs: 8, Namespaces: []string{"NAME", "oncall"}})
	s.submit("batch")
	s.submit("production", priority("production"))
	s.submit("pretender", priority("critical"))
	s.submit("critical", priority("critical"), s.in("oncall", "NAME"))
	s.await("critical", admitted)
	s.await("pretender", s.held("production: 95"))
	s.await("batch", s.held("batch: 95", "needs at most 70; production: 95"))
	if queries := s.backend.queriesSince(time.Time{}); queries != 1 {
		t.Errorf("%d queries in one TTL", queries)
	}
	applyWith("1s")
	s.set("DCGM_FI_DEV_GPU_UTIL", 80)
	s.eventually(s.count(admitted, 3))
	s.remains("batch", 3*time.Second, s.held("batch: "))
	s.set("DCGM_FI_DEV_GPU_UTIL", 70)
	s.await("batch", admitted)
}
