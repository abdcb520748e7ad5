package engine

import (
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// An option is an assignment that Kueue could give a Workload.
type option struct {
	assignment *workload.Assignment
	uses       []workload.Use
	// checks are those that would be asked about it, and policies those of them that Sluice enforces.
	checks   []kueue.AdmissionCheckReference
	policies []*policy.Policy
	// view is made when it is first needed.
	view  *providers.Workload
	fault error
}

// prospects are what a Workload could be given at its next reservation.
type prospects struct {
	// queue is nil if it is not known, and there are then no options.
	queue   *workload.Queue
	stopped bool
	options []*option
	// last is its last admission, if it could have that again. It may be one of the options.
	last *option
	// checks are all of Sluice's that it could meet. steers is set if a policy of theirs does.
	checks []kueue.AdmissionCheckReference
	steers bool
}

func (e *Engine) prospectsOf(t *tracked) *prospects {
	if t.prospects != nil {
		return t.prospects
	}
	pr, again := &prospects{}, t.object.Readmission()
	if pr.queue, pr.stopped = e.queues.Of(t.object); pr.queue != nil {
		for _, a := range e.cluster.Options(t.object, pr.queue) {
			pr.options = append(pr.options, &option{assignment: a, uses: a.Uses(), checks: pr.queue.ChecksFor(a)})
		}
	}
	switch at := slices.IndexFunc(pr.options, func(o *option) bool { return o.assignment == again }); {
	case at >= 0:
		pr.last = pr.options[at]
	case again == nil:
	case pr.queue == nil:
		pr.last = &option{assignment: again}
		for _, c := range t.situation.checks {
			pr.last.checks = append(pr.last.checks, c.name)
		}
	case again.ClusterQueue != pr.queue.Name:
	case len(pr.options) == 0 || slices.ContainsFunc(pr.options, func(o *option) bool { return o.assignment.SameFlavors(again) }):
		pr.last = &option{assignment: again, uses: again.Uses(), checks: pr.queue.ChecksFor(again)}
	}
	pr.findPolicies(e.checks)
	t.prospects = pr
	return pr
}

func (pr *prospects) findPolicies(ours Checks) {
	pr.checks, pr.steers = nil, false
	for o := range pr.all {
		o.policies = nil
		for _, name := range o.checks {
			p := ours[name]
			if p == nil || p.Shadow {
				continue
			}
			if pr.steers = pr.steers || p.Steer; !slices.Contains(o.policies, p) {
				o.policies = append(o.policies, p)
			}
			if !slices.Contains(pr.checks, name) {
				pr.checks = append(pr.checks, name)
			}
		}
	}
}

// all yields the options, and then the last admission if it is not among them.
func (pr *prospects) all(yield func(*option) bool) {
	for _, o := range pr.options {
		if !yield(o) {
			return
		}
	}
	if pr.last != nil && !slices.Contains(pr.options, pr.last) {
		yield(pr.last)
	}
}

func (pr *prospects) any(is func(*option) bool) bool {
	for o := range pr.all {
		if is(o) {
			return true
		}
	}
	return false
}
