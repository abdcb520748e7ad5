// Package pause says when running jobs are paused, which, and for how long nothing then starts. It knows nothing of
// gates or Workloads, and is handed the time.
//
// A room is one part of a pool. It is over while running jobs have more of it than there is, and a spell is an unbroken
// run of readings that say so. A need is what must end for one gate to be over no more in one room. A job's stake is
// what its pause would do for a need. A cool-down is a time after a pause in which a room grants nothing.
package pause

import (
	"cmp"
	"slices"
	"time"
)

// roundingSlack lets three jobs of 0.1 cover 0.3.
const roundingSlack = 1e-9

// A Need is for Every job that may be paused, or else for an Amount. The zero value needs nothing.
type Need struct {
	Every  bool
	Amount float64
	// Gate is an index into Question.Allowed.
	Gate int
}

// A Job runs.
type Job struct {
	Priority  int32
	StartedAt time.Time
	Stakes    []Stake
}

// A Stake is what a job's pause Frees for the Need with that index, whichever gate pauses it.
type Stake struct {
	Need  int
	Frees float64
	// MayPause is set if that need's own gate may pause the job.
	MayPause bool
}

// A Question is what a choice is made from.
type Question struct {
	Needs []Need
	// Jobs that are equal in priority and start go from the last to the first.
	Jobs []Job
	// Allowed is how many more jobs each gate's rate lets it pause now.
	Allowed []int
}

// A Pick is a Job, and the Need that it is paused for. Both are indexes.
type Pick struct {
	Job, Need int
	// Waits is set if the gate's rate puts it off.
	Waits bool
}

// A Choice has the picks in the order in which they go, and what is then still Short of each need.
type Choice struct {
	Picks []Pick
	Short []float64
}

// Choose picks the lowest priority first, and then the latest to start. It picks no job that the others make needless.
func Choose(q Question) Choice {
	c := chooser{Question: q, allowed: slices.Clone(q.Allowed), picks: make([]*Pick, len(q.Jobs))}
	for _, need := range q.Needs {
		c.left = append(c.left, need.Amount)
	}
	order := inOrder(q.Jobs)
	// Those that go in any case come first, as they may leave less to cover.
	for _, job := range order {
		c.pickFor(job, func(need int) bool { return q.Needs[need].Every && c.allowed[q.Needs[need].Gate] > 0 })
		c.pace(c.picks[job])
	}
	covering := c.cover(order)
	for _, job := range slices.Backward(covering) {
		c.spareIfNeedless(job)
	}
	for _, job := range covering {
		c.pace(c.picks[job])
	}
	return c.choice(order)
}

func inOrder(jobs []Job) []int {
	order := make([]int, len(jobs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(jobs[a].Priority, jobs[b].Priority), jobs[b].StartedAt.Compare(jobs[a].StartedAt), b-a)
	})
	return order
}

type chooser struct {
	Question
	// left is by need, allowed by gate, and picks by job.
	left    []float64
	allowed []int
	picks   []*Pick
}

// lacks reports whether a need with an amount would be uncovered, with so much less freed.
func (c *chooser) lacks(need int, less float64) bool {
	amount := c.Needs[need].Amount
	return amount > 0 && c.left[need]+less > roundingSlack*max(1, amount)
}

// firstNeed gives the first that may pause a job and wants to, or -1.
func (c *chooser) firstNeed(job int, wants func(need int) bool) int {
	for _, stake := range c.Jobs[job].Stakes {
		if stake.MayPause && stake.Frees > 0 && wants(stake.Need) {
			return stake.Need
		}
	}
	return -1
}

func (c *chooser) pickFor(job int, wants func(need int) bool) {
	need := c.firstNeed(job, wants)
	if need < 0 {
		return
	}
	c.picks[job] = &Pick{Job: job, Need: need}
	for _, stake := range c.Jobs[job].Stakes {
		c.left[stake.Need] -= stake.Frees
	}
}

// cover picks jobs until each amount is covered, and lists them.
func (c *chooser) cover(order []int) (covering []int) {
	for _, job := range order {
		if c.picks[job] != nil {
			continue
		}
		c.pickFor(job, func(need int) bool { return c.lacks(need, 0) })
		if c.picks[job] != nil {
			covering = append(covering, job)
		}
	}
	return covering
}

func (c *chooser) spareIfNeedless(job int) {
	stakes := c.Jobs[job].Stakes
	if slices.ContainsFunc(stakes, func(stake Stake) bool { return stake.Frees > 0 && c.lacks(stake.Need, stake.Frees) }) {
		return
	}
	c.picks[job] = nil
	for _, stake := range stakes {
		c.left[stake.Need] += stake.Frees
	}
}

// pace counts a pick, if there is one, against its gate's rate.
func (c *chooser) pace(pick *Pick) {
	if pick != nil {
		gate := c.Needs[pick.Need].Gate
		pick.Waits = c.allowed[gate] <= 0
		c.allowed[gate]--
	}
}

// choice adds the jobs that only a rate has kept from being picked. They cover nothing, as their turn may never come.
func (c *chooser) choice(order []int) Choice {
	choice := Choice{Short: make([]float64, len(c.Needs))}
	for _, job := range order {
		every := c.firstNeed(job, func(need int) bool { return c.Needs[need].Every })
		if c.picks[job] != nil {
			choice.Picks = append(choice.Picks, *c.picks[job])
		} else if every >= 0 {
			choice.Picks = append(choice.Picks, Pick{Job: job, Need: every, Waits: true})
		}
	}
	for need := range c.Needs {
		if c.lacks(need, 0) {
			choice.Short[need] = c.left[need]
		}
	}
	return choice
}
