package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

type simulation struct {
	Jobs    int
	Seconds float64
	Tenants []struct {
		Name            string
		MeanWaitSeconds float64
	}
	took      time.Duration
	memoryMiB int64
}

// simulate runs the command on one core.
func (r *rig) simulate(trace string, files ...string) (s simulation) {
	path := filepath.Join(r.bed.Dir, "trace.csv")
	must(os.WriteFile(path, []byte(trace), 0o600))
	command := exec.CommandContext(r.ctx, r.bed.SluiceBinary(), append([]string{"simulate", "-o", "json", "--jobs", path}, files...)...)
	command.Env = []string{"GOMAXPROCS=1"}
	began := time.Now()
	output, err := command.Output()
	must(err)
	must(json.Unmarshal(output, &s))
	s.took = time.Since(began)
	if usage, known := command.ProcessState.SysUsage().(*syscall.Rusage); known {
		s.memoryMiB = usage.Maxrss >> 10
	}
	return s
}

// compare plays the same Jobs on real Kueue and in `sluice simulate`, with the very objects that the cluster has.
func (r *rig) compare(jobs []replayJob) {
	must(r.bed.LimitKueue(r.ctx))
	history, err := r.bed.Record(r.ctx)
	must(err)
	for _, queueing := range []v1alpha1.Queueing{v1alpha1.BestEffortFIFO, v1alpha1.StrictFIFO} {
		name := strings.ToLower(string(queueing))
		r.queueWithAGate(name, queueing)
		fmt.Printf("%s, on real Kueue: %s\n", queueing, r.play(history, name, jobs))
		objects, err := r.bed.Kubectl(r.ctx, "", "get", "clusterqueue/"+name, "gatepolicy/"+name, "-o", "yaml")
		must(err)
		file := filepath.Join(r.bed.Dir, name+".yaml")
		must(os.WriteFile(file, []byte(objects), 0o600))
		trace := "submitted,tenant,gpus,duration\n"
		for i, job := range jobs {
			trace += fmt.Sprintf("%s,%s,%d,%s\n", time.Duration(i)*replayGap, job.team, job.gpus, job.runs)
		}
		s := r.simulate(trace, file)
		fmt.Printf("%s, simulated: all done after %.0f s; the busy team waits %.1f s on average\n", queueing, s.Seconds, s.Tenants[0].MeanWaitSeconds)
	}
}

// longTraces times the README's simulation on more days.
func (r *rig) longTraces() {
	folder := filepath.Join(r.bed.Root, "config", "what-if")
	for _, days := range []string{"240", "2400"} {
		generator := exec.CommandContext(r.ctx, "go", "run", "./test/whatif", "-days", days)
		generator.Dir = r.bed.Root
		trace, err := generator.Output()
		must(err)
		s := r.simulate(string(trace), filepath.Join(folder, "queue.yaml"), filepath.Join(folder, "cap-24.yaml"))
		fmt.Printf("%d jobs over %s days: %.1f s and %d MiB\n", s.Jobs, days, s.took.Seconds(), s.memoryMiB)
	}
}

// readJobs takes lines of a team from a to f, GPUs and a duration.
func readJobs(path string) (jobs []replayJob) {
	content, err := os.ReadFile(path)
	must(err)
	lines, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	must(err)
	for i, line := range lines {
		job := replayJob{name: fmt.Sprintf("job-%03d", i), team: line[0]}
		job.gpus, err = strconv.Atoi(line[1])
		must(err)
		job.runs, err = time.ParseDuration(line[2])
		must(err)
		jobs = append(jobs, job)
	}
	return jobs
}
