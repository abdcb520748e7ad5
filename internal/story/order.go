package story

import (
	"fmt"
	"time"
)

// longDelays outlast a story, so that only a wake ends one.
const longDelays = "backoff: {hold: 0s, initial: 1h}"

// OfOrder are stories in which a wrong guess would hold a job, or cost it its turn.
var OfOrder = []Story{
	{Name: "an urgent job that cannot fit keeps no room", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 4, Preempts: true}}, Gates: []string{Limit(2)}})
		c.Submit(Job{Name: "other", Team: "c", Pods: 3, Urgent: true})
		c.Submit(Job{Name: "urgent", Team: "a", Pods: 2, Urgent: true})
		submit(c, "a", 1, "small")
		c.Want(Soon, "other", "small")
		c.WantNoQuota("urgent")
		c.WantRest(Soon)
	}},
	{Name: "a job that one gate holds when large and another when small backs off", Play: func(c Cluster) {
		setup := Setup{Queues: []Queue{{H100: 8}}, Gates: []string{Limit(1)}, Settings: "backoff: {initial: 2s, max: 2s}"}
		c.Configure(setup)
		c.Heat(H100)
		c.Submit(Job{Name: "flexible", Team: "a", Pods: 8, Least: 2})
		c.WantNoQuota("flexible")
		setup.Gates = []string{heatGate("large", "workload.pods > 4", "hold: Forever,"), heatGate("small", "workload.pods <= 4", "")}
		c.Configure(setup)
		c.Wait(6 * time.Second)
		c.Heat()
		c.Want(Soon, "flexible")
	}},
	{Name: "StrictFIFO lets no small job overtake a large one", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 8, Strict: true}}, Gates: []string{Limit(8)}, Settings: "queueing: StrictFIFO"})
		submit(c, "a", 4, "first", "second")
		submit(c, "a", 8, "large")
		submit(c, "a", 4, "later-1", "later-2", "later-3")
		c.WantNoQuota("large", "later-1", "later-2", "later-3")
		c.End("first")
		c.Wait(Soon)
		c.Want(0, "second")
		c.End("second")
		c.Want(Soon, "large")
		c.End("large")
		c.Want(Soon, "later-1", "later-2")
	}},
	{Name: "jobs that Kueue cannot schedule keep no room", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 8}}, Gates: []string{Limit(4)}, Settings: longDelays})
		submit(c, "a", 4, "first")
		for i := range 6 {
			c.Submit(Job{Name: fmt.Sprint("uncovered-", i), Team: "a", Pods: 4, Uncovered: true})
		}
		submit(c, "a", 4, "good")
		c.WantNoQuota("good")
		c.End("first")
		c.Want(Soon, "good")
	}},
	{Name: "a job that Kueue cannot schedule keeps no place", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 16}}, Gates: []string{Limit(8)}, Settings: "queueing: StrictFIFO"})
		submit(c, "a", 1, "first")
		c.Submit(Job{Name: "uncovered", Team: "a", Pods: 8, Uncovered: true})
		c.Wait(Soon)
		submit(c, "a", 1, "good")
		c.Want(Soon, "first", "good")
	}},
	{Name: "a job that backs off keeps no place once its queue is too small for it", Play: func(c Cluster) {
		queues := []Queue{{H100: 16}, {Name: "shrinks", H100: 16}}
		setup := Setup{Queues: queues, Gates: []string{Limit(8)}, Settings: "queueing: StrictFIFO, " + longDelays}
		c.Configure(setup)
		submit(c, "a", 6, "first")
		c.Submit(Job{Name: "large", Team: "a", Queue: "shrinks", Pods: 8})
		submit(c, "a", 2, "small")
		c.WantNoQuota("large", "small")
		setup.Queues[1].H100 = 4
		c.Configure(setup)
		c.Want(Soon, "first", "small")
	}},
	{Name: "a job in a stopped queue keeps no room", Play: func(c Cluster) {
		queues := []Queue{{H100: 2, Strict: true}, {Name: "stopped", H100: 2, Stopped: true}}
		c.Configure(Setup{Queues: queues, Gates: []string{Limit(2)}})
		submit(c, "c", 2, "busy")
		c.Submit(Job{Name: "stuck", Team: "a", Queue: "stopped", Pods: 2})
		submit(c, "a", 2, "next")
		submit(c, "c", 2, "younger")
		c.Wait(Soon)
		c.End("busy")
		c.Want(Soon, "next")
	}},
	{Name: "a stream of held jobs does not starve one that would pass", Long: true, Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 4}}, Gates: []string{Heat()}, Settings: "backoff: {hold: 10s, initial: 1h}"})
		c.Heat(H100)
		submit(c, "a", 1, "held")
		submit(c, "c", 4, "large")
		for i := range 3 {
			submit(c, "a", 1, fmt.Sprint("held-", i))
			c.Wait(4 * time.Second)
		}
		c.Want(0, "large")
	}},
	{Name: "a preemptor that backed off takes an idle flavor that has no check", Play: func(c Cluster) {
		queue := Queue{H100: 4, A100: 2, Preempts: true, CheckOnH100: true}
		c.Configure(Setup{Queues: []Queue{queue}, Gates: []string{Limit(2)}, Settings: longDelays})
		submit(c, "a", 2, "first")
		c.Submit(Job{Name: "urgent", Team: "a", Pods: 2, Urgent: true})
		c.WantNoQuota("urgent")
		submit(c, "c", 2, "other")
		c.Want(Soon, "first", "other", "urgent on a100")
		c.WantEvictions(0)
	}},
	{Name: "a job that gave its quota back is still ahead of younger ones", Play: func(c Cluster) {
		setup := Setup{Queues: []Queue{{H100: 1}}, Gates: []string{Heat()}, Settings: "backoff: {hold: 1h}"}
		c.Configure(setup)
		c.Heat(H100)
		submit(c, "a", 1, "first")
		submit(c, "c", 1, "second", "third", "fourth")
		setup.Settings = longDelays
		c.Configure(setup)
		c.Want(Soon, "second")
		c.Heat()
		c.Wait(Soon)
		c.End("second")
		c.Want(Soon, "first")
	}},
	{Name: "a woken job does not overtake an older one", Play: func(c Cluster) {
		c.Configure(Setup{Queues: []Queue{{H100: 2}}, Gates: []string{Limit(2)}, Settings: longDelays})
		submit(c, "a", 2, "first")
		submit(c, "c", 2, "older")
		submit(c, "a", 2, "parked")
		c.WantNoQuota("parked")
		c.End("first")
		c.Want(Soon, "older")
	}},
	{Name: "a job that backs off can be moved to another queue", Play: func(c Cluster) {
		queues := []Queue{{H100: 2}, {Name: "open", H100: 2, Unchecked: true}}
		c.Configure(Setup{Queues: queues, Gates: []string{Limit(1)}, Settings: longDelays})
		submit(c, "a", 2, "moved")
		c.WantNoQuota("moved")
		c.Move("moved", "open")
		c.Want(Soon, "moved")
	}},
}
