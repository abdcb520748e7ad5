package cloud

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
)

type work = *providers.Workload

type verdictCase struct {
	name, spec string
	limit      float64
	arrange    func(w *world) work
	want       string
}

func (c verdictCase) run(t *testing.T) {
	w := newWorld(t, c.limit, c.spec)
	wl := c.arrange(w)
	v := w.round().judge(wl)
	if have := v.State.String() + " " + v.Reason + " " + v.Message.String(); !strings.HasPrefix(have, c.want) {
		t.Errorf("have %s\nwant %s", have, c.want)
	}
}

func reserve(w *world, edit func(*account.Reservation)) {
	r := account.Reservation{ID: "cr-1", Machine: "big", Zone: "a", Free: 2, Total: 2, Open: true}
	edit(&r)
	w.Reservations = append(w.Reservations, r)
}

func TestVerdicts(t *testing.T) {
	const named = "pools: [{flavor: h100, reservation: cr-1}]"
	asIs := func(*account.Reservation) {}
	inZone := label(corev1.LabelTopologyZone, "a")
	for _, test := range []verdictCase{
		{"the arithmetic is shown", "", 768, func(w *world) work { w.use(576); return w.job(2, 8) },
			"Closed QuotaFull needs 2 more big (384 vCPUs); 192 of 768 are free in P"},
		{"the last vCPU may be used", "", 768, func(w *world) work { w.use(384); return w.job(2, 8) }, "Open HasRoom"},
		{"totals are never divided", "", 384, func(w *world) work { return w.job(3, 5) }, "Closed LargerThanQuota needs 3 more big"},
		{"idle Nodes do not hide that a job is too large", "", 384, func(w *world) work { w.node(); w.node(); return w.job(10, 8) }, "Closed LargerThanQuota needs 8 more"},
		{"idle Nodes run a job with the quota full", "", 384, func(w *world) work { w.node(); w.node(); return w.job(2, 8) }, "Open NodesHaveRoom"},
		{"granted pods take quota before their Nodes exist", "", 768, func(w *world) work { w.grant(w.job(3, 8)); return w.job(2, 8) },
			"Closed QuotaFull needs 2 more big (384 vCPUs); 192 of 768"},
		{"granted pods take an idle Node", "", 192, func(w *world) work { w.node(); w.grant(w.job(1, 8)); return w.job(1, 8) }, "Closed QuotaFull"},
		{"like pods share a Node to come", "", 192, func(w *world) work { w.grant(w.job(4, 1)); return w.job(4, 1) }, "Open NodesHaveRoom"},
		{"placed pods count once", "", 384, func(w *world) work { place(w.grant(w.job(1, 8)), 0, w.node()); return w.job(1, 8) }, "Open HasRoom"},
		{"a Node that the cloud does not show yet is charged", "", 192, func(w *world) work { place(w.grant(w.job(1, 8)), 0, w.lateNode()); return w.job(1, 8) }, "Closed QuotaFull"},
		{"a late Node without labels leaves its pods counted", "", 192, func(w *world) work {
			n := w.lateNode()
			n.Labels = nil
			place(w.grant(w.job(1, 8)), 0, n)
			return w.job(1, 8)
		}, "Closed QuotaFull"},
		{"another cloud's Node is not charged", "", 192, func(w *world) work {
			n := w.lateNode()
			n.ProviderID, n.Usable = "other://x", false
			return w.job(1, 8)
		}, "Open HasRoom"},
		{"pools share their quota", "", 192, func(w *world) work {
			w.grant(w.job(1, 8, label(corev1.LabelInstanceTypeStable, "small")))
			return w.job(1, 8)
		}, "Closed QuotaFull needs 1 more big (192 vCPUs); 96 of 192"},
		{"a Workload booked by two gates counts once", "", 384, func(w *world) work { w.grant(w.grant(w.job(1, 8))); return w.job(1, 8) }, "Open HasRoom"},
		{"reclaimed pods take nothing", "", 384, func(w *world) work { w.grant(w.job(2, 8)).PodSets[0].Reclaimed = 1; return w.job(1, 8) }, "Open HasRoom"},
		{"a scale-up needs only its increase", "", 384, func(w *world) work {
			old, bigger := w.grant(w.job(1, 8)), w.job(2, 8)
			place(old, 0, w.node())
			bigger.Groups = []string{old.Name}
			return bigger
		}, "Open HasRoom needs 1 more"},

		{"a cordoned Node has no room", "", 192, func(w *world) work { w.node().Usable = false; return w.job(1, 8) }, "Closed QuotaFull"},
		{"a tainted Node has no room", "", 192, func(w *world) work {
			w.node().Taints = []corev1.Taint{{Key: "team", Effect: corev1.TaintEffectNoSchedule}}
			return w.job(1, 8)
		}, "Closed QuotaFull"},
		{"the GPU taint is tolerated", "", 192, func(w *world) work {
			w.node().Taints = []corev1.Taint{{Key: "nvidia.com/gpu", Value: "present", Effect: corev1.TaintEffectNoSchedule}}
			return w.job(1, 8)
		}, "Open NodesHaveRoom"},
		{"a Node that is not selected has no room", "", 192, func(w *world) work { w.node(); return w.job(1, 8, label("team", "a")) },
			"Closed QuotaFull needs 1 more big (192 vCPUs); 0 of 192 are free in P; the big Nodes that exist do not match"},
		{"a Spot Node is no room for on-demand pods", "pools: [{flavor: h100, capacityType: OnDemand}]", 0, func(w *world) work { w.Instances[w.lateNode().Name] = true; return w.job(1, 8) }, "Closed LargerThanQuota"},
		{"a Node whose GPUs are not up yet does not shrink the machine", "", 384, func(w *world) work { delete(w.node().Allocatable, account.NvidiaGPU); return w.job(1, 8) }, "Open HasRoom"},
		{"DaemonSets shrink a new Node", "", 768, func(w *world) work {
			n := w.node()
			n.Daemons["cpu"], n.Requested["cpu"] = 10000, 10000
			return w.job(1, 1, request("cpu", 185))
		}, "Closed PodTooLarge a pod needs 185 cpu and one big has 180 for pods, so it can never fit"},
		{"an estimate is called one", "", 768, func(w *world) work { return w.job(1, 1, request("cpu", 192)) }, "Closed PodTooLarge a pod needs 192 cpu and one big has about 191.15"},
		{"the policy corrects an estimate", "pools: [{flavor: h100, allocatable: {nvidia.com/gpu: 32}}]", 192, func(w *world) work { return w.job(32, 1) }, "Open HasRoom needs 1 more"},
		{"an unknown device means a Node for each pod", "", 768, func(w *world) work { return w.job(2, 1, request("vpc.amazonaws.com/efa", 4)) }, "Open HasRoom needs 2 more"},
		{"solitary pods get a Node each", "", 768, func(w *world) work {
			return w.job(3, 1, func(_ *providers.PodSet, pod *providers.Pod) { pod.Solitary = true })
		}, "Open HasRoom needs 3 more"},

		{"unlike pods pass if the worst case fits", "", 576, func(w *world) work { w.grant(w.job(1, 8)); return w.job(2, 1) }, "Open HasRoom"},
		{"small pods could spread over a large one's new Node", "", 384, func(w *world) work { w.grant(w.job(1, 8)); return w.job(8, 1) }, "Closed OtherPodsFirst"},
		{"one Workload's unlike pods are charged at their worst", "", 384, func(w *world) work {
			wl := w.job(1, 8)
			wl.PodSets = append(wl.PodSets, setOf("small", 2, 1))
			return wl
		}, "Closed QuotaFull has pods of several sizes, and at worst needs 3 more big"},
		{"small pods must not spoil the Nodes meant for large ones", "", 576, func(w *world) work {
			w.node()
			w.node()
			w.node()
			w.grant(w.job(2, 8))
			return w.job(8, 1)
		}, "Closed OtherPodsFirst"},
		{"a launcher rides along with its workers", "", 384, func(w *world) work {
			wl := w.job(2, 8)
			wl.PodSets = append(wl.PodSets, setOf("launcher", 1, 0, request("cpu", 1)))
			return wl
		}, "Open HasRoom needs 2 more"},
		{"pods for different node groups share no Node", "", 192, func(w *world) work { w.grant(w.job(1, 4, label("team", "a"))); return w.job(1, 4, label("team", "b")) }, "Closed OtherPodsFirst"},
		{"overlapping pools do not count on one Node twice", "", 192, func(w *world) work { w.node(); w.grant(w.job(1, 8, inZone)); return w.job(1, 8) }, "Closed OtherPodsFirst"},

		{"Spot has its own quota", "", 768, func(w *world) work { return w.job(1, 8, label("karpenter.sh/capacity-type", "spot")) }, "Closed LargerThanQuota needs 1 more big (192 vCPUs); 0 of 0 are free in Spot"},
		{"a quota can be ignored", "ignoreQuotas: [P]", 0, func(w *world) work { return w.job(1, 8) }, "Open HasRoom"},
		{"in any case", "ignoreQuotas: [p]", 0, func(w *world) work { return w.job(1, 8) }, "Open HasRoom"},
		{"a missing quota is not unlimited", "", 768, func(w *world) work { delete(w.Quotas, "P"); return w.job(1, 8) }, "Unknown UnknownQuota"},
		{"an unknown type", "", 768, func(w *world) work { return w.job(1, 8, label(corev1.LabelInstanceTypeStable, "huge")) }, "Unknown UnknownMachine"},
		{"an unknown zone", "", 768, func(w *world) work { return w.job(1, 8, label(corev1.LabelTopologyZone, "z")) }, `Unknown UnknownMachine region has no zone "z"`},
		{"a zone without the type", "", 768, func(w *world) work { return w.job(1, 8, label(corev1.LabelTopologyZone, "b")) }, "Closed NotOffered needs 1 more big; big is not offered in b"},

		{"a reservation needs no quota", named, 0, func(w *world) work { reserve(w, asIs); return w.job(2, 8) }, "Open HasRoom needs 2 more big; 2 of 2 are free in reservation cr-1"},
		{"a reserved pool does not spill into quota", named, 768, func(w *world) work { reserve(w, asIs); w.grant(w.job(1, 8)); return w.job(2, 8) },
			"Closed ReservationFull needs 2 more big; 1 of 2 are free"},
		{"a late Node takes a slot", named, 0, func(w *world) work { reserve(w, asIs); w.lateNode().Usable = false; return w.job(2, 8) }, "Closed ReservationFull"},
		{"an open reservation in the zone comes before quota", "", 192, func(w *world) work { reserve(w, asIs); return w.job(3, 8, inZone) }, "Open HasRoom needs 3 more big (192 vCPUs)"},
		{"with no zone it may be missed", "", 0, func(w *world) work { reserve(w, asIs); return w.job(1, 8) }, "Closed LargerThanQuota"},
		{"a targeted reservation must be named", "pools: [{flavor: h100, capacityType: Reserved}]", 0, func(w *world) work {
			reserve(w, func(r *account.Reservation) { r.Open = false })
			return w.job(1, 8)
		}, "Closed NoReservation needs 1 more big; reservation cr-1 counts only if"},
		{"a reservation near its end is no room", named, 0, func(w *world) work {
			reserve(w, func(r *account.Reservation) { r.End = now.Add(9 * time.Minute) })
			return w.job(1, 8)
		}, "Closed NoReservation needs 1 more big; reservation cr-1 loses its machines at 2027-01-05T09:09:00Z"},
		{"the margin can be set", "endMargin: 5m, " + named, 0, func(w *world) work {
			reserve(w, func(r *account.Reservation) { r.End = now.Add(9 * time.Minute) })
			return w.job(1, 8)
		}, "Open HasRoom"},
		{"a reservation for other machines", named, 0, func(w *world) work {
			reserve(w, func(r *account.Reservation) { r.Machine = "small" })
			return w.job(1, 8)
		}, "Closed NoReservation"},
		{"a reservation that uses quota needs both", named, 192, func(w *world) work {
			reserve(w, func(r *account.Reservation) { r.UsesQuota = true })
			return w.job(2, 8)
		}, "Closed QuotaFull"},
	} {
		t.Run(test.name, test.run)
	}
}

