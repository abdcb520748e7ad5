package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

// The replay has 64 GPUs, of which each team may use 16. Team a submits most, and is usually at its cap.
const (
	replayGPUs, replayCap = 64, 16
	replayJobs            = 300
	replayGap             = 500 * time.Millisecond
	busyTeam              = "a"
)

var replayTeams = []string{busyTeam, "b", "c", "d", "e", "f"}

type replayJob struct {
	name, team string
	gpus       int
	runs       time.Duration
}

// generateJobs has about the mix of Microsoft's Philly traces, scaled down: mostly one GPU, and either brief or long.
func generateJobs(seed uint64) []replayJob {
	random := rand.New(rand.NewPCG(seed, 0))
	jobs := make([]replayJob, replayJobs)
	for i := range jobs {
		job := replayJob{name: fmt.Sprintf("job-%03d", i), gpus: 1, runs: 2*time.Second + time.Duration(random.Int64N(2200))*time.Millisecond}
		job.team = []string{"a", "a", "a", "a", "a", "b", "b", "c", "d", "e", "f"}[random.IntN(11)]
		long := random.IntN(100) < 15
		switch roll := random.IntN(100); {
		case roll < 2:
			job.gpus, long = 8, true
		case roll < 25:
			job.gpus, long = 4, random.IntN(100) < 75
		}
		if long {
			job.runs = 18 * time.Second
		}
		jobs[i] = job
	}
	return jobs
}

// replay runs the same Jobs twice: with a ClusterQueue for each team, and with one queue and a tenantQuota gate.
func (r *rig) replay(jobs []replayJob) {
	must(r.bed.LimitKueue(r.ctx))
	history, err := r.bed.Record(r.ctx)
	must(err)
	r.queueForEachTeam("alone")
	alone := r.play(history, "alone", jobs)
	fmt.Println("Kueue alone:", alone)
	r.queueWithAGate("gated", v1alpha1.BestEffortFIFO)
	gated := r.play(history, "gated", jobs)
	fmt.Println("with Sluice:", gated)
	fmt.Printf("the last Job ends %.2f times as late, the other teams' median wait is %+.2f s, and each Workload has %+.1f versions\n",
		gated.lastEnd/alone.lastEnd, gated.othersMedian-alone.othersMedian, gated.versions-alone.versions)
}

func (r *rig) queueForEachTeam(name string) {
	r.apply("{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: %s}}", name)
	const groups = "resourceGroups: [{coveredResources: [%[1]s], flavors: [{name: %[2]s, resources: [{name: %[1]s, %[3]s}]}]}]"
	r.apply("{apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: %s}, spec: {%s}}",
		name, fmt.Sprintf(groups, testbed.GPU, name, fmt.Sprint("nominalQuota: ", replayGPUs)))
	for _, team := range replayTeams {
		r.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: %[1]s}, spec: {namespaceSelector: {}, cohortName: %[2]s, %[3]s}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: %[2]s, namespace: %[1]s}, spec: {clusterQueue: %[1]s}}`,
			name+"-"+team, name, fmt.Sprintf(groups, testbed.GPU, name, fmt.Sprint("nominalQuota: 0, borrowingLimit: ", replayCap)))
	}
}

func (r *rig) queueWithAGate(name string, queueing v1alpha1.Queueing) {
	r.apply("{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: %s}, spec: {queueing: %s, gates: [{name: team, tenantQuota: {limits: {%s: %d}}}]}}\n---%s",
		name, queueing, testbed.GPU, replayCap, testbed.CheckManifest(name))
	must(r.bed.CreateQueue(r.ctx, testbed.Queue{Name: name, Namespaces: namespacesOf(name), GPUs: replayGPUs, Checks: []string{name}}))
}

func namespacesOf(name string) (namespaces []string) {
	for _, team := range replayTeams {
		namespaces = append(namespaces, name+"-"+team)
	}
	return namespaces
}

// A replayResult is in seconds. A wait is from the submission to the admission.
type replayResult struct {
	lastEnd, busyMean, othersMean, othersMedian float64
	// versions is the mean for a Workload.
	versions float64
}

func (r replayResult) String() string {
	return fmt.Sprintf("all done after %.0f s; the busy team waits %.1f s on average, the others %.1f s with a median of %.2f s; %.1f versions of each Workload",
		r.lastEnd, r.busyMean, r.othersMean, r.othersMedian, r.versions)
}

// play submits each Job in its turn, and finishes it once it has run for its time.
func (r *rig) play(history *testbed.History, queue string, jobs []replayJob) replayResult {
	r.sleep(quiet)
	began, submitted, waited := time.Now(), map[string]time.Time{}, map[string]time.Duration{}
	ends, ended := map[replayJob]time.Time{}, 0
	for ended < len(jobs) {
		if next := len(submitted); next < len(jobs) && time.Since(began) >= time.Duration(next)*replayGap {
			job := jobs[next]
			submitted[job.name] = time.Now()
			must(r.bed.Client.Create(r.ctx, testbed.NewJob(queue+"-"+job.team, job.name, queue, job.gpus)))
		}
		latest := history.Latest(namespacesOf(queue)...)
		for _, job := range jobs[:len(submitted)] {
			wl, exists := latest[job.name]
			if _, started := waited[job.name]; !started && exists && wl.Is(kueue.WorkloadAdmitted) {
				waited[job.name], ends[job] = wl.At.Sub(submitted[job.name]), wl.At.Add(job.runs)
			}
		}
		for job, at := range ends {
			if time.Now().After(at) {
				must(r.bed.Finish(r.ctx, queue+"-"+job.team, job.name))
				delete(ends, job)
				ended++
			}
		}
		r.sleep(25 * time.Millisecond)
	}
	result := replayResult{lastEnd: time.Since(began).Seconds()}
	r.sleep(quiet)
	result.versions = float64(len(history.In(namespacesOf(queue)...))) / float64(len(jobs))
	var busy, others []float64
	for _, job := range jobs {
		if job.team == busyTeam {
			busy = append(busy, waited[job.name].Seconds())
		} else {
			others = append(others, waited[job.name].Seconds())
		}
	}
	slices.Sort(others)
	result.busyMean, result.othersMean, result.othersMedian = mean(busy), mean(others), others[len(others)/2]
	return result
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}
