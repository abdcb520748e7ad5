package preemptiongate

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

// Remove takes the gate out of a Workload's spec, and fails unless it is at the index. The write changes nothing else,
// or the policy would take it for Kueue's remaking the spec, and put the gate back.
func Remove(ctx context.Context, writer client.Writer, wl *kueue.Workload, index int) error {
	const operations = `[{"op": "test", "path": "%[1]s/name", "value": %[2]q}, {"op": "remove", "path": "%[1]s"}]`
	body := fmt.Appendf(nil, operations, fmt.Sprint("/spec/preemptionGates/", index), v1alpha1.PreemptionGate)
	return writer.Patch(ctx, wl, client.RawPatch(types.JSONPatchType, body), fieldOwner)
}
