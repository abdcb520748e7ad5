package ledger

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/providers"
)

// A Claim is a gate's claim, with the policy/gate that made it.
type Claim struct {
	providers.Claim
	Gate string
}

// storedClaim is part of the Decision condition: fields can be added, but none changed or dropped.
type storedClaim struct {
	Gate   string           `json:"gate"`
	Pool   string           `json:"pool"`
	Part   string           `json:"part,omitempty"`
	Amount float64          `json:"amount"`
	Settle *metav1.Duration `json:"settle,omitempty"`
	Lasts  *metav1.Duration `json:"lasts,omitempty"`
	Note   string           `json:"note,omitempty"`
}

// MarshalJSON leaves out the Detail.
func (c Claim) MarshalJSON() ([]byte, error) {
	stored := storedClaim{Gate: c.Gate, Pool: c.Pool, Part: c.Part, Amount: c.Amount, Note: c.Note}
	if c.Settles {
		stored.Settle = &metav1.Duration{Duration: c.Settle}
	}
	if c.Lasts > 0 {
		stored.Lasts = &metav1.Duration{Duration: c.Lasts}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (c *Claim) UnmarshalJSON(encoded []byte) error {
	var stored storedClaim
	err := json.Unmarshal(encoded, &stored)
	*c = Claim{providers.Claim{Pool: stored.Pool, Part: stored.Part, Amount: stored.Amount, Note: stored.Note}, stored.Gate}
	if stored.Settle != nil {
		c.Settles, c.Settle = true, stored.Settle.Duration
	}
	if stored.Lasts != nil {
		c.Lasts = stored.Lasts.Duration
	}
	return err
}

func (c Claim) overlaps(other Claim) bool {
	return c.Pool == other.Pool && (c.Part == other.Part || c.Part == "" || other.Part == "")
}

// Overlap reports whether two lists of claims want some of the same room.
func Overlap(a, b []Claim) bool {
	return slices.ContainsFunc(a, func(claim Claim) bool { return slices.ContainsFunc(b, claim.overlaps) })
}

// Less is what remains of some claims once others are taken from them, pool by pool.
func Less(claims, taken []Claim) []Claim {
	rest := slices.Clone(claims)
	for _, other := range taken {
		for i := range rest {
			if rest[i].overlaps(other) {
				covered := min(rest[i].Amount, other.Amount)
				rest[i].Amount, other.Amount = rest[i].Amount-covered, other.Amount-covered
			}
		}
	}
	return slices.DeleteFunc(rest, func(c Claim) bool { return !Bookable(c.Claim) })
}

// Smaller is, for each pool, the smaller of two lists of claims.
func Smaller(a, b []Claim) []Claim { return Less(a, Less(a, b)) }

// Larger is, for each pool, the larger of two lists of claims, for the longer time.
func Larger(a, b []Claim) []Claim {
	larger := slices.Concat(a, Less(b, a))
	for i := range a {
		for _, other := range b {
			if claim := &larger[i]; claim.overlaps(other) {
				claim.Settles, claim.Settle = claim.Settles && other.Settles, max(claim.Settle, other.Settle)
				claim.Lasts = max(claim.Lasts, other.Lasts)
			}
		}
	}
	return larger
}

// Summed has one claim for each part of a pool, which tells only the amount.
func Summed(claims []Claim) (sums []Claim) {
	at := map[[2]string]int{}
	for _, claim := range claims {
		key := [2]string{claim.Pool, claim.Part}
		if _, known := at[key]; !known {
			at[key] = len(sums)
			sums = append(sums, Claim{Claim: providers.Claim{Pool: claim.Pool, Part: claim.Part}})
		}
		sums[at[key]].Amount += claim.Amount
	}
	return sums
}
