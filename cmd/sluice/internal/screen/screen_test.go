package screen

import (
	"strings"
	"testing"
)

func TestATableAlignsAlikeWithAndWithoutColourAndPassesNoControlCodes(t *testing.T) {
	const want = "GATE  STATE   WHY\na     Closed  hot [2J x\n"
	for _, terminal := range []bool{false, true} {
		var out strings.Builder
		page := New(&out)
		page.colour = page.colour || terminal
		page.Table("", []Row{{"GATE", "STATE", "WHY"}, {"a", State("Closed"), "hot\x1b[2J\tx"}})
		if err := page.Flush(); err != nil {
			t.Fatal(err)
		}
		if have := out.String(); strings.NewReplacer(red, "", plain, "").Replace(have) != want || strings.Contains(have, red+"Closed") != terminal {
			t.Errorf("on a terminal: %t, have %q", terminal, have)
		}
	}
}