func TestScreen(t *testing.T) {
	unlabelled := func(set *providers.PodSet, _ *providers.Pod) { set.NodeLabels = nil }
	for _, test := range []struct {
		name, spec string
		edit       edit
		applies    bool
		fault      string
	}{
		{"before the first survey, any flavor may be covered", "", unlabelled, true, ""},
		{"a listed flavor is covered", "pools: [{flavor: h100, instanceType: big}]", unlabelled, true, ""},
		{"labels must agree on the type", "pools: [{flavor: h100, instanceType: small}]", label("a", "b"), false, `selects "big" nodes`},
		{"and on Spot", "pools: [{flavor: h100, capacityType: OnDemand}]", label(account.KarpenterCapacityType, "spot"), false, "selects Spot nodes"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, 0, test.spec)
			applies, err := w.gate.Screen(w.job(1, 8, test.edit))
			if applies != test.applies || (err != nil) != (test.fault != "") || err != nil && !strings.Contains(err.Error(), test.fault) {
				t.Errorf("applies: %t, error: %v", applies, err)
			}
		})
	}
}

func TestNothingIsAdmittedBeforeNodesAndPodsAreListed(t *testing.T) {
	w := newWorld(t, 768, "")
	r := w.round()
	if r.reading = w.gate.Survey(r.reading, nil); r.judge(w.job(1, 8)).State != providers.Unknown {
		t.Error("it gave a verdict")
	}
}

