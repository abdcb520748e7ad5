package forecast

import (
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// An Option is an assignment that Kueue could give a Workload.
type Option struct {
	Assignment *workload.Assignment
	Uses       []workload.Use
	// Policies are those that would be asked about it, and that Sluice enforces.
	Policies []*policy.Policy
	// View and Fault are for whoever judges it, to keep between passes.
	View  *providers.Workload
	Fault error

	size   size
	checks []kueue.AdmissionCheckReference
}

// A size is how many of its pods an option gives a Workload. Kueue gives the most that it can. Of all the sizes between
// the whole and the least, only that of the last admission is judged.
type size int8

const (
	whole size = iota
	asLastTime
	least
)

// Choices are all the options of one version of a Workload.
type Choices struct {
	// Queue is nil if it is not known.
	Queue   *queues.Queue
	Stopped bool
	// Options are by size, and then in Kueue's order.
	Options []*Option
	// Checks are all of Sluice's that the Workload could meet.
	Checks []kueue.AdmissionCheckReference
	// Guessed is set if the sizes are from its templates, as Kueue has shown no sums.
	Guessed bool
	// FitsNowhere is set if no flavor of its queue could take it now, whatever it was given before.
	FitsNowhere bool

	flavors queues.Flavors
	// last is the option that its last admission was, if it could have that again.
	last   *Option
	steers bool
}

// ChoicesOf takes the sums of a Workload like this one, if there are any. Bind must follow.
func ChoicesOf(wl *workload.Digest, all queues.Set, flavors queues.Flavors, sumsOfItsLike workload.Sums) *Choices {
	c := &Choices{flavors: flavors, Guessed: sumsOfItsLike == nil && wl.Sums() == nil}
	c.Queue, c.Stopped = all.Of(wl)
	if c.Queue != nil {
		c.addOptions(wl.Demands(sumsOfItsLike))
	}
	if again := wl.Readmission(); again != nil {
		c.addLast(wl, again)
	}
	slices.SortStableFunc(c.Options, func(a, b *Option) int { return int(a.size - b.size) })
	return c
}

// addOptions adds none if there are too many at either size, since a part of them proves nothing.
func (c *Choices) addOptions(demands []workload.Demand) {
	atWhole, listed := c.flavors.Options(c.Queue, demands)
	var atLeast []*workload.Assignment
	if listed && slices.ContainsFunc(demands, func(d workload.Demand) bool { return d.Least < d.Count }) {
		for i := range demands {
			demands[i].Count = demands[i].Least
		}
		atLeast, listed = c.flavors.Options(c.Queue, demands)
	}
	c.FitsNowhere = listed && len(atWhole)+len(atLeast) == 0
	for _, assignment := range atWhole {
		c.add(assignment, whole)
	}
	for _, assignment := range atLeast {
		c.add(assignment, least)
	}
	if slices.ContainsFunc(demands, func(d workload.Demand) bool { return d.DevicesUnknown }) {
		// Gates would see a job with no devices, and no flavor for them. So it passes until Kueue has tried it or its like.
		for _, option := range c.Options {
			option.checks = nil
		}
	}
}

func (c *Choices) add(assignment *workload.Assignment, size size) *Option {
	option := &Option{Assignment: assignment, size: size}
	if c.Queue != nil {
		option.Uses, option.checks = assignment.Uses(), c.Queue.ChecksFor(assignment)
	}
	c.Options = append(c.Options, option)
	return option
}

func (c *Choices) addLast(wl *workload.Digest, again *workload.Assignment) {
	at := slices.IndexFunc(c.Options, func(o *Option) bool { return o.Assignment == again })
	sameFlavors := func(o *Option) bool { return o.Assignment.SameFlavors(again) }
	switch {
	case at >= 0:
		c.last = c.Options[at]
	case c.Queue == nil:
		c.last = c.add(again, asLastTime)
		c.last.checks = wl.CheckNames()
	case again.ClusterQueue != c.Queue.Name:
	case len(c.Options) == 0 || slices.ContainsFunc(c.Options, sameFlavors):
		c.last = c.add(again, asLastTime)
	}
}

// Bind finds the policies of each option's checks.
func (c *Choices) Bind(ours policy.Checks) {
	c.Checks, c.steers = nil, false
	for _, option := range c.Options {
		option.Policies = nil
		for _, name := range option.checks {
			p := ours[name]
			if p == nil || p.Shadow {
				continue
			}
			c.steers = c.steers || p.Steer
			if !slices.Contains(option.Policies, p) {
				option.Policies = append(option.Policies, p)
			}
			if !slices.Contains(c.Checks, name) {
				c.Checks = append(c.Checks, name)
			}
		}
	}
}

// Last is the option that the last admission was, or nil.
func (c *Choices) Last() *Option { return c.last }

// Excludes reports whether steering keeps the Workload from an assignment.
func (c *Choices) Excludes(avoids []workload.Exclusion, assignment *workload.Assignment) bool {
	return c.flavors.Excludes(avoids, assignment)
}
