package e2e

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/test/internal/testbed"
)

// finish checks what must hold whatever the test did, and ends the scenario's polling.
func (s *scenario) finish() {
	previous := map[types.UID]testbed.Version{}
	for _, wl := range history.In(s.namespaces...) {
		if before, seen := previous[wl.UID]; seen && writtenBySluice(before, wl) {
			if err := described(wl, s.mayWrite(before, wl)); err != nil {
				s.Error(err)
			}
		}
		previous[wl.UID] = wl
	}
	for _, name := range s.checks {
		_ = bed.Client.Delete(context.Background(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
}

// writtenBySluice tells by the API server's own record of who changed which fields.
func writtenBySluice(before, after testbed.Version) bool {
	ours := func(wl testbed.Version) (fields int, at []metav1.Time) {
		for _, entry := range wl.ManagedFields {
			if entry.Manager == "sluice" {
				fields, at = fields+len(entry.FieldsV1.GetRawBytes()), append(at, *entry.Time)
			}
		}
		return fields, at
	}
	fieldsBefore, atBefore := ours(before)
	fieldsAfter, atAfter := ours(after)
	return fieldsAfter > fieldsBefore || slices.ContainsFunc(atAfter, func(at metav1.Time) bool {
		return !slices.ContainsFunc(atBefore, func(old metav1.Time) bool { return old.Equal(&at) })
	})
}

func (s *scenario) mayWrite(before, after testbed.Version) error {
	pauses := s.mayPause && decisionOn(after).Reason == workload.Paused
	if before.Is(kueue.WorkloadAdmitted) && !pauses || before.Is(kueue.WorkloadFinished) {
		return errors.New("was written to after it started")
	}
	if err := unless(reflect.DeepEqual(before.Status.Admission, after.Status.Admission), "had its admission changed"); err != nil {
		return err
	}
	for _, entry := range after.Status.AdmissionChecks {
		old := before.Check(string(entry.Name))
		verdict := entry.State != old.State && entry.State != kueue.CheckStatePending
		parks := entry.State == kueue.CheckStateRetry && !before.Is(kueue.WorkloadQuotaReserved) && meta.IsStatusConditionFalse(after.Status.Conditions, kueue.WorkloadRequeued)
		switch {
		case verdict && !parks && (!before.Is(kueue.WorkloadQuotaReserved) || before.Is(kueue.WorkloadEvicted)):
			return unless(false, "was given a verdict without a reservation, or during an eviction")
		case !slices.Contains(s.checks, string(entry.Name)) && !after.Is(kueue.WorkloadEvicted) && !reflect.DeepEqual(entry, old):
			return unless(false, "had someone else's check changed")
		case len(entry.Message) > 1024 || strings.Contains(entry.Message, "%") || strings.Contains(entry.Message, "127.0.0.1"):
			return unless(false, "has a message that is too long, or has a percent sign or an address")
		}
	}
	return nil
}
