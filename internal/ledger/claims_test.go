package ledger_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/providers"
)

func claims(list ...providers.Claim) (all []ledger.Claim) {
	for _, claim := range list {
		all = append(all, ledger.Claim{Claim: claim})
	}
	return all
}

// These are on users' Workloads.
func TestAStoredClaimKeepsItsForm(t *testing.T) {
	for stored, claim := range map[string]providers.Claim{
		`{"gate":"p/g","pool":"seats","amount":1.5}`:                           {Pool: "seats", Amount: 1.5},
		`{"gate":"p/g","pool":"seats","amount":1,"settle":"0s"}`:               {Pool: "seats", Amount: 1, Settles: true},
		`{"gate":"p/g","pool":"seats","amount":1,"settle":"2m0s","note":"x"}`:  {Pool: "seats", Amount: 1, Settles: true, Settle: 2 * time.Minute, Note: "x"},
		`{"gate":"p/g","pool":"hours","part":"a","amount":8,"lasts":"1h0m0s"}`: {Pool: "hours", Part: "a", Amount: 8, Lasts: time.Hour},
	} {
		var read ledger.Claim
		want := ledger.Claim{Claim: claim, Gate: "p/g"}
		if err := json.Unmarshal([]byte(stored), &read); err != nil || read != want {
			t.Errorf("%s is read as %+v: %v", stored, read, err)
		}
		want.Detail = func() {}
		if written, err := json.Marshal(want); err != nil || string(written) != stored {
			t.Errorf("%s is written as %s: %v", stored, written, err)
		}
	}
}

func TestListsOfClaimsAreComparedPoolByPool(t *testing.T) {
	watts := providers.Claim{Pool: "watts", Amount: 700}
	for name, c := range map[string]struct{ a, b, less, smaller, larger []ledger.Claim }{
		"the first is larger": {
			claims(seats("a", 5), watts), claims(seats("a", 2)),
			claims(seats("a", 3), watts), claims(seats("a", 2)), claims(seats("a", 5), watts),
		},
		"the second is larger": {
			claims(seats("a", 2)), claims(seats("a", 5)),
			nil, claims(seats("a", 2)), claims(seats("a", 2), seats("a", 3)),
		},
		"other parts": {
			claims(seats("a", 2)), claims(seats("b", 5)),
			claims(seats("a", 2)), nil, claims(seats("a", 2), seats("b", 5)),
		},
		"a claim with no part is used up once": {
			claims(seats("a", 2), seats("b", 2)), claims(seats("", 3)),
			claims(seats("b", 1)), claims(seats("a", 2), seats("b", 1)), claims(seats("a", 2), seats("b", 2)),
		},
	} {
		a, b := slices.Clone(c.a), slices.Clone(c.b)
		less, smaller, larger := ledger.Less(a, b), ledger.Smaller(a, b), ledger.Larger(a, b)
		if !slices.Equal(less, c.less) || !slices.Equal(smaller, c.smaller) || !slices.Equal(larger, c.larger) {
			t.Errorf("%s:\nless %v\nsmaller %v\nlarger %v", name, less, smaller, larger)
		}
		if !slices.Equal(a, c.a) || !slices.Equal(b, c.b) {
			t.Errorf("%s: an argument was changed", name)
		}
	}
}

func TestTheLargerClaimCountsForTheLongerTime(t *testing.T) {
	brief := providers.Claim{Pool: "seats", Amount: 1, Settles: true, Settle: time.Minute, Lasts: time.Minute}
	for _, longer := range []providers.Claim{
		{Pool: "seats", Amount: 1, Settles: true, Settle: time.Hour, Lasts: time.Hour},
		{Pool: "seats", Amount: 1, Settle: time.Minute, Lasts: time.Minute},
	} {
		if have := ledger.Larger(claims(brief), claims(longer)); !slices.Equal(have, claims(longer)) {
			t.Errorf("want %+v, have %+v", longer, have)
		}
	}
}
