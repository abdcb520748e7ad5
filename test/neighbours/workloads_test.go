package neighbours

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// A state says how a Workload is not in it.
type state func(testbed.Version) error

func (s *scenario) is(job string, wanted state) (testbed.Version, error) {
	wl, exists := history.Latest(s.name)[job]
	if !exists {
		return wl, fmt.Errorf("%s has no Workload", job)
	}
	if err := wanted(wl); err != nil {
		return wl, fmt.Errorf("%s %w: %+v", job, err, wl.Status)
	}
	return wl, nil
}

func (s *scenario) await(job string, wanted state) (wl testbed.Version) {
	s.Helper()
	s.eventually(func() (err error) {
		wl, err = s.is(job, wanted)
		return err
	})
	return wl
}

func (s *scenario) remains(job string, period time.Duration, wanted state) {
	s.Helper()
	for end := time.Now().Add(period); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		_, err := s.is(job, wanted)
		s.must(err)
	}
}

// times counts how often a job has come into a state.
func (s *scenario) times(job string, wanted state) (count int) {
	was := false
	for _, wl := range history.In(s.name) {
		if testbed.JobOf(wl.Workload) != job {
			continue
		}
		is := wanted(wl) == nil
		if is && !was {
			count++
		}
		was = is
	}
	return count
}

func (s *scenario) wantTimes(job string, want int, what string, wanted state) {
	s.Helper()
	if have := s.times(job, wanted); have != want {
		s.Errorf("%s was %s %d times, want %d", job, what, have, want)
	}
}

func reserved(wl testbed.Version) error {
	return unless(wl.Is(kueue.WorkloadQuotaReserved), "has no quota")
}

func admitted(wl testbed.Version) error {
	return unless(wl.Is(kueue.WorkloadAdmitted), "is not admitted")
}

// delayed is parked or backing off.
func delayed(wl testbed.Version) error {
	requeue := wl.Status.RequeueState
	return unless(reserved(wl) != nil && requeue != nil && requeue.RequeueAt != nil, "is not delayed")
}

func steered(wl testbed.Version) error {
	return unless(wl.Spec.PodSets[0].Template.Spec.Affinity != nil, "is not steered")
}

func refused(words string) state {
	return func(wl testbed.Version) error {
		said := meta.FindStatusCondition(wl.Status.Conditions, kueue.WorkloadQuotaReserved)
		return unless(said != nil && strings.Contains(said.Message, words), "is not refused with %q", words)
	}
}

func (s *scenario) runsOn(flavor string) state {
	return func(wl testbed.Version) error {
		if err := admitted(wl); err != nil {
			return err
		}
		for _, set := range wl.Status.Admission.PodSetAssignments {
			if string(set.Flavors[testbed.GPU]) != s.name+"-"+flavor {
				return fmt.Errorf("has a pod set with no GPU of %s", flavor)
			}
		}
		return nil
	}
}

func (s *scenario) says(check string, want kueue.CheckState, words string) state {
	return func(wl testbed.Version) error {
		entry := wl.Check(s.named(check))
		return unless(entry.State == want && strings.Contains(entry.Message, words), "is not %s with %q", want, words)
	}
}

func (s *scenario) held(wl testbed.Version) error {
	if err := reserved(wl); err != nil {
		return err
	}
	return s.says("NAME", kueue.CheckStatePending, "temperature: 91")(wl)
}
