package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func (s *scenario) sample(name string) string {
	s.Helper()
	content, err := os.ReadFile(filepath.Join(bed.Root, "config", "samples", name+".yaml"))
	s.must(err)
	return string(content) + "\n---\n"
}

// providerAt is the samples' provider, asking about a moment in the past.
func (s *scenario) providerAt(url string, moment time.Time) string {
	fields := fmt.Sprintf("%s\n    queryParams: {time: '%d'}", url, moment.Unix())
	return strings.Replace(s.sample("provider"), "http://prometheus-operated.monitoring:9090", fields, 1)
}

// An outcome is each gate's state and message, by policy/gate, and each policy's state, by its name.
type outcome map[string]string

// A launcher that uses nothing comes first, and two licensed workers after it.
const sampleJob = `
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {name: solve, namespace: team-a, labels: {kueue.x-k8s.io/max-exec-time-seconds: "86400"}}
spec:
  mpiReplicaSpecs:
    Launcher: {template: {metadata: {annotations: {example.com/output-gib: "0"}}, spec: {containers: [{name: main}]}}}
    Worker:
      replicas: 2
      template:
        metadata: {labels: {example.com/licence: cfd}, annotations: {example.com/output-gib: "50"}}
        spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}
`

func (s *scenario) judgeSamples(manifests string) outcome {
	s.Helper()
	return s.judgeJob(manifests, sampleJob)
}

func (s *scenario) judgeJob(manifests, job string) outcome {
	s.Helper()
	output, _ := s.check(manifests+job, "--flavor=spot", "--at=2027-01-05T12:00Z", "-o=json")
	var result struct {
		Problems, Warnings []any
		Policies           []struct {
			Name, State string
			Gates       []struct{ Name, State, Message string }
		}
	}
	if err := json.Unmarshal([]byte(output), &result); err != nil || result.Problems != nil || result.Warnings != nil {
		s.Fatal(output)
	}
	have := outcome{}
	for _, p := range result.Policies {
		have[p.Name] = p.State
		for _, gate := range p.Gates {
			have[p.Name+"/"+gate.Name] = gate.State + " " + gate.Message
		}
	}
	return have
}

// sampleAnswers has how each gate's verdict begins in a busy world, and in an idle one.
var sampleAnswers = map[string][2]string{
	"carbon/intensity":           {"Closed 310 at", "Open 100 at"},
	"database/connections":       {"Closed needs 12, 7 free", "Open needs 12, 97 free"},
	"gpu-health/temperature":     {"Closed 90 at", "Open 35 at"},
	"gpu-health/healthy-gpus":    {"Closed needs 2, 1 free", "Open needs 2, 3 free"},
	"licences/seats":             {`Closed needs 2, 1 free for {app="cfd"}`, `Open needs 2, 20 free for {app="cfd"}`},
	"power/watts":                {"Closed needs 1400, 1000 free", "Open needs 1400, 118000 free"},
	"power/coverage":             {"Closed 0.5 at", "Open 1 at"},
	"power-cap/watts":            {"Closed needs 1400, 1000 free", "Open needs 1400, 118000 free"},
	"power-cap/coverage":         {"Closed 0.5 at", "Open 1 at"},
	"resource-quota/gpus":        {`Closed needs 2, 1 free for {namespace="team-a",`, `Open needs 2, 8 free for {namespace="team-a",`},
	"resource-quota/exporter-up": {"Open 2 at", "Open 2 at"},
	"spend/dollars":              {`Closed 576 for {namespace="team-a"}`, `Open 72 for {namespace="team-a"}`},
	"spend/opencost-up":          {"Open 1 at", "Open 1 at"},
	"spot-price/price":           {"Closed 15 at", "Open 9.5 at"},
	"stock-out/in-stock":         {`Closed 0 for {flavor="spot"}`, `Open 1 for {flavor="spot"}`},
	"storage/latency":            {"Closed 0.08 at", "Open 0 at"},
	"storage/slow-ops":           {"Closed 12 at", "Open 0 at"},
	"storage/health":             {"Closed 2 at", "Open 1 at"},
	"storage/space":              {"Closed needs 153, 100 free", "Open needs 153, 800 free"},
	"tiers/batch":                {"Closed 100 at", "Open 0 at"},
	"tiers/production":           {"Closed 100 at", "Open 0 at"},
}

func TestTheSamplesAreRightWhateverTheirExportersSend(t *testing.T) {
	s := parallel(t)
	worlds := sampleWorlds()
	url, policies := s.prometheusWith(worlds), ""
	for _, name := range strings.Fields("carbon database gpu-health licences power power-cap resource-quota spend spot-price stock-out storage tiers") {
		policies += s.sample(name)
	}
	for i, w := range worlds {
		have := s.judgeSamples(s.providerAt(url, timeOfWorld(i)) + policies)
		for gate, answers := range sampleAnswers {
			want := answers[w.load]
			right := strings.HasPrefix(have[gate], want)
			switch {
			case w.silentFor > 0:
				// Carbon is the exception: its samples are hours old when they are new, and it admits when it does not know.
				want = "no Open policy"
				right = have[path.Dir(gate)] != "Open" || gate == "carbon/intensity"
			case w.spiked:
				// Room is judged at its worst, and so may shrink for as long as the query's range.
				right = strings.HasPrefix(have[gate], "Open") || strings.HasPrefix(want, "Open needs")
			case w.lie != nil && w.load == busy:
				right = strings.HasPrefix(want, "Open") || !strings.HasPrefix(have[gate], "Open") || gate == "carbon/intensity" && strings.Contains(have[gate], "plausible")
			case w.lie != nil:
				right = strings.HasPrefix(have[gate], "Open")
			}
			if !right {
				t.Errorf("%s: %s: want %q, have %q", w.name, gate, want, have[gate])
			}
		}
	}
}

