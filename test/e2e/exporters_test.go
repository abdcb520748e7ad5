package e2e

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

const (
	busy = iota
	idle

	scrapeInterval    = 30 * time.Second
	offeringAvailable = "karpenter_cloudprovider_instance_type_offering_available"
)

var absent = math.NaN()

// exporters has the samples' metrics under their real names, each with its value in a busy world and in an idle one.
// For a counter, that is its rise at each scrape.
var exporters = []struct {
	name, labels string
	values       [2]float64
}{
	{"DCGM_FI_DEV_GPU_TEMP", `UUID="a",modelName="NVIDIA H100"`, [2]float64{70, 35}},
	{"DCGM_FI_DEV_GPU_TEMP", `UUID="b",modelName="NVIDIA H100"`, [2]float64{75, 30}},
	{"DCGM_FI_DEV_GPU_TEMP", `UUID="c",modelName="NVIDIA H100",namespace="team-b",pod="train"`, [2]float64{90, absent}},
	{"DCGM_FI_DEV_GPU_TEMP", `UUID="c",modelName="NVIDIA H100"`, [2]float64{absent, 30}},
	{"DCGM_EXP_XID_ERRORS_COUNT", `UUID="b",xid="79"`, [2]float64{1, absent}},
	{"DCGM_FI_DEV_GPU_UTIL", `UUID="a"`, [2]float64{100, 0}},
	{"DCGM_FI_DEV_GPU_UTIL", `UUID="b"`, [2]float64{100, 0}},
	{"DCGM_FI_DEV_GPU_UTIL", `UUID="c"`, [2]float64{100, 0}},
	{"ceph_osd_op_latency_sum", `ceph_daemon="osd.0"`, [2]float64{480, 0}},
	{"ceph_osd_op_latency_count", `ceph_daemon="osd.0"`, [2]float64{6000, 0}},
	{"ceph_healthcheck_slow_ops", `job="mgr"`, [2]float64{12, 0}},
	{"ceph_health_status", `job="mgr"`, [2]float64{2, 1}},
	{"ceph_osd_stat_bytes", `ceph_daemon="osd.0"`, [2]float64{1000 << 30, 1000 << 30}},
	{"ceph_osd_stat_bytes_used", `ceph_daemon="osd.0"`, [2]float64{700 << 30, 0}},
	{"pg_settings_max_connections", `job="features-db"`, [2]float64{100, 100}},
	{"pg_settings_superuser_reserved_connections", `job="features-db"`, [2]float64{3, 3}},
	{"pg_stat_activity_count", `job="features-db",state="active"`, [2]float64{60, 0}},
	{"pg_stat_activity_count", `job="features-db",state="idle"`, [2]float64{30, 0}},
	{"flexlm_feature_issued", `app="cfd",name="solver"`, [2]float64{20, 20}},
	{"flexlm_feature_used", `app="cfd",name="solver"`, [2]float64{19, 0}},
	{"flexlm_server_status", `app="cfd",fqdn="licences"`, [2]float64{1, 1}},
	{"ipmi_dcmi_power_consumption_watts", `row="a",instance="bmc-1"`, [2]float64{119000, 1000}},
	{"ipmi_dcmi_power_consumption_watts", `row="a",instance="bmc-2"`, [2]float64{absent, 1000}},
	{"site_power_limit_watts", `site="a"`, [2]float64{120000, 120000}},
	{"up", `job="ipmi",row="a",instance="bmc-1"`, [2]float64{1, 1}},
	{"up", `job="ipmi",row="a",instance="bmc-2"`, [2]float64{0, 1}},
	{"grid_intensity_carbon_average", `location="DE",provider="ElectricityMaps"`, [2]float64{310, 100}},
	{"container_gpu_allocation", `namespace="team-a",pod="train",container="main",node="n"`, [2]float64{8, 1}},
	{"node_gpu_hourly_cost", `node="n"`, [2]float64{3, 3}},
	{"aws_spot_current_price", `instance_type="p4d.24xlarge",region="us-east-1",product_description="Linux/UNIX"`, [2]float64{15, 9.5}},
	{"aws_spot_scrape_error", `job="spot"`, [2]float64{0, 0}},
	{"kube_resourcequota", `namespace="team-a",resourcequota="q",resource="requests.nvidia.com/gpu",type="hard"`, [2]float64{8, 8}},
	{"kube_resourcequota", `namespace="team-a",resourcequota="q",resource="requests.nvidia.com/gpu",type="used"`, [2]float64{7, 0}},
	{offeringAvailable, `instance_type="p5.48xlarge",capacity_type="spot",zone="a"`, [2]float64{0, 1}},
	{offeringAvailable, `instance_type="p5.48xlarge",capacity_type="spot",zone="b"`, [2]float64{0, 0}},
}

// A world is one way in which all the exporters behave, up to the moment of the query.
type world struct {
	name     string
	load     int
	honoured bool
	// silentFor is how long ago the last samples came.
	silentFor time.Duration
	// replaced adds the series of an earlier pod of each exporter, which ended a scrape ago.
	replaced bool
	lie      *lie
	// spiked is set if the lie is a value that could be true.
	spiked bool
}

