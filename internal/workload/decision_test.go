package workload_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// storedDecision has every field of the condition in format 1. Every later release must read it.
const storedDecision = `{"version":1,"checks":[{"name":"training","policy":"gpu","next":"It starts when this clears"}],` +
	`"reservedAt":"2027-01-05T09:10:00Z","admission":{"clusterQueue":"gpu","podSets":[{"name":"main","count":2,"flavors":{"cpu":"h100"},"usage":{"cpu":"1500m"}}]},` +
	`"heldSince":"2027-01-05T09:00:00Z","attempts":2,"requeueAt":"2027-01-05T09:14:00Z","readyTakenBack":true,` +
	`"holds":[{"policy":"gpu","gate":"override","state":"Closed","reason":"OverrideClosed","text":"closed","opensAt":"2027-01-05T10:00:00Z"}],"key":7,` +
	`"grant":{"job":"uid","claims":[{"gate":"gpu/seats","pool":"named/seats","part":"a","amount":2.5,"settle":"1m0s","note":"{}"}],` +
	`"passed":[{"policy":"gpu","gate":"heat","state":"Unknown","reason":"ReadFailed","text":"passed","passedBy":"OnUnknown"}]},"cut":true}`

func decisionIn(message string) *workload.Decision {
	wl := annotated(storedRecord)
	wl.Status.Conditions = []metav1.Condition{{Type: v1alpha1.DecisionCondition, Reason: "Held", Message: message}}
	return workload.FactsOf(wl).Decision
}

func TestAStoredDecisionOpensWhole(t *testing.T) {
	if diff := cmp.Diff(storedDecision, decisionIn(storedDecision).Condition().Message); diff != "" {
		t.Error(diff)
	}
}

func TestAMalformedDecisionGivesWayToTheAnnotation(t *testing.T) {
	for _, message := range []string{"", "null", "{", `{"version":2}`, `{"version":1,"grant":{"claims":[{"settle":"soon"}]}}`} {
		if d := decisionIn(message); !d.FromAnnotation || d.Attempts != 3 {
			t.Errorf("%q gives %+v", message, d)
		}
	}
}

func TestADecisionThatIsTooLongGivesUpWordsAndThenItsLongestClaims(t *testing.T) {
	seats := ledger.Claim{Claim: providers.Claim{Pool: "seats", Amount: 1}}
	grant := &workload.Grant{Claims: []ledger.Claim{{Claim: providers.Claim{Pool: "tenant", Part: strings.Repeat("x", 40_000), Amount: 1}}, seats}}
	for i := range 200 {
		grant.Passed = append(grant.Passed, workload.Finding{Gate: fmt.Sprint(i), Text: strings.Repeat("<", 1000)})
	}
	message := workload.Decision{Reason: workload.Granted, Grant: grant}.Condition().Message
	if d := decisionIn(message); len(message) > 16<<10 || !d.Cut || !cmp.Equal(d.Grant.Claims, []ledger.Claim{seats}) {
		t.Errorf("%d bytes: %.300s", len(message), message)
	}
}