func TestTheSamplesThatReadNothingCountEveryPodSet(t *testing.T) {
	s := parallel(t)
	team := "{apiVersion: v1, kind: Namespace, metadata: {name: team-a, labels: {team: a}}}\n---\n"
	have := s.judgeSamples(team + s.sample("nights") + s.sample("maintenance") + s.sample("users") + s.sample("gpu-hours") + strings.Replace(s.sample("tenants"), "gpu: 16", "gpu: 1", 1))
	for gate, want := range map[string]string{
		"nights/nights": "Skipped", "maintenance/pausable": "Skipped", "maintenance/others": "Open",
		"users/user":          `Open fits the limits of tenant "team-a/unnamed"`,
		"gpu-hours/gpu-hours": "Open needs 48 hours", "tenants/team": "Closed needs 2 ",
	} {
		if !strings.HasPrefix(have[gate], want) {
			t.Errorf("%s: want %q, have %q", gate, want, have[gate])
		}
	}
}

func TestNoSampleRejectsOrLetsADeadlinePassEveryGate(t *testing.T) {
	s := parallel(t)
	files, err := filepath.Glob(filepath.Join(bed.Root, "config", "samples", "*.yaml"))
	s.must(err)
	deadlines := 0
	for _, file := range files {
		content, err := os.ReadFile(file)
		s.must(err)
		for document := range strings.SplitSeq(string(content), "\n---\n") {
			var policy v1alpha1.GatePolicy
			s.must(yaml.Unmarshal([]byte(document), &policy))
			deadline := policy.Spec.Deadline
			if deadline == nil {
				continue
			}
			deadlines++
			if deadline.Then != v1alpha1.DeadlineAdmit || len(deadline.Gates) == 0 {
				t.Errorf("%s has the deadline %+v", filepath.Base(file), *deadline)
			}
		}
	}
	if deadlines == 0 {
		t.Error("no sample has a deadline, so nothing was tested")
	}
}

func TestTheAlertSampleFollowsARealAlertmanager(t *testing.T) {
	s := parallel(t)
	dir, address := s.TempDir(), testbed.FreeAddress()
	s.must(os.WriteFile(filepath.Join(dir, "config.yaml"), []byte("{route: {receiver: none}, receivers: [{name: none}]}"), 0o600))
	server, err := bed.Run(s.Context(), "alertmanager", testbed.Answers("http://"+address+"/-/ready", ""),
		"--config.file="+filepath.Join(dir, "config.yaml"), "--storage.path="+dir, "--web.listen-address="+address, "--cluster.listen-address=")
	s.must(err)
	s.Cleanup(server.Kill)
	sample := strings.Replace(s.sample("alert"), "alertmanager-operated.monitoring:9093", address, 1)
	want := func(situation, state string) {
		t.Helper()
		s.eventually(func() error {
			have := s.judgeSamples(sample)
			return unless(have["alert"] == state, "%s: want %s, have %v", situation, state, have)
		})
	}
	want("nothing sends alerts", "Closed")
	s.post("http://"+address+"/api/v2/alerts", `[{"labels": {"alertname": "Watchdog"}}, {"labels": {"alertname": "Minor"}}]`)
	want("all is well", "Open")
	s.post("http://"+address+"/api/v2/alerts", `[{"labels": {"alertname": "StorageDown", "hold_jobs": "true"}}]`)
	want("an alert fires", "Closed")
	s.post("http://"+address+"/api/v2/silences", fmt.Sprintf(`{"matchers": [{"name": "alertname", "value": "StorageDown", "isRegex": false}],
		"startsAt": %q, "endsAt": %q, "createdBy": "test", "comment": "known"}`, time.Now().Format(time.RFC3339), time.Now().Add(time.Hour).Format(time.RFC3339)))
	want("it is silenced", "Open")
	server.Kill()
	want("Alertmanager is gone", "Unknown")
}

func (s *scenario) post(url, body string) {
	s.Helper()
	reply, err := http.Post(url, "application/json", strings.NewReader(body))
	s.must(err)
	s.must(errors.Join(reply.Body.Close(), unless(reply.StatusCode/100 == 2, "%s answered %s", url, reply.Status)))
}

