package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const eightGPUs = `{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: gpus}, spec: {namespaceSelector: {},
  resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}]}]}}
---
`

func policyWith(spec string) string {
	return "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: p}, spec: {" + spec + "}}\n---\n"
}

func saved(t *testing.T, content string) string {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

type simulated struct {
	Finished, Pauses     int
	Seconds, PausedHours float64
	Tenants, Gates       []struct {
		Name            string
		MeanWaitSeconds float64
	}
	Stuck   []struct{ Reason string }
	Against *simulated
}

func simulateJSON(t *testing.T, files, jobs, flags string) (result simulated) {
	t.Helper()
	output, status := enter(t, "sluice simulate -o json -f - --jobs "+saved(t, jobs)+flags, files)
	if err := json.Unmarshal([]byte(output[max(0, strings.Index(output, "{")):]), &result); err != nil || status != 0 {
		t.Fatalf("it exits %d with %s", status, output)
	}
	return result
}

// The traces begin on a Monday at midnight. Each wait was worked out on paper.
func TestSimulateGivesTheWaitsOfEachKindOfGate(t *testing.T) {
	const header, cap4 = "submitted,tenant,gpus,duration,maxRun,priority\n", "{name: cap, tenantQuota: {limits: {nvidia.com/gpu: 4}}}"
	for name, c := range map[string]struct {
		spec, jobs string
		// minutes is the mean wait of tenant a, and end when the last job ends.
		minutes, end float64
		heldBy       string
	}{
		"Kueue's quota":         {"gates: [" + cap4 + "]", "0,b,4,1h,,\n0,c,4,1h,,\n10m,a,4,1h,,", 50, 120, "(Kueue's quota)"},
		"a cap":                 {"gates: [" + cap4 + "]", "0,a,4,1h,,\n0,a,4,1h,,\n0,b,4,1h,,", 30, 120, "p/cap"},
		"a small job overtakes": {"gates: [" + cap4 + "]", "0,a,3,1h,,\n1m,a,4,1h,,\n2m,a,1,10m,,", 59.0 / 3, 120, "p/cap"},
		"but not in StrictFIFO": {"queueing: StrictFIFO, gates: [" + cap4 + "]", "0,a,3,1h,,\n1m,a,4,1h,,\n2m,a,1,10m,,", 59, 130, "p/cap"},
		"priority":              {"gates: [" + cap4 + "]", "0,a,4,1h,,\n1m,a,4,1h,,\n2m,a,4,2h,,9", (0 + 179 + 58) / 3.0, 240, "p/cap"},
		"a run time ends a job": {"gates: [" + cap4 + "]", "0,a,4,9h,1h,\n0,a,4,1h,,", 30, 120, "p/cap"},
		"a schedule":            {`gates: [{name: night, schedule: {open: [{from: "22:00"}]}}]`, "0,a,1,1h,,", 22 * 60, 23 * 60, "p/night"},
		"a budget":              {"gates: [{name: hours, budget: {limits: {nvidia.com/gpu: 8}, per: Day}}]", "0,a,8,1h,1h,\n2h,a,8,1h,1h,", 11 * 60, 25 * 60, "p/hours"},
		"rampUp":                {"rampUp: {workloads: 1, per: 1h}, gates: [" + cap4 + "]", "0,a,1,1m,,\n0,a,1,1m,,\n0,a,1,1m,,", 60, 121, "p/rampUp"},
	} {
		t.Run(name, func(t *testing.T) {
			result := simulateJSON(t, eightGPUs+policyWith(c.spec), header+c.jobs, "")
			near := func(seconds, minutes float64) bool { return seconds >= minutes*60-0.01 && seconds <= minutes*60+5 }
			if !near(result.Tenants[0].MeanWaitSeconds, c.minutes) || !near(result.Seconds, c.end) || !strings.Contains(fmt.Sprint(result.Gates), c.heldBy) {
				t.Errorf("want a wait of %vm by %s and an end at %vm, have %+v", c.minutes, c.heldBy, c.end, result)
			}
		})
	}
}

func TestSimulateSaysWhyJobsNeverStartAndWhatPausesCost(t *testing.T) {
	const gates = `gates: [{name: cap, tenantQuota: {limits: {nvidia.com/gpu: 4}, overrides: [{tenant: big, limits: {nvidia.com/gpu: 99}}]}},
  {name: repair, schedule: {closed: [{from: "2026-01-05T01:00", to: "2026-01-05T03:00"}]}, pause: {jobs: "true", after: 0s}}]`
	const jobs = "submitted,tenant,gpus,duration\n0,a,1,2h\n0,a,5,1h\n0,big,9,1h\n"
	result := simulateJSON(t, eightGPUs+policyWith(gates), jobs, "")
	stuck := fmt.Sprint(result.Stuck)
	if result.Finished != 1 || result.Pauses != 1 || result.PausedHours != 2 || result.Seconds != 4*3600 ||
		!strings.Contains(stuck, "p/cap: needs 5 nvidia.com/gpu, more than the whole limit") || !strings.Contains(stuck, "Kueue: ") {
		t.Errorf("%+v", result)
	}
	alone := simulateJSON(t, eightGPUs+policyWith(gates), "submitted,tenant,gpus,duration\n0,a,1,2h\n", "")
	if alone.Pauses != 1 || alone.PausedHours != 2 {
		t.Errorf("with no job waiting: %+v", alone)
	}
	rejecting := policyWith(`deadline: {after: 1h, then: Reject}, gates: [{name: cap, tenantQuota: {limits: {nvidia.com/gpu: 4}}}]`)
	result = simulateJSON(t, eightGPUs+rejecting, "submitted,tenant,gpus,duration\n0,a,4,2h\n0,a,4,1h\n", "")
	if result.Finished != 1 || !strings.Contains(fmt.Sprint(result.Stuck), "rejected past its deadline, at p/cap") {
		t.Errorf("%+v", result)
	}
}

func TestSimulateSaysWhereItMadeSomethingElseOfAJob(t *testing.T) {
	files := eightGPUs + policyWith("gates: [{name: cap, tenantQuota: {limits: {nvidia.com/gpu: 4}}}]")
	notes, _ := enter(t, "sluice simulate -f - --jobs "+saved(t, "submitted,tenant,gpus,duration,maxRun,queue\n0,a,1,2h,1h,other\n"), files)
	if !strings.Contains(notes, "not in the files: other") || !strings.Contains(notes, "stopped 1 of the jobs early") {
		t.Error(notes)
	}
	output, _ := enter(t, "sluice simulate -f - --jobs "+saved(t, "submitted,tenant,gpus,duration\n0,a,,2h\n"), files)
	if !strings.Contains(output, "line 2: nvidia.com/gpu: is empty") {
		t.Error(output)
	}
}

func TestSimulateComparesTwoPoliciesAndGivesTheSameBytesEachTime(t *testing.T) {
	const folder = "../../../../config/what-if/"
	line := "sluice simulate -f " + folder + "queue.yaml -f " + folder + "cap-24.yaml --against " + folder + "cap-48.yaml --jobs " + folder + "jobs.csv"
	lines := func() (kept []string) {
		output, status := enter(t, line, "")
		if status != 0 {
			t.Fatal(output)
		}
		for line := range strings.Lines(output) {
			if !strings.HasSuffix(line, "jobs have ended\n") {
				kept = append(kept, line)
			}
		}
		return kept
	}
	first := strings.Join(lines(), "")
	if second := strings.Join(lines(), ""); first != second {
		t.Errorf("two runs differ:\n%s\n%s", first, second)
	}
	readme, err := os.ReadFile("../../../../README.md")
	_, shown, _ := strings.Cut(string(readme), "```text\nTENANT")
	shown, _, found := strings.Cut(shown, "```")
	if err != nil || !found || !strings.Contains(first, shown) {
		t.Errorf("the README does not show a part of\n%s", first)
	}
}

func TestATraceGivesTheSameHoweverItWasSaved(t *testing.T) {
	files := eightGPUs + policyWith("gates: [{name: cap, tenantQuota: {limits: {nvidia.com/gpu: 4}}}]")
	workload := func(name, submitted, admitted, finished string) string {
		return fmt.Sprintf(`- apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata: {name: %s, namespace: a, creationTimestamp: "2026-01-05T%s:00Z"}
  spec: {queueName: main, podSets: [{name: main, count: 2, template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 2}}}]}}}]}
  status: {conditions: [{type: Admitted, status: "True", lastTransitionTime: "2026-01-05T%s:00Z"}, {type: Finished, status: "True", lastTransitionTime: "2026-01-05T%s:00Z"}]}
`, name, submitted, admitted, finished)
	}
	want := fmt.Sprint(simulateJSON(t, files, "submitted,tenant,gpus,duration\n0,a,4,1h\n10m,a,4,30m\n", ""))
	for name, c := range map[string]struct{ jobs, flags string }{
		"a spreadsheet's":        {"\uFEFFDuration, GPUs ,Tenant,SUBMITTED,,Note\r\n,,,,,\r\n1h,4,a,0,,first\r\n\r\n\"30m\",4,a,10m,,\r\n,,,,,\r\n", ""},
		"bare numbers":           {"submitted,tenant,nvidia.com/gpu,duration,pods\n10,a,4,30,2\n0,a,4,60.0,4", " --unit minutes"},
		"times":                  {"submitted,tenant,gpus,duration\n2026-01-05T00:00:00Z,a,4,1h\n2026-01-05 01:10+01:00,a,4,30m\n", ""},
		"the cluster's own YAML": {"# saved\napiVersion: v1\nkind: List\nitems:\n" + workload("x", "00:00", "05:00", "06:00") + workload("z", "00:10", "07:00", "07:30"), ""},
	} {
		if have := fmt.Sprint(simulateJSON(t, files, c.jobs, c.flags)); have != want {
			t.Errorf("%s: want %s, have %s", name, want, have)
		}
	}
}

func TestSimulateRefusesWhatIsAmbiguousOrNotModelled(t *testing.T) {
	const header, fine = "submitted,tenant,gpus,duration\n", "submitted,tenant,gpus,duration\n0,a,1,1h\n"
	freeze := eightGPUs + `{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: web}, spec: {prometheus: {url: "http://127.0.0.1:1"}}}` +
		"\n---\n" + policyWith(`gates: [{name: freeze, provider: web, promql: {query: free, headroom: {demand: 1, settle: 1m}}}]`)
	for _, c := range []struct{ files, jobs, flags, words string }{
		{eightGPUs, header + "0,a,1,90\n", "", `line 2: duration: "90" has no unit`},
		{eightGPUs, header + "\n05/01/2026 09:00,a,1,1h\n", "", `line 3: submitted: "05/01/2026 09:00" is not a time with its zone`},
		{eightGPUs, header + "1h,a,1,1h\n2026-01-05T00:00:00Z,a,1,1h\n", "", "line 3: submitted: some lines have a time"},
		{eightGPUs, header + "0,a,1,-1h\n", "", "line 2: duration:"},
		{eightGPUs, header + "0,a,1e999999,1h\n", "", "line 2: nvidia.com/gpu:"},
		{eightGPUs, header + "0,Team A,1,1h\n", "", "line 2: tenant:"},
		{eightGPUs, header + "0,a,1,5,1h\n", "", "line 2: has 5 cells"},
		{eightGPUs, "submitted;tenant;gpus;duration\n", "", "semicolons"},
		{eightGPUs, "submitted,tenant,gpus,nvidia.com/gpu,duration\n", "", "two columns give nvidia.com/gpu"},
		{eightGPUs, "submitted,tenant,cpu,duration\n", "", "no ClusterQueue covers the column cpu"},
		{eightGPUs, "submitted,tenant,gpus,duration,pods\n0,a,3,1h,2", "", "does not give each of 2 pods a whole number"},
		{eightGPUs, header + strings.Repeat("\n", 33<<20), "", "larger than 32 MiB"},
		{"", fine, "", "no ClusterQueue"},
		{strings.Replace(eightGPUs, "nominalQuota: 8", "nominalQuota: 8, lendingLimit: 1", 1), fine, "", "ClusterQueue gpus has lendingLimit"},
		{eightGPUs + strings.Replace(eightGPUs, "name: gpus", "name: other", 1), fine, "", "line 2: there are several ClusterQueues"},
		{freeze, fine, "", "gate p/freeze is a headroom, which simulate does not model; leave it out with --skip freeze"},
		{freeze, fine, " --skip freeze,frieze", `no gate or check "frieze"`},
	} {
		output, status := enter(t, "sluice simulate -f - --jobs "+saved(t, c.jobs)+c.flags, c.files)
		if status != exitInvalid || !strings.Contains(output, c.words) {
			t.Errorf("want %q, have %d with %.300s", c.words, status, output)
		}
	}
	if result := simulateJSON(t, freeze, fine, " --skip freeze"); result.Finished != 1 {
		t.Errorf("%+v", result)
	}
}
