package sdk

import (
	"net/http"
	"testing"

	"sluice.dev/sluice/internal/gatetest"
)

func TestAReplyPastALimitIsRefusedInBoundedMemory(t *testing.T) {
	const xmlHead = "<DescribeInstancesResponse><reservationSet><item><instancesSet>"
	for name, c := range map[string]struct {
		vendor string
		answer http.HandlerFunc
		words  string
	}{
		"aws, endless":           {"aws", gatetest.Endless(xmlHead, false), "larger than 16 MiB"},
		"aws, highly compressed": {"aws", gatetest.Endless(xmlHead, true), "larger than 16 MiB"},
		"aws, empty items":       {"aws", gatetest.Filled(xmlHead, "<item/>", ""), "more than 200,000 items"},
		"azure, endless":         {"azure", gatetest.Endless("", false), "larger than 16 MiB"},
		"gcp, endless":           {"gcp", gatetest.Endless("", false), "larger than 16 MiB"},
		"gcp, highly compressed": {"gcp", gatetest.Endless("", true), "larger than 16 MiB"},
		"gcp, empty items":       {"gcp", gatetest.Filled(`{"items": [`, "{},", "{}]}"), "more than 200,000 items"},
	} {
		t.Run(name, func(t *testing.T) {
			v := vendors[c.vendor]
			gatetest.RefusesCheaply(t, v.open(t, fault(v.listing, c.answer)).gate(""), c.words)
		})
	}
}