func TestTheTiersSampleCostsOneQuery(t *testing.T) {
	s := parallel(t)
	s.set("DCGM_FI_DEV_GPU_UTIL", 95)
	s.class("production", 1000)
	s.class("critical", 2000)
	applyWith := func(ttl string) {
		edits := strings.NewReplacer("provider: prometheus", "provider: NAME\n    ttl: "+ttl, "name: tiers", "name: NAME", "[3m]", "[3s]")
		s.apply(edits.Replace(s.sample("tiers")) + testbed.CheckManifest("NAME"))
	}
	applyWith("1h")
	s.checks = append(s.checks, s.name)
	s.queue(testbed.Queue{GPUs: 8, Namespaces: []string{"NAME", "oncall"}})
	s.submit("batch")
	s.submit("production", priority("production"), s.in("oncall", "NAME"))
	s.submit("upstart", priority("production"))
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
	s.await("production", admitted)
	s.remains("batch", 3*time.Second, s.held("batch: "))
	s.await("upstart", s.held("batch: "))
	s.await("pretender", s.held("batch: "))
	s.set("DCGM_FI_DEV_GPU_UTIL", 70)
	s.await("batch", admitted)
}

func TestTheStockOutSampleSendsAJobToTheFlavorThatHasMachines(t *testing.T) {
	s := parallel(t)
	offering := func(zone string, available float64) {
		s.set(offeringAvailable+`{instance_type="p5.48xlarge",capacity_type="on-demand",zone="`+zone+`"}`, available)
	}
	backoff := func(group, reason string, value float64) {
		s.set(`cluster_autoscaler_node_group_backoff_status{node_group="`+group+`",reason="`+reason+`"}`, value)
	}
	offering("a", 0)
	offering("b", 0)
	backoff("a100-a", "", 0)
	backoff("a100-a", "OutOfResource", 1)
	backoff("a100-b", "", 0)
	edits := strings.NewReplacer("provider: prometheus", "provider: NAME\n    ttl: 1s", "name: stock-out", "name: NAME", "[2m]", "[3s]",
		`"h100"`, `"NAME"`, `"a100"`, `"NAME-a100"`)
	s.apply(edits.Replace(s.sample("stock-out")) + testbed.CheckManifest("NAME"))
	s.checks = append(s.checks, s.name)
	s.queue(testbed.Queue{GPUs: 8, SecondFlavor: s.named("NAME-a100")})
	s.submit("steered")
	s.await("steered", s.runsOn("NAME-a100"))

	backoff("a100-b", "OutOfResource", 1)
	sample := strings.Replace(s.sample("provider"), "http://prometheus-operated.monitoring:9090", prometheus.URL, 1) + s.sample("stock-out")
	s.eventually(func() error {
		output, _ := s.check(sample+sampleJob, "--flavor=a100")
		return unless(strings.Contains(output, `0 for {flavor="a100"}`), "%s", output)
	})
	// The policy's own reading is up to one TTL older.
	time.Sleep(2 * time.Second)
	s.submit("waiting")
	s.await("waiting", s.held("in-stock: 0 for"))
	offering("b", 1)
	s.await("waiting", s.runsOn("NAME"))
}

func TestNoAnnotationGetsAJobPastTheStorageSample(t *testing.T) {
	s := parallel(t)
	full := strings.Replace(s.sample("provider"), "http://prometheus-operated.monitoring:9090", prometheus.URL, 1)
	s.set(`ceph_osd_stat_bytes{ceph_daemon="NAME"}`, 100)
	s.set(`ceph_osd_stat_bytes_used{ceph_daemon="NAME"}`, 100)
	for annotations, want := range map[string]string{
		`{}`:                              "no such key: example.com/output-gib",
		`{example.com/output-gib: "0"}`:   "needs 3, 0 free",
		`{example.com/output-gib: "-5"}`:  "needs 3, 0 free",
		`{example.com/output-gib: "NaN"}`: "demand ",
	} {
		job := `{apiVersion: batch/v1, kind: Job, metadata: {name: load},
  spec: {template: {metadata: {annotations: ` + annotations + `}, spec: {containers: [{name: main}]}}}}`
		if output, _ := s.check(full + s.sample("storage") + job); !strings.Contains(output, want) {
			t.Errorf("%s: want %q, have\n%s", annotations, want, output)
		}
	}
}

func TestAnOversizedJobDoesNotBlockTheLicencesSample(t *testing.T) {
	s := parallel(t)
	s.set(`flexlm_feature_issued{app="NAME",name="solver"}`, 2)
	s.set(`flexlm_feature_used{app="NAME",name="solver"}`, 0)
	s.set(`flexlm_server_status{app="NAME"}`, 1)
	edits := strings.NewReplacer("provider: prometheus", "provider: NAME", "name: licences", "name: NAME")
	s.apply(edits.Replace(s.sample("licences")) + testbed.CheckManifest("NAME"))
	s.checks = append(s.checks, s.name)
	s.queue(testbed.Queue{GPUs: 8})
	licensed := func(job *batchv1.Job) {
		metav1.SetMetaDataLabel(&job.Spec.Template.ObjectMeta, "example.com/licence", s.name)
	}
	s.submit("oversized", licensed, pods(3))
	s.await("oversized", s.held("needs 3, 2 free"))
	s.submit("small", licensed)
	s.await("small", admitted)
}
