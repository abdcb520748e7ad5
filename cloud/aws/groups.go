package aws

import (
	"strings"
	"unicode"

	"sluice.dev/sluice/api/v1alpha1"
)

// A group is the instance families that share vCPU quotas.
type group struct {
	name, onDemand, spot string
}

var (
	standard = group{"Standard", "L-1216C47A", "L-34B43A08"}
	graphics = group{"G and VT", "L-DB2E81BA", "L-3819A6DF"}

	// groups is by the whole run of letters that a type begins with: inf, trn, dl and hpc are not Standard.
	// The retired cc, cg, cr, hi and hs are left out, as AWS does not say where they belong.
	groups = map[string]group{
		"a": standard, "c": standard, "d": standard, "h": standard, "i": standard, "im": standard, "is": standard,
		"m": standard, "r": standard, "t": standard, "z": standard,
		"g": graphics, "gr": graphics, "vt": graphics,
		"p":   {"P", "L-417A185B", "L-7212CCBC"},
		"inf": {"Inf", "L-1945791B", "L-B5D1601B"},
		"trn": {"Trn", "L-2C3B7624", "L-6B0D517C"},
		"dl":  {"DL", "L-6E869C2A", "L-85EED4F7"},
		"f":   {"F", "L-74FC7D96", "L-88CF9481"},
		"x":   {"X", "L-7295265B", "L-E3A00192"},
		"hpc": {"HPC", "L-F7808C92", ""},
		"u":   {"High Memory", "L-43DA4232", ""},
	}
)

// p5Spot is listed by some of AWS's pages and not by others. Where it does not exist, P5 uses P's Spot quota.
const p5Spot = "L-C4BD4855"

// A quotaRef is one quota. Its code is empty if none is known.
type quotaRef struct {
	code, name string
}

// quotaTable maps instance types to quotas.
type quotaTable struct {
	overrides []v1alpha1.AWSQuotaCodes
	hasP5Spot bool
}

func (t quotaTable) quotaOf(instanceType string, spot bool) quotaRef {
	letters := instanceType
	if end := strings.IndexFunc(instanceType, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
		letters = instanceType[:end]
	}
	g := groups[letters]
	ref, market := quotaRef{g.onDemand, g.name}, "on-demand "
	if spot {
		ref.code, market = g.spot, "Spot "
	}
	if spot && t.hasP5Spot && strings.HasPrefix(instanceType, "p5") {
		ref = quotaRef{p5Spot, "P5"}
	}
	longest := 0
	for _, override := range t.overrides {
		code := override.OnDemand
		if spot {
			code = override.Spot
		}
		if code != "" && len(override.Prefix) > longest && strings.HasPrefix(instanceType, override.Prefix) {
			ref, longest = quotaRef{code, override.Prefix}, len(override.Prefix)
		}
	}
	return quotaRef{ref.code, market + ref.name}
}