func TestClaimsCountOnlyInTheirOwnAccount(t *testing.T) {
	for id, want := range map[string]providers.State{"one": providers.Closed, "another": providers.Open} {
		w, other := newWorld(t, 192, ""), newWorld(t, 192, "")
		other.ID, other.named = id, 100
		r, theirs := w.round(), other.round()
		theirs.book = r.book
		if theirs.grant(other.job(1, 8)); r.judge(w.job(1, 8)).State != want {
			t.Errorf("with a grant in account %s, it is not %s", id, want)
		}
	}
}

func TestAWorkloadsEarlierGatesCount(t *testing.T) {
	w := newWorld(t, 192, "uncovered: Pass, pools: [{flavor: h100, instanceType: big}]")
	earlier := newWorld(t, 192, "uncovered: Pass, pools: [{flavor: a100, instanceType: small}]")
	wl := w.job(1, 8)
	wl.PodSets = append(wl.PodSets, setOf("more", 1, 8))
	wl.PodSets[0].NodeLabels, wl.PodSets[1].NodeLabels, wl.PodSets[1].Flavors = nil, nil, map[corev1.ResourceName]string{"cpu": "a100"}
	r := w.round()
	if r.book.Try(w.gate.Claims(r.reading, wl)[0]); r.judge(wl).State != providers.Open {
		t.Fatal("the same pods counted twice")
	}
	if r.book.Try(earlier.gate.Claims(nil, wl)[0]); r.judge(wl).State != providers.Closed {
		t.Error("the other pod set did not count")
	}
}

