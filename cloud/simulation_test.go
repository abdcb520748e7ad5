package cloud

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
)

// A simulation has a scheduler that places pods anywhere, an autoscaler, and a cloud that is read less often than
// machines boot.
type simulation struct {
	*world
	random   *rand.Rand
	machines []*machine
	waiting  []*simJob
	running  []*simJob
	refused  bool
}

type machine struct {
	node   *providers.Node
	joinAt int
}

type simJob struct {
	*providers.Workload
	pods  []simPod
	endAt int
}

type simPod struct {
	set, gpus int
	on        *machine
}

const quotaInMachines = 4

var seeds = flag.Int("seeds", 40, "how many runs of each simulation")

func (s *simulation) pods(keep func(*simPod) bool) (pods []*simPod) {
	for _, j := range s.running {
		for i := range j.pods {
			if keep(&j.pods[i]) {
				pods = append(pods, &j.pods[i])
			}
		}
	}
	return pods
}

func (s *simulation) free(m *machine) int {
	free := 8
	for _, pod := range s.pods(func(p *simPod) bool { return p.on == m }) {
		free -= pod.gpus
	}
	return free
}

func (s *simulation) read() providers.Reading {
	clear(s.Instances)
	s.use(float64(192*len(s.machines)) - s.Quotas["P"].Used)
	for _, m := range s.machines {
		s.Instances[m.node.Name] = false
	}
	return gatetest.Read(s, s.gate, now, nil)
}

func (s *simulation) decide(step int, reading providers.Reading) {
	s.nodes, s.booked = nil, nil
	for _, m := range s.machines {
		if m.node.Requested, m.node.Members = (providers.Resources{}), nil; m.joinAt <= step {
			s.nodes = append(s.nodes, m.node)
		}
	}
	for _, j := range s.running {
		s.grant(j.Workload)
		for _, pod := range j.pods {
			if pod.on != nil {
				place(j.Workload, pod.set, pod.on.node)
			}
		}
	}
	r := s.roundOn(reading)
	s.waiting = slices.DeleteFunc(s.waiting, func(j *simJob) bool {
		open := s.random.IntN(3) == 0 && r.judge(j.Workload).State == providers.Open
		if open {
			r.grant(j.Workload)
			s.running = append(s.running, j)
		}
		return open
	})
}

func (s *simulation) schedule(step int) {
	for _, pod := range s.pods(func(p *simPod) bool { return p.on == nil }) {
		fitting := slices.DeleteFunc(slices.Clone(s.machines), func(m *machine) bool { return m.joinAt > step || s.free(m) < pod.gpus })
		if len(fitting) > 0 && s.random.IntN(2) == 0 {
			pod.on = fitting[s.random.IntN(len(fitting))]
		}
	}
	s.running = slices.DeleteFunc(s.running, func(j *simJob) bool {
		if j.endAt == 0 && !slices.ContainsFunc(j.pods, func(p simPod) bool { return p.on == nil }) {
			j.endAt = step + 1 + s.random.IntN(15)
		}
		return j.endAt == step && step > 0
	})
}

func (s *simulation) scale(step int, down bool) {
	pending := s.pods(func(p *simPod) bool { return p.on == nil })
	slices.SortFunc(pending, func(a, b *simPod) int { return cmp.Compare(b.gpus, a.gpus) })
	var room []int
	for _, m := range s.machines {
		room = append(room, s.free(m))
	}
	for _, pod := range pending {
		if at := slices.IndexFunc(room, func(free int) bool { return free >= pod.gpus }); at >= 0 {
			room[at] -= pod.gpus
			continue
		}
		s.refused = s.refused || len(s.machines) == quotaInMachines
		s.machines, room = append(s.machines, &machine{s.lateNode(), step + 1 + s.random.IntN(3)}), append(room, 8-pod.gpus)
	}
	if down && len(pending) == 0 {
		s.machines = slices.DeleteFunc(s.machines, func(m *machine) bool { return m.joinAt <= step && s.free(m) == 8 && s.random.IntN(3) == 0 })
	}
}

func (s *simulation) submit(sizes []int) {
	gpus := sizes[s.random.IntN(len(sizes))]
	j := &simJob{Workload: s.job(1+s.random.IntN(3*(8/gpus)), gpus)}
	if len(sizes) > 1 && s.random.IntN(4) == 0 {
		j.PodSets = append(j.PodSets, setOf("more", 1, 1+s.random.IntN(gpus)))
	}
	for i, set := range j.PodSets {
		for range set.Count {
			j.pods = append(j.pods, simPod{set: i, gpus: int(set.Pod().Requests[account.NvidiaGPU] / 1000)})
		}
	}
	s.waiting = append(s.waiting, j)
}

