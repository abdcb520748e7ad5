// Package lease is the leader's lock, which also knows whether it is still good.
package lease

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"sluice.dev/sluice/internal/heartbeat"
)

const (
	name          = heartbeat.LeaderLease
	duration      = 15 * time.Second
	renewDeadline = 10 * time.Second
	// A standby looks at the Lease at up to 2.2 times retryPeriod. After a kill that delays it twice: in seeing the
	// last renewal, and in seeing it run out.
	retryPeriod = 250 * time.Millisecond
	// The elector would renew as often. A standby sees the time of a renewal only to the second, so they must be further apart.
	renewPeriod = 2 * time.Second
)

// A Lock is a Lease that remembers its last renewal. A leader that was frozen learns only some seconds after it
// resumes that it has been replaced, and must grant nothing meanwhile. It never leads again, as what it knew is out of date.
type Lock struct {
	resourcelock.Interface
	renewed atomic.Pointer[time.Time]
	// rivalSeen is when the Lease was last read, if another replica held it then and this one has not since.
	rivalSeen atomic.Pointer[time.Time]
	// lost is set for good once another replica may have led since this one did.
	lost atomic.Bool
}

// New returns the lock in the given namespace.
func New(config *rest.Config, namespace string) (*Lock, error) {
	config = rest.CopyConfig(config)
	// One hung request must not cost the lease.
	config.Timeout = renewDeadline / 2
	client, err := coordination.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	return &Lock{Interface: &resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Client: client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
	}}, nil
}

// Configure makes a manager elect its leader with this lock.
func (l *Lock) Configure(options *manager.Options) {
	options.LeaderElection, options.LeaderElectionID, options.LeaderElectionResourceLockInterface = true, name, l
	options.LeaderElectionReleaseOnCancel = true
	options.LeaseDuration, options.RenewDeadline, options.RetryPeriod = new(duration), new(renewDeadline), new(retryPeriod)
}

// Held reports whether no other replica can have taken over yet.
func (l *Lock) Held() bool {
	renewed := l.renewed.Load()
	return renewed != nil && time.Since(*renewed) < renewDeadline && !l.lost.Load()
}

var (
	errRival = errors.New("another replica holds the Lease, or did a moment ago")
	errLost  = errors.New("this replica has lost the Lease, and must start afresh")
)

// AwaitLoss returns an error as soon as the Lease is lost. The elector would go on trying until its deadline.
func (l *Lock) AwaitLoss(ctx context.Context) error {
	_ = wait.PollUntilContextCancel(ctx, retryPeriod, true, func(context.Context) (bool, error) { return l.lost.Load(), nil })
	if l.lost.Load() {
		return errLost
	}
	return nil
}

// Get implements resourcelock.Interface.
func (l *Lock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err != nil {
		return record, raw, err
	}
	// A Lease with no holder has been released by a successor.
	if record.HolderIdentity != l.Identity() && l.renewed.Load() != nil {
		l.lost.Store(true)
	}
	if record.HolderIdentity == "" || record.HolderIdentity == l.Identity() {
		l.rivalSeen.Store(nil)
	} else {
		l.rivalSeen.Store(new(time.Now()))
	}
	return record, raw, nil
}

// Create leaves a Lease that someone has deleted to its holder, who does not know yet and is still deciding.
func (l *Lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	if seen := l.rivalSeen.Load(); seen != nil && time.Since(*seen) < duration {
		return errRival
	}
	// Ours has run out, and nothing is left to show who held it since.
	if renewed := l.renewed.Load(); renewed != nil && time.Since(*renewed) >= duration {
		l.lost.Store(true)
	}
	return l.hold(ctx, record, l.Interface.Create)
}

// Update takes, renews or releases the Lease. A renewal within renewPeriod of the last is not sent, and yet returns nil:
// the elector has one period for leaders and standbys, and would take an error for a failure to renew. It may thus think
// its Lease newer than it is, which is why writes go by Held, and that by the last renewal that was really made.
func (l *Lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	if record.HolderIdentity == l.Identity() {
		if renewed := l.renewed.Load(); renewed != nil && time.Since(*renewed) < renewPeriod {
			return nil
		}
		return l.hold(ctx, record, l.Interface.Update)
	}
	l.renewed.Store(nil)
	// The elector goes by what it saw last, and would release the Lease of its successor.
	if l.rivalSeen.Load() != nil {
		return errRival
	}
	return l.Interface.Update(ctx, record)
}

func (l *Lock) hold(ctx context.Context, record resourcelock.LeaderElectionRecord, send func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	if l.lost.Load() {
		return errLost
	}
	began := time.Now()
	err := send(ctx, record)
	if err == nil {
		l.renewed.Store(&began)
		l.rivalSeen.Store(nil)
	}
	return err
}
