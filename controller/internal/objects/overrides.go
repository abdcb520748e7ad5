package objects

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
)

// EndedReason is that of a GateOverride's Ready condition, once it has ended.
const EndedReason = "Ended"

// archivedIndex keeps the records of old overrides, which only ever grow in number, out of every list.
const archivedIndex = "archived"

// archived says whether an override has ended, and its status tells of that.
func archived(object client.Object) []string {
	override := Decode[v1alpha1.GateOverride](object.(*unstructured.Unstructured))
	ready := meta.FindStatusCondition(override.Status.Conditions, v1alpha1.ConditionReady)
	told := ready != nil && ready.Reason == EndedReason
	return []string{strconv.FormatBool(told && policy.HasEnded(&override, time.Now()))}
}

// Overrides returns the GateOverrides that are not archived, in the order of their names.
func (s *Store) Overrides(ctx context.Context) ([]v1alpha1.GateOverride, error) {
	all, err := decodeAll[v1alpha1.GateOverride](ctx, s.cache, OverrideKind, client.MatchingFields{archivedIndex: "false"})
	slices.SortFunc(all, func(a, b v1alpha1.GateOverride) int { return cmp.Compare(a.Name, b.Name) })
	return all, err
}

// Override returns one GateOverride, archived or not.
func (s *Store) Override(ctx context.Context, name string) (v1alpha1.GateOverride, bool) {
	object := Untyped(OverrideKind)
	err := s.cache.Get(ctx, client.ObjectKey{Name: name}, object)
	return Decode[v1alpha1.GateOverride](object), err == nil
}
