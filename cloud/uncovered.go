package cloud

import (
	"slices"

	"sluice.dev/sluice/providers"
)

// uncovered says why no pod on a flavor would be counted, if that is so.
func (s *survey) uncovered(flavor string, nodeLabels map[string]string) string {
	sh, err := s.gate.flavorShape(flavor, nodeLabels)
	if err != nil {
		return "it " + err.Error()
	}
	return s.candidatesFor(sh).uncovered
}

// misnamed tells of an instance type or zone that is named for a flavor, and that the cloud does not know.
func (s *survey) misnamed(flavor string, nodeLabels map[string]string) string {
	sh, err := s.gate.flavorShape(flavor, nodeLabels)
	if err != nil {
		return ""
	}
	fits := s.candidatesFor(sh).fits
	switch at := slices.IndexFunc(fits, func(f *fit) bool { return f.pool.unknown != "" }); {
	case at < 0:
		return ""
	case slices.ContainsFunc(fits, func(f *fit) bool { return f.pool.unknown == "" }):
		return fits[at].pool.unknown + ", so only the flavor's other types count"
	default:
		return fits[at].pool.unknown + ", so its jobs are held"
	}
}

// ignores reports whether the pods pass for want of any machines, and their whole flavor is known for that.
func (s *survey) ignores(sh *shape) bool {
	c := s.candidatesFor(sh)
	if c.ignored == nil {
		c.ignored = new(c.uncovered != "" && s.uncoveredVerdict(sh).State == providers.Open && s.uncovered(sh.flavors, sh.flavorLabels) != "")
	}
	return *c.ignored
}

func (s *survey) uncoveredVerdict(sh *shape) providers.Verdict {
	why := providers.Textf("flavor %s is not covered: %s", sh.flavors, s.candidatesFor(sh).uncovered)
	var remedies string
	switch {
	case s.candidatesFor(sh).remedy != "":
		// These are the provider's machines, and a job's own selector must be no way out.
		remedies = s.candidatesFor(sh).remedy + ", or leave it out of the check's onFlavors"
	case sh.listed && sh.stated.Uncovered == "":
		// Whoever lists a flavor wants it counted, whatever `uncovered` says.
		remedies = "name its machines in its entry of the gate's pools, or leave it out of the check's onFlavors"
	case s.gate.holdUncovered:
		remedies = "name its machines in the gate's pools, leave it out of the check's onFlavors, or set uncovered: Pass"
	default:
		return providers.Verdict{State: providers.Open, Reason: "Uncovered", Message: why}
	}
	return providers.Verdict{Reason: "Uncovered", Own: true, Message: providers.Textf("%s; an administrator can %s", why, remedies)}
}
