package inspect

import (
	"cmp"
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/heartbeat"
)

// usualNamespace is where Sluice is looked for by a user who may not read the policies, which say where it is.
const usualNamespace = "sluice-system"

const meaning = " No job in a gated queue starts, running jobs go on, and what Sluice last said may be out of date."

// A Controller is whether Sluice is deciding.
type Controller struct {
	// State is Deciding, NoLeader, Stalled or, if the user cannot tell, Unknown.
	State    string    `json:"state"`
	LastPass time.Time `json:"lastPass,omitzero"`
	// Warning is empty unless Sluice is known not to be deciding.
	Warning string `json:"warning,omitempty"`
}

// Controller reads Sluice's Leases.
func (c *Cluster) Controller(ctx context.Context) Controller {
	namespace := c.controllerNamespace(ctx)
	var passes, leader coordinationv1.Lease
	err := c.reader.Get(ctx, client.ObjectKey{Namespace: cmp.Or(namespace, usualNamespace), Name: heartbeat.PassesLease}, &passes)
	if err != nil && !apierrors.IsNotFound(err) {
		c.failures = append(c.failures, "Whether Sluice is deciding could not be told: "+err.Error())
		return Controller{State: stateUnknown}
	}
	found, since := Controller{State: "Deciding"}, "none is on record"
	if renewed := passes.Spec.RenewTime; renewed != nil {
		found.LastPass, since = renewed.UTC().Truncate(time.Second), "its last was "+age(time.Since(renewed.Time))+" ago"
	}
	if renewedLately(&passes) {
		return found
	}
	if c.reader.Get(ctx, client.ObjectKey{Namespace: cmp.Or(namespace, usualNamespace), Name: heartbeat.LeaderLease}, &leader) == nil &&
		*cmp.Or(leader.Spec.HolderIdentity, new("")) != "" && renewedLately(&leader) {
		found.State, found.Warning = "Stalled", fmt.Sprintf("Sluice is not deciding: its leader makes no rounds, and %s.", since)+meaning
	} else {
		found.State, found.Warning = "NoLeader", fmt.Sprintf("Sluice is not deciding: no replica leads. It makes a round every second, and %s.", since)+meaning
	}
	return found
}

func renewedLately(lease *coordinationv1.Lease) bool {
	return lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time).Abs() < heartbeat.Patience
}

// controllerNamespace is empty if neither the user nor a policy says.
func (c *Cluster) controllerNamespace(ctx context.Context) string {
	var policies v1alpha1.GatePolicyList
	if c.SluiceNamespace == "" && c.reader.List(ctx, &policies) == nil {
		for _, p := range policies.Items {
			c.SluiceNamespace = cmp.Or(c.SluiceNamespace, p.Status.ControllerNamespace)
		}
	}
	return c.SluiceNamespace
}