// A lie is one false sample, in every fourth series. No sample reads more than four, so each meets one lie at a time.
type lie struct {
	nth   int
	value float64
	ago   time.Duration
}

func sampleWorlds() (worlds []world) {
	for load, name := range []string{"busy", "idle"} {
		worlds = append(worlds,
			world{name: name + ", labels honoured", load: load, honoured: true},
			world{name: name + ", labels not honoured", load: load},
			world{name: name + ", an old series beside each fresh one", load: load, replaced: true})
	}
	worlds = append(worlds, world{name: "hung", load: idle, silentFor: 4 * time.Minute}, world{name: "gone", load: idle, silentFor: 25 * time.Hour})
	for nth := range 4 {
		worlds = append(worlds,
			world{name: fmt.Sprint("busy, a false 0 in series ", nth), load: busy, lie: &lie{nth, 0, 0}},
			world{name: fmt.Sprint("busy, a false 1e15 in series ", nth), load: busy, lie: &lie{nth, 1e15, 0}},
			world{name: fmt.Sprint("idle, a false 1e15 some minutes ago in series ", nth), load: idle, lie: &lie{nth, 1e15, 11 * time.Minute}},
			world{name: fmt.Sprint("idle, a spike in series ", nth), load: idle, lie: &lie{nth, 100, scrapeInterval}, spiked: true})
	}
	return worlds
}

// timeOfWorld keeps the worlds apart by more than any query looks back. It is off the steps of a subquery, since
// Prometheus 2 and 3 differ on whether a range includes its start.
func timeOfWorld(i int) time.Time {
	return time.Date(2026, 1, 2, 0, 1, 0, 0, time.UTC).Add(time.Duration(i) * 25 * time.Hour)
}

// scraped adds the labels of the exporter's pod, as Prometheus does. A prober's instance is what it probed.
func scraped(labels string, honoured bool, pod int) string {
	for _, target := range [][2]string{
		{"namespace", "monitoring"}, {"pod", fmt.Sprint("dcgm-exporter-", pod)}, {"container", "exporter"}, {"app", "exporter"}, {"instance", fmt.Sprint("10.0.0.", pod)},
	} {
		if strings.Contains(","+labels, ","+target[0]+"=") {
			if honoured || target[0] == "instance" {
				continue
			}
			labels = strings.Replace(","+labels, ","+target[0]+"=", ",exported_"+target[0]+"=", 1)[1:]
		}
		labels += fmt.Sprintf(",%s=%q", target[0], target[1])
	}
	return labels
}

// write gives a day of samples, sparse but for the last minutes.
func (w world) write(out *strings.Builder, end time.Time, pod int, endsAgo time.Duration) {
	for i, series := range exporters {
		value, labels := series.values[w.load], scraped(series.labels, w.honoured, pod)
		for ago := 24 * time.Hour; ago >= endsAgo && !math.IsNaN(value); ago -= scrapeInterval {
			if ago > 15*time.Minute && (ago%(5*time.Minute) != 0 || !strings.Contains(series.labels, "node=")) {
				continue
			}
			sample := value
			if strings.HasPrefix(series.name, "ceph_osd_op_") {
				sample *= float64((24*time.Hour - ago) / scrapeInterval)
			}
			if w.lie != nil && w.lie.nth == i%4 && w.lie.ago == ago {
				sample = w.lie.value
			}
			fmt.Fprintf(out, "%s{%s} %v %d\n", series.name, labels, sample, end.Add(-ago).Unix())
		}
	}
}

// prometheusWith starts a Prometheus whose history holds the worlds, one after another.
func (s *scenario) prometheusWith(worlds []world) string {
	var samples strings.Builder
	for i, w := range worlds {
		w.write(&samples, timeOfWorld(i), 1, w.silentFor)
		if w.replaced {
			w.write(&samples, timeOfWorld(i), 2, scrapeInterval)
		}
	}
	return s.prometheusOf(samples.String())
}

// prometheusOf starts a Prometheus that holds the samples, which are in the OpenMetrics format.
func (s *scenario) prometheusOf(samples string) string {
	dir, address := s.TempDir(), testbed.FreeAddress()
	s.must(os.WriteFile(filepath.Join(dir, "samples"), []byte(samples+"# EOF\n"), 0o600))
	s.must(os.WriteFile(filepath.Join(dir, "empty.yaml"), nil, 0o600))
	if output, err := exec.CommandContext(s.Context(), filepath.Join(bed.Root, ".cache", "bin", "promtool"), "tsdb", "create-blocks-from", "openmetrics",
		"--max-block-duration=2000h", filepath.Join(dir, "samples"), filepath.Join(dir, "data")).CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, output)
	}
	server, err := bed.Run(s.Context(), "prometheus", testbed.Answers("http://"+address+"/-/ready", ""), "--storage.tsdb.retention.time=100y",
		"--config.file="+filepath.Join(dir, "empty.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+address)
	s.must(err)
	s.Cleanup(server.Kill)
	return "http://" + address
}
