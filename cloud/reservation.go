package cloud

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// slotsOf is the ID under which a reservation's machines are counted.
func slotsOf(r *account.Reservation) string {
	return r.Project + "/" + r.Zone + "/" + r.ID + "/" + r.Machine
}

func nameOf(r *account.Reservation) string {
	if r.Block {
		return "Capacity Block " + r.ID
	}
	return "reservation " + r.ID
}

func (p *pool) suits(r *account.Reservation) bool {
	return !p.Spot() && r.Machine == p.Machine && r.Attached == p.Attached && (p.Zone == "" || p.Zone == r.Zone) &&
		r.Project == p.Project && agree(p.Reservation, r.ID)
}

// reaches reports whether launches are sure to land in a reservation that suits them. With no zone the autoscaler may pick
// another, and Karpenter uses only what a NodeClass selects.
func (p *pool) reaches(r *account.Reservation) bool {
	open := r.Open && !p.Karpenter && (p.Zone != "" || p.Capacity == v1alpha1.CapacityReserved)
	return p.Reservation != "" || p.Block && r.Block || open
}

func (s *survey) findReservations(p *pool) {
	reserved := p.Capacity == v1alpha1.CapacityReserved
	if why := s.Unlisted[p.Project]; why != "" && (reserved || p.Reservation != "") {
		// What has been granted may be taking quota.
		p.unknown, p.overflows = "the reservations cannot be read: "+why, true
		return
	}
	// A pool that has no Block to outlast must be the same one for all jobs.
	outlasts := p.Outlasts
	p.Outlasts = 0
	for i := range s.Reservations {
		r := &s.Reservations[i]
		if !p.suits(r) {
			continue
		}
		switch why := s.whyUnusable(r); {
		case !p.reaches(r):
			if reserved || why == "" && r.Free > 0 {
				p.unusable = cmp.Or(p.unusable, nameOf(r)+" counts only if the gate's pools name it")
			}
		case why != "":
			p.unusable = nameOf(r) + " " + why
			if r.Block && r.Inactive == "" && s.endsWithin(r, 0) {
				p.ending = append(p.ending, r)
			}
		case r.Block && !r.End.IsZero() && r.End.Unix() <= outlasts:
			p.unusable = nameOf(r) + " " + losesMachines(r) + ", too soon for the job's run time"
			p.ending, p.Outlasts = append(p.ending, r), outlasts
		default:
			p.reservations, p.overflows = append(p.reservations, r), p.overflows || r.Overflows
		}
	}
}

// outgrowsReservations reports whether the pods need more machines than a pool's reservations have in all, and than exist.
func (c change) outgrowsReservations(of *pool) bool {
	total := 0
	for _, r := range of.reservations {
		total += r.Total
	}
	for f, count := range c.own.in(of) {
		// A crowded pool's machines are only a bound.
		if !c.after.crowded[of] && nodesFor(count, 0, f.perNode) > max(total, len(f.nodes.list)) {
			return true
		}
	}
	return false
}

func (s *survey) whyNoReservation(p *pool) string {
	named := slices.IndexFunc(s.Reservations, func(r account.Reservation) bool {
		return strings.EqualFold(p.Reservation, r.ID) && r.Project == p.Project
	})
	switch {
	case p.unusable != "":
		return p.unusable
	case named >= 0:
		r := &s.Reservations[named]
		return fmt.Sprintf("%s is for other machines: %s in %s", nameOf(r), r.Machine, cmp.Or(r.Zone, s.Region))
	case p.Project != "" && !slices.Contains(s.gate.projects, p.Project):
		return fmt.Sprintf("the reservations of project %q are read only if the gate's pools name it", p.Project)
	case p.Reservation != "":
		return fmt.Sprintf("%s has no reservation %q", strings.TrimPrefix(p.Project+" in "+s.Region, " in "), p.Reservation)
	default:
		return "there is no reservation for it in " + cmp.Or(p.Zone, s.Region)
	}
}

func (s *survey) whyUnusable(r *account.Reservation) string {
	switch {
	case s.at.Before(r.Start):
		return "begins at " + r.Start.UTC().Format(time.RFC3339)
	case r.Inactive != "":
		return "is " + r.Inactive
	case s.endsWithin(r, 0):
		return losesMachines(r)
	default:
		return ""
	}
}

func losesMachines(r *account.Reservation) string {
	return "loses its machines at " + r.End.UTC().Format(time.RFC3339)
}

// endsWithin goes by the time of the reading, and allows for the TTL that the reading is used for.
func (s *survey) endsWithin(r *account.Reservation, run time.Duration) bool {
	return !r.End.IsZero() && !s.at.Add(s.gate.ttl).Add(run).Add(s.gate.endMargin).Before(r.End)
}

// forRunTime gives the job, kept out of the Blocks that end before it would. Other reservations leave their machines running.
func (s *survey) forRunTime(j *job, run time.Duration) *job {
	if run == 0 || len(s.Reservations) == 0 {
		return j
	}
	for i, set := range j.sets {
		var last int64
		for _, f := range s.candidatesFor(set.shape).fits {
			for _, r := range f.pool.reservations {
				if r.Block && s.endsWithin(r, run) {
					last = max(last, r.End.Unix())
				}
			}
		}
		if last > 0 {
			j = j.outlasting(i, last)
		}
	}
	return j
}
