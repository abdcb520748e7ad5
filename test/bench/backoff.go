package main

import (
	"fmt"
	"slices"
	"time"
)

// backOff times a queue with no check beside the backlog: at rest, while its messages change, and while all of it is due a Retry.
func (r *rig) backOff() {
	must(r.bed.LimitKueue(r.ctx))
	decisions := func(state string) func() float64 {
		return func() float64 { return r.sluice.decisions(state) }
	}
	// Kueue looks at every Job again after its restart.
	r.plainBurst("warm-up", 1)
	r.await(func() bool { return r.rates(quiet, r.kueueWrites)[0] < 2 }, "Kueue is at rest")
	fmt.Println("a queue with no check, beside the backlog at rest:", r.plainBursts("rest"))

	// This edit changes what every message says comes next.
	r.policy(backlog, threshold, "0s")
	fmt.Println("the same while every message is rewritten:", r.plainBursts("rewrite"))
	r.await(func() bool { return r.rates(quiet, decisions("Pending"))[0] < 3 }, "the messages are rewritten")
	// The first delays must end, as half of a Retry's cost is the next reservation.
	r.sleep(time.Minute)
	rates := r.rates(time.Minute, decisions("Retry"), r.kueueWrites)
	fmt.Printf("backoff: %.2f Retries a second, and Kueue writes %.1f times a second\n", rates[0], rates[1])
	fmt.Println("a queue with no check, beside that backoff:", r.plainBursts("backoff"))
	fmt.Println("after all that:", r.sluice.memory())
}

// rates gives the growth of each counter in a second.
func (r *rig) rates(window time.Duration, counters ...func() float64) []float64 {
	began, rates := time.Now(), make([]float64, len(counters))
	for i, counter := range counters {
		rates[i] = counter()
	}
	r.sleep(window)
	for i, counter := range counters {
		rates[i] = (counter() - rates[i]) / time.Since(began).Seconds()
	}
	return rates
}

// plainBursts submits Jobs faster than Kueue's limit lets it start them, so that whatever else it does shows.
func (r *rig) plainBursts(name string) string {
	const jobs = 200
	var took []float64
	for i := range repeats {
		took = append(took, r.plainBurst(fmt.Sprint(name, "-", i), jobs))
	}
	slices.Sort(took)
	return fmt.Sprintf("%d Jobs start in %.1f s", jobs, took)
}

func (r *rig) plainBurst(name string, count int) float64 {
	r.queue(name)
	// Kueue's burst allowance fills up again.
	r.sleep(5 * time.Second)
	began := time.Now()
	r.inParallel(count, func(i int) error { return r.bed.Client.Create(r.ctx, job(name, i)) })
	r.await(func() bool { return len(r.started(name)) == count }, "the plain Jobs start")
	return time.Since(began).Seconds()
}
