package chaos

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

var kubelets sync.WaitGroup

// A replica is a Sluice that is started again whenever it exits, as a pod's container is.
type replica struct {
	metricsURL string
	exits      atomic.Int32

	mu      sync.Mutex
	process *testbed.Process
}

func startReplica(ctx context.Context) (*replica, error) {
	address := testbed.FreeAddress()
	process, err := bed.StartSluice(ctx, bed.SluiceBinary(), "--leader-elect=true", "--metrics-secure=false", "--metrics-bind-address="+address)
	if err != nil {
		return nil, err
	}
	r := &replica{metricsURL: "http://" + address + "/metrics", process: process}
	kubelets.Go(func() { r.keepRunning(ctx) })
	return r, nil
}

func (r *replica) keepRunning(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.process.Exited():
		}
		r.exits.Add(1)
		pause(ctx, time.Second)
		r.mu.Lock()
		// While the API server is away it exits again, which the next turn sees.
		_ = r.process.Start(ctx)
		r.mu.Unlock()
	}
}

func (r *replica) signal(signal syscall.Signal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.process.Signal(signal)
}

var scraper = &http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// scrape returns the value of each series, which is written as in `name{label="value"}`.
func (r *replica) scrape() (map[string]float64, error) {
	resp, err := scraper.Get(r.metricsURL)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	page, err := io.ReadAll(resp.Body)
	series := map[string]float64{}
	for line := range strings.Lines(string(page)) {
		if at := strings.LastIndex(line, " "); at > 0 && line[0] != '#' {
			series[line[:at]], _ = strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
		}
	}
	return series, err
}

func (r *replica) leads() bool {
	series, _ := r.scrape()
	return series["sluice_leader"] == 1
}

// awaitLeader returns the replica that decides, and the other one.
func awaitLeader(ctx context.Context) (leader, standby *replica, err error) {
	err = testbed.Await(ctx, patience, func(context.Context) error {
		for i, r := range replicas {
			if r.leads() {
				leader, standby = r, replicas[1-i]
				return nil
			}
		}
		return errors.New("no replica leads")
	})
	return leader, standby, err
}