func TestAGapCountsAsUnknownFromItsSecondReading(t *testing.T) {
	w := newWorld(t, 0, "")
	w.Quotas["P"] = account.Quota{Unknown: "no value"}
	first := gatetest.Read(t, w.gate, now, nil)
	second := gatetest.Read(t, w.gate, now.Add(time.Minute), first)
	if a, b := w.roundOn(first).judge(w.job(1, 8)), w.roundOn(second).judge(w.job(1, 8)); !a.UnknownSince.IsZero() || !b.UnknownSince.Equal(now) {
		t.Errorf("since %s, then %s", a.UnknownSince, b.UnknownSince)
	}
}

func TestStatusShowsTheFullestPool(t *testing.T) {
	w := newWorld(t, 480, "pools: [{flavor: h100, instanceType: big}, {flavor: a100, instanceType: small}]")
	w.use(192)
	w.grant(w.job(1, 8))
	r := w.round()
	d := w.gate.Describe(r.reading, r.view)
	if d.State != providers.Closed || d.Message != "room for 0 more big; 96 of 480 are free in P" || *d.Value != 192 || *d.Claimed != 192 || d.Bound != "at most 480 vCPUs" {
		t.Errorf("%+v", d)
	}
}

func TestOneJobsWrongSelectorDoesNotChangeTheStatus(t *testing.T) {
	w := newWorld(t, 480, "pools: [{flavor: h100, instanceType: big}]")
	r := w.round()
	if verdict := r.judge(w.job(1, 8, label(corev1.LabelTopologyZone, "no-such-zone"))); verdict.State == providers.Open {
		t.Errorf("%+v", verdict)
	}
	if d := w.gate.Describe(r.reading, r.view); d.State != providers.Open || d.Value == nil {
		t.Errorf("%+v", d)
	}
}
