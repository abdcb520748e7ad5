package lease

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// A stored Lease takes any write. The end-to-end tests have the real one.
type stored struct {
	resourcelock.Interface
	holder string
	writes int
}

func (*stored) Identity() string { return "me" }

func (s *stored) Get(context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	return new(heldBy(s.holder)), nil, nil
}

func (s *stored) Update(_ context.Context, record resourcelock.LeaderElectionRecord) error {
	s.holder, s.writes = record.HolderIdentity, s.writes+1
	return nil
}

func (s *stored) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return s.Update(ctx, record)
}

func heldBy(holder string) resourcelock.LeaderElectionRecord {
	return resourcelock.LeaderElectionRecord{HolderIdentity: holder}
}

func TestOnlyARenewalThatWasSentCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lease := &stored{}
		lock := &Lock{Interface: lease}
		for range 2 * renewPeriod / retryPeriod {
			_ = lock.Update(t.Context(), heldBy("me"))
			time.Sleep(retryPeriod)
		}
		time.Sleep(renewDeadline - renewPeriod - time.Millisecond)
		before := lock.Held()
		if time.Sleep(time.Millisecond); lease.writes != 2 || !before || lock.Held() {
			t.Errorf("%d writes; held just before the deadline: %t, and at it: %t", lease.writes, before, lock.Held())
		}
	})
}

func TestALeaderThatSeesItsSuccessorStopsAndReleasesNothing(t *testing.T) {
	lease := &stored{}
	lock := &Lock{Interface: lease}
	_ = lock.Update(t.Context(), heldBy("me"))
	lease.holder = "successor"
	if _, _, _ = lock.Get(t.Context()); lock.Held() {
		t.Error("it still decides")
	}
	if err := lock.Update(t.Context(), heldBy("")); !errors.Is(err, errRival) || lease.holder != "successor" {
		t.Errorf("the holder is now %q: %v", lease.holder, err)
	}
}

func TestADeletedLeaseIsLeftToItsHolderUntilItWouldHaveRunOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lock := &Lock{Interface: &stored{holder: "leader"}}
		_, _, _ = lock.Get(t.Context())
		time.Sleep(duration - time.Millisecond)
		if err := lock.Create(t.Context(), heldBy("me")); !errors.Is(err, errRival) {
			t.Errorf("too soon: %v", err)
		}
		time.Sleep(time.Millisecond)
		if err := lock.Create(t.Context(), heldBy("me")); err != nil || !lock.Held() {
			t.Errorf("in time: %v", err)
		}
	})
}

func TestAReplicaThatMayHaveBeenReplacedNeverLeadsAgain(t *testing.T) {
	get := func(lock *Lock) { _, _, _ = lock.Get(t.Context()) }
	for name, c := range map[string]struct {
		meanwhile func(*stored, *Lock)
		leads     bool
	}{
		"nobody took over":         {func(_ *stored, lock *Lock) { get(lock) }, true},
		"its successor has left":   {func(lease *stored, lock *Lock) { lease.holder = ""; get(lock) }, false},
		"its successor leaves":     {func(lease *stored, lock *Lock) { lease.holder = "successor"; get(lock); lease.holder = ""; get(lock) }, false},
		"the Lease has been wiped": {func(_ *stored, lock *Lock) { _ = lock.Create(t.Context(), heldBy("me")) }, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			lease := &stored{}
			lock := &Lock{Interface: lease}
			_ = lock.Update(t.Context(), heldBy("me"))
			time.Sleep(2 * duration)
			c.meanwhile(lease, lock)
			err := lock.Update(t.Context(), heldBy("me"))
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if exit := lock.AwaitLoss(ctx); (err == nil) != c.leads || lock.Held() != c.leads || (exit == nil) != c.leads {
				t.Errorf("%s: the renewal gives %v, held is %t, and it exits with %v", name, err, lock.Held(), exit)
			}
		})
	}
}
