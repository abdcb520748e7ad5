// Package story has scenarios that tests play twice: on the simulated Kueue, and on the real one. Both must end as the
// story says, so the simulation cannot drift into agreeing with Sluice.
//
// There are three teams, a, b and c, and two flavors, h100 and a100. No gate applies to team c. A job has one GPU a pod.
package story

import (
	"fmt"
	"time"
)

// A Story is one scenario.
type Story struct {
	Name string
	Play func(Cluster)
	// Long stories are left to the simulation, where waiting is free.
	Long bool
}

// A Cluster is what a story is played on.
type Cluster interface {
	// Configure makes the objects, or changes them.
	Configure(Setup)
	// Submit makes a job that is younger than all before it.
	Submit(Job)
	End(job string)
	// Move gives a job the label of another queue.
	Move(job, queue string)
	// Heat makes these flavors hot, and the others cool.
	Heat(flavors ...string)
	Wait(time.Duration)
	// Want fails unless just these jobs come to run, in the order of their names. Describe gives each one's form.
	// The simulation allows them the given time. A real cluster, which may be busy, allows longer.
	Want(within time.Duration, running ...string)
	// WantNoQuota waits until these jobs are parked or backing off.
	WantNoQuota(jobs ...string)
	// WantEvictions fails unless running jobs have been evicted so many times in all.
	WantEvictions(count int)
	// WantRest fails if Sluice writes to a Workload in the given time.
	WantRest(time.Duration)
}

// Soon is Kueue's second for requeueing, and a pass or two of Sluice's.
const Soon = 3 * time.Second

// A Job is a batch Job.
type Job struct {
	Name, Team string
	// Queue is Shared if it is empty.
	Queue string
	// Least, if set, is how few of its Pods it can start with.
	Pods, Least int32
	Urgent      bool
	// Uncovered asks for a resource that no queue has.
	Uncovered bool
	// StopTime is how long its pods take to stop.
	StopTime time.Duration
}

// Describe gives a running job as Want takes it: its name, and anything that is not as it asked, or not h100.
func Describe(name, flavor string, pods, asked int32) string {
	if pods != asked {
		name += fmt.Sprintf(" with %d", pods)
	}
	if flavor != H100 {
		name += " on " + flavor
	}
	return name
}

func submit(c Cluster, team string, pods int32, names ...string) {
	for _, name := range names {
		c.Submit(Job{Name: name, Team: team, Pods: pods})
	}
}
