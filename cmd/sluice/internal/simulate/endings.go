package simulate

import (
	"cmp"
	"time"
)

// endings is a heap of the jobs that run, with the first to end on top.
type endings []*job

func (e endings) Len() int { return len(e) }

func (e endings) Less(a, b int) bool {
	return cmp.Or(e[a].endsAt.Compare(e[b].endsAt), e[a].number-e[b].number) < 0
}

func (e endings) Swap(a, b int) {
	e[a], e[b] = e[b], e[a]
	e[a].place, e[b].place = a, b
}

func (e *endings) Push(item any) {
	j, _ := item.(*job)
	j.place, *e = len(*e), append(*e, j)
}

func (e *endings) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

// first is zero if no job runs.
func (e endings) first() time.Time {
	if len(e) == 0 {
		return time.Time{}
	}
	return e[0].endsAt
}

// due is a job whose end has come, or nil.
func (e endings) due(now time.Time) *job {
	if len(e) == 0 || e[0].endsAt.After(now) {
		return nil
	}
	return e[0]
}
