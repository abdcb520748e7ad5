package story

import "time"

// OfPreemption are stories in which a wrong guess would evict a running job for nothing.
var OfPreemption = []Story{
	{Name: "a job is not woken to preempt on a flavor where it is held", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 2, A100: 2, Preempts: true}}, Gates: []string{Heat()}, Settings: longDelays})
		c.Heat(H100, A100)
		c.Submit(Job{Name: "leaves", Team: "c", Pods: 2, Urgent: true})
		c.Submit(Job{Name: "stays", Team: "c", Pods: 2, Urgent: true})
		submit(c, "c", 2, "modest")
		c.Submit(Job{Name: "urgent", Team: "a", Pods: 2, Urgent: true})
		c.Wait(Soon)
		c.End("leaves")
		c.Want(2*Soon, "modest", "stays on a100")
		c.Heat(H100)
		c.Wait(2 * Soon)
		c.WantEvictions(0)
		c.End("stays")
		c.Want(Soon, "modest", "urgent on a100")
	}},
	{Name: "a parked job stays so when its priority class is deleted", Play: func(c Cluster) {
		setup := parkAPreemptor(c, "backoff: {hold: 0s, initial: 3s, max: 3s}, deadline: {after: 8s, then: Reject}")
		setup.NoUrgentClass = true
		c.Configure(setup)
		c.Wait(10 * time.Second)
		c.WantEvictions(0)
	}},
	{Name: "a parked job stays so when its LocalQueue is deleted and made again", Play: func(c Cluster) {
		setup := parkAPreemptor(c, longDelays)
		setup.Queues[0].Gone = true
		c.Configure(setup)
		c.Wait(Soon)
		setup.Queues[0].Gone = false
		c.Configure(setup)
		c.Wait(Soon)
		c.WantEvictions(0)
		c.Heat()
		c.Want(Soon, "urgent")
	}},
	{Name: "a preemptor's room is kept while its victim stops", Long: true, Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 2, Preempts: true}, {Name: "other", H100: 2}}, Gates: []string{Limit(2)}})
		c.Submit(Job{Name: "victim", Team: "c", Pods: 2, StopTime: 70 * time.Second})
		c.Submit(Job{Name: "urgent", Team: "a", Pods: 2, Urgent: true})
		c.Submit(Job{Name: "minor", Team: "a", Queue: "other", Pods: 2})
		c.Want(75*time.Second, "urgent")
	}},
}

// parkAPreemptor leaves an urgent job that has never had quota parked, beside a running one that it could preempt.
func parkAPreemptor(c Cluster, settings string) Setup {
	setup := Setup{Queues: []Queue{{H100: 2, Preempts: true}}, Gates: []string{Heat()}, Settings: settings}
	c.Configure(setup)
	c.Heat(H100)
	c.Submit(Job{Name: "leaves", Team: "c", Pods: 2, Urgent: true})
	c.Submit(Job{Name: "urgent", Team: "a", Pods: 2, Urgent: true})
	submit(c, "c", 2, "modest")
	c.WantNoQuota("urgent")
	c.End("leaves")
	c.Want(Soon, "modest")
	return setup
}

// OfThePreemptionGate are stories in which Kueue asks before it preempts.
var OfThePreemptionGate = []Story{
	{Name: "urgent jobs of a team at its limit evict nobody, and others still preempt", Play: func(c Cluster) {
		queues := []Queue{{H100: 4, Preempts: true}, {Name: "open", H100: 1, Preempts: true, Unchecked: true}}
		c.Configure(Setup{Queues: queues, Gates: []string{Limit(1)}, PreemptionGate: true})
		c.Submit(Job{Name: "first", Team: "a", Pods: 1, Urgent: true})
		submit(c, "c", 1, "modest-1", "modest-2", "modest-3")
		for _, name := range []string{"urgent-1", "urgent-2", "urgent-3"} {
			c.Submit(Job{Name: name, Team: "a", Pods: 1, Urgent: true})
		}
		c.WantNoQuota("urgent-1", "urgent-2", "urgent-3")
		c.WantEvictions(0)
		c.Submit(Job{Name: "passes", Team: "b", Pods: 1, Urgent: true})
		c.Submit(Job{Name: "yields", Team: "a", Queue: "open", Pods: 1})
		c.Submit(Job{Name: "unchecked", Team: "a", Queue: "open", Pods: 1, Urgent: true})
		c.Want(0, "first", "modest-1", "modest-2", "passes", "unchecked")
	}},
	{Name: "an urgent job may preempt its own team's to get its room", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 2, Preempts: true}}, Gates: []string{Limit(2)}, PreemptionGate: true})
		c.Submit(Job{Name: "own", Team: "a", Pods: 2, StopTime: 6 * time.Second})
		c.Submit(Job{Name: "urgent", Team: "a", Pods: 2, Urgent: true})
		c.Want(6*time.Second, "urgent")
	}},
	{Name: "preemptors do not each count on one free seat", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 2, Preempts: true}}, Gates: []string{Limit(1)}, PreemptionGate: true})
		c.Submit(Job{Name: "older", Team: "c", Pods: 1})
		c.Submit(Job{Name: "younger", Team: "c", Pods: 1, StopTime: 6 * time.Second})
		c.Submit(Job{Name: "urgent-1", Team: "a", Pods: 1, Urgent: true})
		c.Submit(Job{Name: "urgent-2", Team: "a", Pods: 1, Urgent: true})
		c.Want(3*Soon, "older", "urgent-1")
		c.WantNoQuota("urgent-2")
		c.WantEvictions(1)
	}},
	{Name: "a preemptor is steered before it may preempt", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 1, A100: 1, Preempts: true}}, Gates: []string{Heat()}, Settings: "steer: true", PreemptionGate: true})
		c.Heat(H100)
		submit(c, "c", 1, "hot", "cool")
		c.Submit(Job{Name: "urgent", Team: "a", Pods: 1, Urgent: true})
		c.Want(0, "hot", "urgent on a100")
		c.WantEvictions(1)
	}},
}
