package story

import "time"

// OfKueue are stories with no check.
var OfKueue = []Story{
	{Name: "BestEffortFIFO lets a small job overtake, and then keeps the order", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 4}}})
		submit(c, "a", 3, "first", "second", "third")
		c.Submit(Job{Name: "uncovered", Team: "a", Pods: 1, Uncovered: true})
		submit(c, "b", 1, "small")
		c.Want(Soon, "first", "small")
		c.End("first")
		c.Want(Soon, "second", "small")
	}},
	{Name: "StrictFIFO lets only an urgent job overtake", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 4, Strict: true}}})
		submit(c, "a", 3, "first", "second")
		submit(c, "b", 1, "small")
		c.Wait(Soon)
		c.Want(0, "first")
		c.Submit(Job{Name: "urgent", Team: "b", Pods: 1, Urgent: true})
		c.Want(Soon, "first", "urgent")
		c.End("first")
		c.Want(Soon, "second", "urgent")
	}},
	{Name: "a flavor that fits comes before preemption, and preemption before a smaller size", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 4, A100: 3, Preempts: true}}})
		submit(c, "a", 2, "older", "younger")
		c.Submit(Job{Name: "fits", Team: "b", Pods: 2, Urgent: true})
		c.Want(Soon, "fits on a100", "older", "younger")
		c.Submit(Job{Name: "preempts", Team: "b", Pods: 2, Least: 1, Urgent: true})
		c.Want(Soon, "fits on a100", "older", "preempts")
		c.Submit(Job{Name: "shrinks", Team: "b", Pods: 3, Least: 1})
		c.Want(Soon, "fits on a100", "older", "preempts", "shrinks with 1 on a100")
		c.WantEvictions(1)
	}},
	{Name: "a queue borrows, and the lender reclaims", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 2, Cohort: "all"}, {Name: "lender", H100: 2, Cohort: "all", Reclaims: true}}})
		submit(c, "a", 2, "own", "borrows")
		c.Want(Soon, "borrows", "own")
		c.Submit(Job{Name: "reclaims", Team: "b", Queue: "lender", Pods: 1})
		c.Want(Soon, "own", "reclaims")
		c.Submit(Job{Name: "too-large", Team: "b", Queue: "lender", Pods: 3})
		c.End("reclaims")
		c.Want(Soon, "borrows", "own")
		c.WantEvictions(1)
	}},
	{Name: "nobody overtakes a preemptor while its victim stops", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 4, Preempts: true}}})
		c.Submit(Job{Name: "victim", Team: "a", Pods: 3, StopTime: 8 * time.Second})
		c.Want(Soon, "victim")
		c.Submit(Job{Name: "urgent", Team: "b", Pods: 4, Urgent: true})
		submit(c, "a", 1, "small")
		c.Want(10*time.Second, "urgent")
		c.WantEvictions(1)
	}},
	{Name: "a stopped queue gives no quota, and keeps its jobs' turn", Play: func(c Cluster) {
		setup := Setup{Queues: []Queue{{H100: 1}}}
		c.Configure(setup)
		submit(c, "a", 1, "first", "second", "third")
		setup.Queues[0].Stopped = true
		c.Configure(setup)
		c.End("first")
		c.Wait(Soon)
		c.Want(0)
		setup.Queues[0].Stopped = false
		c.Configure(setup)
		c.Want(Soon, "second")
	}},
}
