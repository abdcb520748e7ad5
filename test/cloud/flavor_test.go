package cloud

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/fakecloud"
	"sluice.dev/sluice/test/internal/testbed"
)

const nodePoolCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nodepools.karpenter.sh}
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodePool, plural: nodepools}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`

// unlabel leaves the lane's flavor with only the label of its node group.
func (l lane) unlabel() { l.must(bed.Apply(l.Context(), l.Flavor(l.Namespace, ""))) }

func (l lane) uncoveredAre(want int) {
	l.Helper()
	l.eventually(func() error {
		var policy v1alpha1.GatePolicy
		l.must(bed.Client.Get(l.Context(), client.ObjectKey{Name: l.Namespace}, &policy))
		if len(policy.Status.UncoveredFlavors) != want || len(policy.Status.Gates) == 0 || policy.Status.Gates[0].ReadAt == nil {
			return fmt.Errorf("the status is %+v", policy.Status)
		}
		return nil
	})
}

func TestTheNodesOfAFlavorTellItsMachines(t *testing.T) {
	onEveryCloud(t, func(s *scenario) {
		s.allow(s.onDemand, 2)
		l := s.lane("", fakecloud.Instance{}, "", 1)
		l.unlabel()
		l.submit("first", 2, 8)
		l.runs(1)
		l.submit("second", 1, 8)
		l.held(1, "needs 1 more "+s.machine)
		l.uncoveredAre(0)
	})
}

func TestAnUncoveredFlavorIsNamedUntilANodePoolServesIt(t *testing.T) {
	t.Parallel()
	s := newScenario(t, aws)
	s.allow(s.onDemand, 10)
	l := s.idleLane("", fakecloud.Instance{}, "")
	l.unlabel()
	l.uncoveredAre(1)
	status := exec.CommandContext(t.Context(), bed.SluiceBinary(), "status", s.name, "--kubeconfig", bed.Kubeconfig)
	status.Env = bed.Env()
	if output, err := status.CombinedOutput(); !strings.Contains(string(output), "Gate quota does not cover flavor "+s.name+": its labels name no instance type") {
		t.Errorf("%v\n%s", err, output)
	}
	s.eventually(func() error {
		reply, err := http.Get(metricsURL)
		if err != nil {
			return err
		}
		metrics, err := io.ReadAll(reply.Body)
		if !strings.Contains(string(metrics), fmt.Sprintf(`sluice_uncovered_flavor{flavor=%[1]q,gate="quota",policy=%[1]q} 1`, s.name)) {
			err = errors.New("no metric names the flavor")
		}
		return errors.Join(err, reply.Body.Close())
	})

	s.must(bed.Apply(t.Context(), nodePoolCRD))
	s.reread()
	l.submit("wide", 2, 8)
	l.held(1, "flavor "+s.name+" is not covered")
	l.held(1, "in the gate's pools, leave it out of the check's onFlavors, or set uncovered: Pass")
	s.eventually(func() error {
		return bed.Apply(t.Context(), fmt.Sprintf(`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: gpu},
  status: {conditions: [{type: Ready, status: "True"}]}, spec: {limits: {%s: 8}, template: {
  metadata: {labels: {example.com/node-group: %s}}, spec: {requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]}}}}`, testbed.GPU, s.name))
	})
	l.held(1, "8 of 8 are free in NodePool/gpu/nvidia.com/gpu")
	l.uncoveredAre(0)
	l.submit("narrow", 1, 8)
	l.onlyStarted(1)
}
