// Package contract is the test suite that every gate type should pass, a plugin's too.
package contract

import (
	"context"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// A Subject is a gate type under test, set up against a backend that answers.
type Subject struct {
	// New builds the same gate at every call.
	New func() providers.Gate
	// Passes and Held give Workloads that the gate finds Open and Closed with an empty ledger.
	Passes, Held func() *providers.Workload
}

// Test checks what Sluice relies on in every gate.
func Test(t *testing.T, subject Subject) {
	gate := subject.New()
	reading := gatetest.Read(t, gate, time.Now(), nil)
	empty := func() providers.Ledger { return ledger.New().Against(time.Now()) }

	t.Run("equal gates have equal keys", func(t *testing.T) {
		if other := subject.New().Key(); other != gate.Key() {
			t.Errorf("%q and %q", gate.Key(), other)
		}
	})
	t.Run("verdicts repeat, also at once, and can be shown", func(t *testing.T) {
		var group sync.WaitGroup
		for want, workload := range map[providers.State]*providers.Workload{providers.Open: subject.Passes(), providers.Closed: subject.Held()} {
			for range 4 {
				group.Go(func() {
					verdict := gate.Judge(reading, workload, empty())
					if verdict.State != want || verdict.Reason == "" || verdict.Message == nil {
						t.Errorf("want %s with a reason and a message, have %+v", want, verdict)
					} else if message := verdict.Message.String(); message != text.ForOwner(message, text.MaxMessage) {
						t.Errorf("the message is not fit to show: %q", message)
					}
				})
			}
		}
		group.Wait()
	})
	if gate.Key() != "" {
		readingContract(t, subject, gate)
	}
	if claimer, ok := gate.(providers.Claimer); ok {
		claimContract(t, subject, gate, claimer, reading)
	}
	if describer, ok := gate.(providers.Describer); ok {
		t.Run("it describes itself with or without a reading", func(t *testing.T) {
			describer.Describe(nil, empty())
			if description := describer.Describe(reading, empty()); description.State == providers.Unknown || description.Message == "" {
				t.Errorf("%+v", description)
			}
		})
	}
}

func readingContract(t *testing.T, subject Subject, gate providers.Gate) {
	t.Run("no reading never admits", func(t *testing.T) {
		if verdict := gate.Judge(nil, subject.Passes(), ledger.New().Against(time.Now())); verdict.State == providers.Open {
			t.Errorf("%+v", verdict)
		}
	})
	t.Run("a read ends with its context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := subject.New().Read(ctx); err == nil {
			t.Error("it read all the same")
		}
	})
}

func claimContract(t *testing.T, subject Subject, gate providers.Gate, claimer providers.Claimer, reading providers.Reading) {
	t.Run("claims are known without a reading", func(t *testing.T) {
		claims := claimer.Claims(nil, subject.Passes())
		if len(claims) == 0 {
			t.Error("a running Workload would go uncounted")
		}
		for _, claim := range claims {
			if claim.Pool == "" || !ledger.Bookable(claim) || !utf8.ValidString(claim.Pool+claim.Part+claim.Note) {
				t.Errorf("this cannot be booked and recorded: %+v", claim)
			}
		}
	})
	t.Run("grants use up the room", func(t *testing.T) {
		book := ledger.New()
		for granted := 0; ; granted++ {
			workload := subject.Passes()
			if gate.Judge(reading, workload, book.Against(time.Now())).State != providers.Open {
				return
			} else if granted == 1000 {
				t.Fatal("still open after 1,000 grants")
			}
			for _, claim := range claimer.Claims(reading, workload) {
				book.Book(claim, time.Time{})
			}
		}
	})
}
