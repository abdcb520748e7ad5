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
