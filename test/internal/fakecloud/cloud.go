// Package fakecloud stands in for the HTTP APIs of AWS, Google Cloud and Azure, on loopback. It keeps its own account of
// quota, and refuses launches past it.
package fakecloud

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"

	"sluice.dev/sluice/internal/gatetest"
)

// A Machine is an instance type, and what one takes of each quota.
type Machine struct {
	Name             string
	VCPUs, GiB, GPUs int
	GPUType          string
	OnDemand, Spot   map[string]int
	// Devices is more XML for DescribeInstanceTypes.
	Devices string
	// The rest are Azure's.
	Family       string
	Capabilities map[string]string
	Restricted   bool
}

// An Instance is one machine. An empty State means that it runs.
type Instance struct {
	ID, Machine, Reservation, State string
	Spot                            bool
	// Unlisted leaves it out of Google's listing, as Autopilot's are. DeletedAfter is its run time there.
	Unlisted     bool
	DeletedAfter time.Duration
}

// A Reservation is in the first zone. An empty State means that it is usable.
type Reservation struct {
	ID, Machine, State string
	Count              int
	Targeted, Block    bool
	// Shared makes it another account's on AWS, and one that other projects may use on Google Cloud.
	Shared bool
	// Project is its owner on Google Cloud, if that is another.
	Project    string
	Start, End time.Time
}

// State is all that a Cloud knows.
type State struct {
	Machines     []Machine
	Limits       map[string]int
	Instances    []Instance
	Reservations []Reservation
	// SpotRequests has the instance type of each that is open.
	SpotRequests []string
	// Bulk is so many bytes that nobody needs in each instance of a listing.
	Bulk int
	// PageSize makes listings short, with an empty page before each.
	PageSize int
	// Faults answer in place of the call with that permission's name.
	Faults map[string]http.HandlerFunc
	// Inspect is shown each reply of Google's, by permission.
	Inspect func(call string, reply []byte)
}

// A Cloud is one region of one account. Its machines are offered in Zone, and not in OtherZone.
type Cloud struct {
	*httptest.Server
	Vendor, Region, Zone, OtherZone string
	Connections                     *gatetest.Connections

	mu       sync.Mutex
	state    State
	calls    map[string]int
	launched int
	refused  []error
}

func (c *Cloud) start(machines []Machine, limits map[string]int, serve func(*httptest.Server), handler http.HandlerFunc) *Cloud {
	c.state, c.calls = State{Machines: machines, Limits: limits, Faults: map[string]http.HandlerFunc{}}, map[string]int{}
	c.Server = httptest.NewUnstartedServer(handler)
	c.Connections = gatetest.CountConnections(c.Server)
	serve(c.Server)
	return c
}

// Edit changes the state.
func (c *Cloud) Edit(edit func(*State)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit(&c.state)
}

// Calls counts the requests that needed a permission.
func (c *Cloud) Calls(call string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calls[call]
}

// Refused lists the launches that were turned down.
func (c *Cloud) Refused() []error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.refused)
}

// Machine looks up an instance type.
func (c *Cloud) Machine(name string) Machine {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state.machine(name)
}

// ProviderID is what the Node of an instance has.
func (c *Cloud) ProviderID(instance string) string {
	return map[string]string{
		"aws": "aws:///" + c.Zone, "gcp": "gce://" + Project + "/" + c.Zone,
		"azure": "azure:///subscriptions/" + Subscription + "/resourceGroups/nodes/providers/Microsoft.Compute/virtualMachines",
	}[c.Vendor] + "/" + instance
}

// NodeLabels are those of an instance's Node. On Azure they alone tell that it is Spot.
func (c *Cloud) NodeLabels(instance Instance) map[string]string {
	labels := map[string]string{"node.kubernetes.io/instance-type": instance.Machine, "topology.kubernetes.io/zone": c.Zone, "topology.kubernetes.io/region": c.Region}
	if c.Vendor == "azure" && instance.Spot {
		labels["kubernetes.azure.com/priority"] = "spot"
	}
	return labels
}

// Launch returns the new instance's ID.
func (c *Cloud) Launch(instance Instance) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.admit(instance); err != nil {
		c.refused = append(c.refused, err)
		return "", err
	}
	c.launched++
	instance.ID = fmt.Sprintf("i-%s-%d", c.Region, c.launched)
	c.state.Instances = append(c.state.Instances, instance)
	return instance.ID, nil
}

func (c *Cloud) admit(instance Instance) error {
	s := &c.state
	if instance.Reservation != "" {
		if r := s.reservation(instance.Reservation); r.State != "" || time.Now().Before(r.Start) || s.inUse(r) >= r.Count {
			return fmt.Errorf("reservation %s has no room", instance.Reservation)
		}
		return nil
	}
	for quota, amount := range s.charges(instance) {
		if limit, capped := s.Limits[quota]; capped && limit >= 0 && c.used(quota)+amount > limit {
			return fmt.Errorf("quota %s is exceeded", quota)
		}
	}
	return nil
}

func (s *State) machine(name string) Machine {
	if at := slices.IndexFunc(s.Machines, func(m Machine) bool { return m.Name == name }); at >= 0 {
		return s.Machines[at]
	}
	return Machine{}
}

func (s *State) reservation(id string) Reservation {
	if at := slices.IndexFunc(s.Reservations, func(r Reservation) bool { return r.ID == id }); at >= 0 {
		return s.Reservations[at]
	}
	return Reservation{}
}

func (s *State) inUse(r Reservation) (count int) {
	for _, instance := range s.Instances {
		if instance.Reservation == r.ID {
			count++
		}
	}
	return count
}

func (s *State) charges(instance Instance) map[string]int {
	if instance.Spot {
		return s.machine(instance.Machine).Spot
	}
	return s.machine(instance.Machine).OnDemand
}

func (c *Cloud) used(quota string) (total int) {
	s := &c.state
	for _, instance := range s.Instances {
		if instance.State == "" && (instance.Reservation == "" || c.Vendor == "gcp" && s.reservation(instance.Reservation).Shared) {
			total += s.charges(instance)[quota]
		}
	}
	for _, r := range s.Reservations {
		if r.State == "" && !r.Block && r.Project == "" && (c.Vendor == "gcp" || !r.Shared) {
			total += r.Count * s.machine(r.Machine).OnDemand[quota]
		}
	}
	return total
}

// serve counts a call, and runs its fault or else answer.
func (c *Cloud) serve(call string, w http.ResponseWriter, r *http.Request, answer func()) {
	c.mu.Lock()
	c.calls[call]++
	if fault := c.state.Faults[call]; fault != nil {
		c.mu.Unlock()
		fault(w, r)
		return
	}
	defer c.mu.Unlock()
	answer()
}

// page cuts a listing. Its tokens count pages, of which the even ones are empty.
func page[T any](all []T, size int, token string) (items []T, next string) {
	if size == 0 {
		return all, ""
	}
	number, _ := strconv.Atoi(token)
	if from := number / 2 * size; number%2 == 1 {
		if items = all[min(from, len(all)):min(from+size, len(all))]; from+size >= len(all) {
			return items, ""
		}
	}
	return items, strconv.Itoa(number + 1)
}

// Reply is a fault that gives a fixed answer.
func Reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
	}
}

// Hang is a fault that never answers.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// pageSizeFor is 0 if one page has all that was asked for.
func pageSizeFor(items, asked int) int {
	if items <= asked {
		return 0
	}
	return asked
}
