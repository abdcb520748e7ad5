// Package writer writes decisions to Workloads.
package writer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

const fieldOwner = client.FieldOwner("sluice")

// A Writer makes patches. Each names the version that it was decided on, so none can land on a Workload that has
// since started or been evicted.
type Writer struct {
	Client client.Client
	Events *Events
}

// Write makes the change and, if that worked, tells of it and returns the new version.
func (w Writer) Write(ctx context.Context, action *engine.Action) (engine.Outcome, *workload.Digest) {
	patched, err := w.patch(ctx, action)
	outcome := outcomeOf(err)
	logger := log.FromContext(ctx).WithValues("workload", client.ObjectKeyFromObject(action.Workload).String())
	switch outcome {
	case engine.Written:
		written := workload.DigestOf(patched)
		for _, answer := range action.Answers {
			logger.V(1).Info("Decided", "policy", answer.Policy, "state", answer.State, "reason", answer.Reason, "message", answer.Message)
			w.Events.add(written, eventOf(action.Kind, answer))
		}
		w.Events.tellJob(patched, action.Kind, action.Answers)
		return outcome, written
	case engine.Refused, engine.Unconfirmed:
		logger.Error(err, "Could not write to the Workload; trying again")
	case engine.Conflict:
	}
	return outcome, nil
}

// TellOf logs a crash, and tells the Workload's owner.
func (w Writer) TellOf(ctx context.Context, crash engine.Crash) {
	log.FromContext(ctx).Error(errors.New(crash.Cause), "Crashed while deciding on a Workload; holding it",
		"workload", client.ObjectKeyFromObject(crash.Workload).String(), "stack", crash.Stack)
	w.Events.add(crash.Workload, event{
		eventType: corev1.EventTypeWarning, reason: string(judge.Crashed), action: string(kueue.CheckStatePending),
		message: "Sluice crashed while deciding on this Workload. It grants it nothing, and tries again in a minute",
	})
}

type object = map[string]any

func (w Writer) patch(ctx context.Context, action *engine.Action) (*kueue.Workload, error) {
	target := &kueue.Workload{ObjectMeta: metav1.ObjectMeta{Namespace: action.Workload.Namespace, Name: action.Workload.Name}}
	if action.Kind == decide.Steer {
		return target, w.Client.Patch(ctx, target, affinityPatch(action), fieldOwner)
	}
	status := object{}
	if conditions := action.Conditions(); len(conditions) > 0 {
		status["conditions"] = conditions
	}
	if len(action.Checks) > 0 {
		status["admissionChecks"] = action.Checks
	}
	if len(action.PreemptionGates) > 0 {
		status["preemptionGates"] = action.PreemptionGates
	}
	if action.Evicts {
		// Only an eviction clears these, and MultiKueue dispatches nothing that still names a cluster.
		status["clusterName"], status["nominatedClusterNames"], status["unhealthyNodes"] = nil, nil, nil
	}
	if action.ClearAdmission {
		status["admission"] = nil
	}
	if action.ClearRequeueAt {
		status["requeueState"] = object{"requeueAt": nil}
	}
	body := mergePatch{"metadata": object{"resourceVersion": action.Workload.ResourceVersion}, "status": status}
	return target, w.Client.Status().Patch(ctx, target, body, fieldOwner)
}

// affinityPatch is a JSON patch, as a merge patch would have to send the pod sets whole.
func affinityPatch(action *engine.Action) client.Patch {
	operations := []object{{"op": "replace", "path": "/metadata/resourceVersion", "value": action.Workload.ResourceVersion}}
	for i, affinity := range action.Affinities {
		operations = append(operations, object{"op": "add", "path": fmt.Sprintf("/spec/podSets/%d/template/spec/affinity", i), "value": affinity})
	}
	// Nothing in it can fail to encode.
	body, _ := json.Marshal(operations)
	return client.RawPatch(types.JSONPatchType, body)
}

type mergePatch object

func (mergePatch) Type() types.PatchType                { return types.MergePatchType }
func (p mergePatch) Data(client.Object) ([]byte, error) { return json.Marshal(p) }

func outcomeOf(err error) engine.Outcome {
	answer, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
		return engine.Written
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err):
		return engine.Conflict
	case answered && answer.Status().Code < http.StatusInternalServerError, errors.Is(err, syscall.ECONNREFUSED):
		return engine.Refused
	default:
		return engine.Unconfirmed
	}
}
