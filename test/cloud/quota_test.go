package cloud

import (
	"errors"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/fakecloud"
)

func TestTenJobsWithRoomForThree(t *testing.T) {
	onEveryCloud(t, func(s *scenario) {
		s.allow(s.onDemand, 3)
		l := s.lane("", fakecloud.Instance{}, "", 0)
		for i := range 10 {
			l.submit(fmt.Sprintf("job-%d", i), 1, 8)
		}
		l.held(7, fmt.Sprintf("0 of %d are free", 3*s.perMachine))
		s.restart()
		l.runs(3)
		l.onlyStarted(3)
		l.drain(10)
	})
}

func TestAGrantTakesItsMachinesAfterItsPolicyIsDeleted(t *testing.T) {
	onEveryCloud(t, func(s *scenario) {
		s.allow(s.onDemand, 2)
		// No autoscaler sees this Job, so only its record tells of the machines that it is about to take.
		granted := s.idleLane("-gone", fakecloud.Instance{}, "capacityType: OnDemand")
		granted.submit("first", 2, 8)
		s.eventually(func() error {
			if started, err := bed.Started(s.Context(), granted.Namespace); len(started) == 0 {
				return errors.Join(err, errors.New("the Job has not started"))
			}
			return nil
		})
		s.must(bed.Client.Delete(s.Context(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: granted.Namespace}}))
		l := s.lane("", fakecloud.Instance{}, "", 0)
		l.submit("second", 1, 8)
		l.held(1, "the lot needs 3 more")
		l.onlyStarted(0)
	})
}

func TestMixedPodSizesNeverMeetTheQuota(t *testing.T) {
	onEveryCloud(t, func(s *scenario) {
		s.allow(s.onDemand, 3)
		l := s.lane("", fakecloud.Instance{}, "", 0)
		// No two pods of 5 GPUs or more share a machine, so the first three take all that there is.
		for i, gpus := range []int{5, 8, 6} {
			l.submit(fmt.Sprintf("first-%d", i), 1, gpus)
		}
		l.runs(3)
		for i, size := range [][2]int{{6, 1}, {2, 8}, {3, 5}, {4, 2}, {1, 8}, {3, 4}, {8, 1}} {
			l.submit(fmt.Sprintf("then-%d", i), int32(size[0]), size[1])
		}
		l.held(7, "quota: ")
		s.restart()
		l.onlyStarted(3)
		l.drain(10)
	})
}

func TestIdleNodesThatUseAllTheQuotaRunTheJob(t *testing.T) {
	onEveryCloud(t, func(s *scenario) {
		s.allow(s.onDemand, 4)
		l := s.lane("", fakecloud.Instance{}, "", 4)
		l.submit("fits", 4, 8)
		l.runs(1)
		l.submit("one-more", 1, 1)
		l.held(1, "needs 1 more "+s.machine)
		l.submit("too-wide", 1, 9)
		l.held(1, "a pod needs 9 nvidia.com/gpu and one "+s.machine+" has 8 for pods, so it can never fit")
		l.drain(2)
	})
}

func TestAReservationStandsInForQuotaOnceItBegins(t *testing.T) {
	onEveryCloud(t, func(s *scenario) {
		s.cloud.Edit(func(state *fakecloud.State) {
			state.Reservations = []fakecloud.Reservation{{
				ID: "cr-training", Machine: s.machine, Count: 2, Targeted: true, Block: s.cloud.Vendor != "gcp",
				Start: time.Now().Add(48 * time.Hour), End: time.Now().Add(96 * time.Hour),
			}}
		})
		l := s.lane("", fakecloud.Instance{Reservation: "cr-training"}, "reservation: cr-training", 0)
		l.submit("first", 2, 8)
		l.held(1, map[string]string{"aws": "Capacity Block cr-training begins at", "azure": "begins at", "gcp": "reservation cr-training is CREATING"}[s.cloud.Vendor])
		l.onlyStarted(0)
		s.cloud.Edit(func(state *fakecloud.State) { state.Reservations[0].Start = time.Now().Add(-time.Minute) })
		l.runs(1)
		l.submit("second", 1, 8)
		l.held(1, "0 of 2 are free in")
		l.drain(2)
	})
}

func TestSpotAndOnDemandAreApart(t *testing.T) {
	onEveryCloud(t, func(s *scenario) {
		s.allow(s.onDemand, 1)
		s.allow(s.spot, 1)
		_, err := s.cloud.Launch(fakecloud.Instance{Machine: s.machine, Spot: true})
		s.must(err)
		spot := s.lane("-spot", fakecloud.Instance{Spot: true}, "capacityType: Spot", 0)
		onDemand := s.lane("", fakecloud.Instance{}, "capacityType: OnDemand", 0)
		spot.submit("cheap", 1, 8)
		onDemand.submit("dear", 1, 8)
		spot.held(1, s.spot)
		onDemand.runs(1)
		spot.onlyStarted(0)
		s.cloud.Edit(func(state *fakecloud.State) { state.Instances = state.Instances[1:] })
		spot.runs(1)
	})
}

func TestTwoPoliciesShareOneAccount(t *testing.T) {
	onEveryCloud(t, func(s *scenario) {
		s.allow(s.onDemand, 3)
		lanes := []lane{s.lane("-a", fakecloud.Instance{}, "", 0), s.lane("-b", fakecloud.Instance{}, "", 0)}
		for _, l := range lanes {
			l.submit("pair", 2, 8)
		}
		s.eventually(func() error {
			for i, l := range lanes {
				if running, _ := l.Running(s.Context()); len(running) == 1 {
					lanes[0], lanes[i] = l, lanes[0]
					return nil
				}
			}
			return fmt.Errorf("neither of the %d Jobs runs", len(lanes))
		})
		lanes[1].held(1, "needs 2 more "+s.machine)
		lanes[1].onlyStarted(0)
	})
}

func TestTheProjectWideQuotaHoldsWhatTheRegionAllows(t *testing.T) {
	t.Parallel()
	s := newScenario(t, gcp)
	s.allow(s.onDemand, 10)
	s.allow(fakecloud.AllGPUs, 1)
	l := s.lane("", fakecloud.Instance{}, "", 0)
	l.submit("first", 1, 8)
	l.runs(1)
	l.submit("second", 1, 8)
	l.held(1, "quota: needs 1 more a3-highgpu-8g (8 GPUs); 0 of 8 are free in GPUS_ALL_REGIONS, project-wide")
	s.allow(fakecloud.AllGPUs, 2)
	l.runs(2)
}
