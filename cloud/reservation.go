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

func (s *survey) findReservations(p *pool) {
	for i := range s.Reservations {
		r := &s.Reservations[i]
		matches := r.Machine == p.Machine && r.Attached == p.Attached && (p.Zone == "" || p.Zone == r.Zone)
		why := s.whyUnusable(r)
		switch {
		case !agree(p.Reservation, r.ID) || r.Project != p.Project:
		case p.Reservation != "" && !matches:
			p.unusable = cmp.Or(p.unusable, fmt.Sprintf("%s is for other machines: %s in %s", nameOf(r), r.Machine, cmp.Or(r.Zone, s.Region)))
		case !matches:
		case p.Reservation == "" && p.Capacity == v1alpha1.CapacityOnDemand && (p.Zone == "" || p.Karpenter):
			// The autoscaler may pick another zone. Karpenter keeps its on-demand launches out of every reservation.
		case p.Reservation == "" && !r.Open && (!p.Block || !r.Block):
			p.unusable = cmp.Or(p.unusable, nameOf(r)+" counts only if the gate's pools name it")
		case why != "":
			p.unusable = nameOf(r) + " " + why
		default:
			p.reservations = append(p.reservations, r)
		}
	}
	switch {
	case len(p.reservations) > 0 || p.unusable != "":
	case p.Project != "" && !slices.Contains(s.gate.projects, p.Project):
		p.unusable = fmt.Sprintf("the reservations of project %q are read only if the gate's pools name it", p.Project)
	case p.Reservation != "":
		p.unusable = fmt.Sprintf("%s has no reservation %q", strings.TrimPrefix(p.Project+" in "+s.Region, " in "), p.Reservation)
	default:
		p.unusable = "there is no reservation for it in " + cmp.Or(p.Zone, s.Region)
	}
}

// whyUnusable goes by the time of the reading, and allows for the TTL that the reading is used for.
func (s *survey) whyUnusable(r *account.Reservation) string {
	switch {
	case s.at.Before(r.Start):
		return "begins at " + r.Start.UTC().Format(time.RFC3339)
	case r.Inactive != "":
		return "is " + r.Inactive
	case !r.End.IsZero() && !s.at.Add(s.gate.endMargin).Add(s.gate.ttl).Before(r.End):
		return "loses its machines at " + r.End.UTC().Format(time.RFC3339)
	default:
		return ""
	}
}
