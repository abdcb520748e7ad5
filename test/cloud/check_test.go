package cloud

import (
	"os/exec"
	"strings"
	"testing"

	"sluice.dev/sluice/test/internal/fakecloud"
)

const checkedFiles = `
---
{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: training}, spec: {gates: [{name: quota, provider: aws, cloud: {}}]}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: h100}, spec: {nodeLabels: {node.kubernetes.io/instance-type: p5.48xlarge}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 2
  template: {spec: {containers: [{name: main, image: busybox, resources: {limits: {nvidia.com/gpu: 5}}}]}}
`

func check(t *testing.T, files string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), bed.SluiceBinary(), "check", "-f", "-")
	cmd.Env, cmd.Stdin = bed.Env(), strings.NewReader(files)
	return cmd
}

func TestCheckPrintsTheArithmeticForAJobFile(t *testing.T) {
	t.Parallel()
	cloud := fakecloud.NewAWS("us-east-1")
	defer cloud.Close()
	for _, test := range []struct {
		limit, status int
		want          string
	}{
		{768, 1, "needs 2 more p5.48xlarge (384 vCPUs); 192 of 768 are free in on-demand P, L-417A185B, us-east-1"},
		{960, 0, "needs 2 more p5.48xlarge (384 vCPUs); 384 of 960 are free"},
	} {
		cloud.Edit(func(s *fakecloud.State) {
			s.Limits[fakecloud.OnDemandP] = test.limit
			s.Instances = []fakecloud.Instance{{ID: "i-1", Machine: "p5.48xlarge"}, {ID: "i-2", Machine: "p5.48xlarge"}, {ID: "i-3", Machine: "p5.48xlarge"}}
		})
		cmd := check(t, cloud.Manifests("aws")+checkedFiles)
		if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != test.status || !strings.Contains(string(output), test.want) {
			t.Errorf("%v\n%s", err, output)
		}
	}
}

func TestCheckPointsOutAPoolWhoseFlavorIsNotAmongTheFiles(t *testing.T) {
	t.Parallel()
	cloud := fakecloud.NewAWS("us-east-1")
	defer cloud.Close()
	for flavor, missing := range map[string]bool{"h10": true, "h100": false} {
		files := strings.Replace(checkedFiles, "cloud: {}", "cloud: {pools: [{flavor: "+flavor+", instanceType: p5.48xlarge}]}", 1)
		if output, _ := check(t, cloud.Manifests("aws")+files).CombinedOutput(); strings.Contains(string(output), `ResourceFlavor "`+flavor+`" does not exist`) != missing {
			t.Errorf("with a pool for %s:\n%s", flavor, output)
		}
	}
}

func TestCheckFindsAFlavorsMachinesInTheFilesOrSaysThatItCannot(t *testing.T) {
	t.Parallel()
	cloud := fakecloud.NewAWS("us-east-1")
	defer cloud.Close()
	files := cloud.Manifests("aws") + strings.Replace(checkedFiles, "node.kubernetes.io/instance-type: p5.48xlarge", "team: a", 1) + "---\n"
	held := check(t, files)
	if output, _ := held.CombinedOutput(); held.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), "or set uncovered: Pass") {
		t.Errorf("a job on an uncovered flavor should be Unknown, and is\n%s", output)
	}
	for more, want := range map[string]string{
		"": "training/quota does not cover flavor h100: its labels name no instance type",
		"{apiVersion: v1, kind: Node, metadata: {name: one, labels: {team: a, node.kubernetes.io/instance-type: p4d.24xlarge}}}": "needs 2 more p4d.24xlarge",
		`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: gpu}, spec: {disruption: {consolidateAfter: 1m}, template: {metadata: {labels: {team: a}},
  spec: {nodeClassRef: {name: default}, requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [p5], minValues: 1}]}}}}`: "needs 2 more p5.48xlarge",
	} {
		if output, _ := check(t, files+more).CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("want %q, have\n%s", want, output)
		}
	}
}