func TestNoLaunchIsRefusedAndEveryJobRuns(t *testing.T) {
	for name, sizes := range map[string][]int{"whole machines": {8}, "single GPUs": {1}, "mixed": {1, 2, 3, 4, 5, 8}} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(*seeds) {
				s := &simulation{world: newWorld(t, 192*quotaInMachines, ""), random: rand.New(rand.NewPCG(seed, 0))}
				for range 10 {
					s.submit(sizes)
				}
				var reading providers.Reading
				for step := 0; len(s.waiting)+len(s.running) > 0; step++ {
					if step%10 == 0 {
						reading = s.read()
					}
					s.decide(step, reading)
					s.schedule(step)
					if s.scale(step, seed%2 == 0); s.refused || step == 2000 {
						t.Fatalf("seed %d, step %d: a launch was refused: %t; %d Jobs wait", seed, step, s.refused, len(s.waiting))
					}
				}
			}
		})
	}
}

func TestJobsThatSpanNodePoolsGetAllTheRoomAndNoMore(t *testing.T) {
	for seed := range uint64(*seeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		onDemand, spot, first, second := random.IntN(9), random.IntN(9), random.IntN(9), random.IntN(9)
		w := newWorld(t, float64(192*onDemand), "")
		w.Quotas["Spot"] = account.Quota{Name: "Spot", Unit: "vCPUs", Limit: float64(192 * spot)}
		w.nodePool("first", "", fmt.Sprintf("weight: 1, limits: {nodes: %d}", first))
		w.nodePool("second", "", fmt.Sprintf("limits: {nodes: %d}", second))
		r, room := w.round(), min(onDemand+spot, first+second)
		for range 12 {
			count := 1 + random.IntN(7)
			wl := w.job(count, 8)
			verdict := r.judge(wl)
			if open := verdict.State == providers.Open; open != (count <= room) {
				t.Fatalf("seed %d: %d machines with room for %d: %s: %s", seed, count, room, verdict.State, verdict.Message)
			} else if open {
				r.grant(wl)
				room -= count
			}
			if verdict.Hopeless != (count > min(onDemand+spot, first+second)) {
				t.Fatalf("seed %d: %d machines: hopeless is %t: %s", seed, count, verdict.Hopeless, verdict.Message)
			}
		}
	}
}

// BenchmarkPass surveys 2,000 Nodes afresh, books the 2,000 Workloads of their 16,000 pods, and judges 10,000 more.
func BenchmarkPass(b *testing.B) {
	b.Run("one type", func(b *testing.B) { benchmarkPass(newWorld(b, 2000*192, ""), label("team", "a")) })
	b.Run("a NodePool of 900 types", func(b *testing.B) {
		before := maps.Clone(machines)
		defer func() { machines = before }()
		for i := range 900 {
			machines[fmt.Sprint("more.", i)] = [2]float64{float64(4 + i/5), float64(i % 9)}
		}
		w := newWorld(b, 2000*192, "")
		w.nodePool("any", "", "")
		benchmarkPass(w, only("team", "a"))
	})
}

func benchmarkPass(w *world, flavor edit) {
	b := w.TB.(*testing.B)
	for range 2000 {
		running, n := w.grant(w.job(8, 1, flavor)), w.teamNode("big", 8)
		for range 8 {
			place(running, 0, n)
		}
	}
	var waiting []*providers.Workload
	for i := range 10000 {
		waiting = append(waiting, w.job(1+i%16, 1+i%7, flavor, request("cpu", float64(1+i%5))))
	}
	reading := gatetest.Read(b, w.gate, now, nil)
	for _, wl := range slices.Concat(waiting, w.booked) {
		w.gate.jobOf(wl)
	}
	for b.Loop() {
		r := w.roundOn(reading)
		for _, wl := range waiting {
			if w.gate.Claims(r.reading, wl); !screened(w, wl) || r.judge(wl).State != providers.Closed {
				b.Fatal("the quota is full")
			}
		}
	}
}

func screened(w *world, wl *providers.Workload) bool {
	applies, _ := w.gate.Screen(wl)
	return applies
}
