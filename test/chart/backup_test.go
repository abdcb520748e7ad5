package chart

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

var budgetValues = `
policies:
  teams:
    gates: [{name: hours, budget: {limits: {nvidia.com/gpu: 80}, per: Month, timeZone: ` + testbed.MorningZone(time.Now()) + `, assume: 1h}}]
`

// shellSteps are the blocks of commands under a heading of the install guide.
func shellSteps(t *testing.T, heading string) (steps []string) {
	page, err := os.ReadFile(filepath.Join(bed.Root, "docs", "install.md"))
	must(t, err)
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		steps = append(steps, block[1])
	}
	return steps
}

func runIn(t *testing.T, folder, script string) {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
	path := filepath.Join(bed.Root, "bin") + ":" + filepath.Join(bed.Root, ".cache", "bin") + ":" + os.Getenv("PATH")
	shell.Dir, shell.Env = folder, append(bed.Env(), "KUBECONFIG="+bed.Kubeconfig, "PATH="+path)
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func awaitOutput(t *testing.T, line string, wanted func(output string) bool) (output string) {
	t.Helper()
	eventually(t, func(ctx context.Context) (err error) {
		output, err = bed.Kubectl(ctx, "", strings.Fields(line)...)
		return errors.Join(err, unless(wanted(output), "kubectl %s says %q", line, output))
	})
	return output
}

func TestBudgetsAndOverridesOutliveARemovalByTheManualsSteps(t *testing.T) {
	const (
		spent  = "get gatebudget teams.hours -o jsonpath={.status.tenants[0].resources.*.spent}/{.status.tenants[0].resources.*.promised}"
		record = "get gateoverride rush -o jsonpath={.metadata.annotations}{.spec}{.status.passed}{.status.conditions[0].reason}"
	)
	backup, removal, folder := shellSteps(t, "Backup and restore"), shellSteps(t, "Removal"), t.TempDir()
	install(t, bed.Chart(), budgetValues)
	replica := startReplica(t)
	createQueue(t, "saved", "teams")
	must(t, bed.Apply(t.Context(), `{apiVersion: sluice.dev/v1alpha1, kind: GateOverride, metadata: {name: rush},
 spec: {state: Open, gates: [hours], reason: a paper is due, by: admin}}`))
	large := testbed.NewJob("saved", "large", "saved", 8)
	large.Labels["kueue.x-k8s.io/max-exec-time-seconds"] = "360000000"
	must(t, bed.Client.Create(t.Context(), large))
	awaitOutput(t, spent, func(hours string) bool { return strings.HasPrefix(hours, "0.") })
	must(t, bed.Finish(t.Context(), "saved", "large"))
	kubectl(t, "annotate", "gateoverride", "rush", "sluice.dev/ended-by=admin")
	hours := awaitOutput(t, spent, func(hours string) bool { return strings.HasSuffix(hours, "/") })
	passed := awaitOutput(t, record, func(text string) bool { return strings.Contains(text, "job-large") && strings.HasSuffix(text, "Ended") })

	runIn(t, folder, backup[0])
	kubectl(t, withoutChecks("saved")...)
	replica.Stop()
	_, err := bed.Helm(t.Context(), "", "uninstall", "sluice", "--namespace", namespace, "--wait", "--timeout=90s")
	must(t, err)
	runIn(t, folder, removal[len(removal)-1])

	kubectl(t, "apply", "--server-side", "-f", filepath.Join(bed.Chart(), "crds"))
	kubectl(t, "wait", "--for=condition=Established", "-f", filepath.Join(bed.Chart(), "crds"))
	runIn(t, folder, backup[1])
	awaitOutput(t, spent, func(now string) bool { return now == hours })
	awaitOutput(t, record, func(now string) bool { return now == passed })
	_, err = helm(t.Context(), "install", bed.Chart(), budgetValues)
	must(t, err)

	// The same steps must also replace what is there, in a cluster that has Sluice.
	kubectl(t, "patch", "gatebudget", "teams.hours", "--type=merge", "--patch", `{"status": {"tenants": []}}`)
	kubectl(t, "delete", "gateoverride", "rush")
	_, err = helm(t.Context(), "upgrade", bed.Chart(), budgetValues, "--set=overrides.verifyUser=false")
	must(t, err)
	runIn(t, folder, backup[1])
	startReplica(t)
	createQueue(t, "saved", "teams")
	awaitOutput(t, "get gatepolicy teams -o jsonpath={.status.gates[0].message}", func(said string) bool {
		return strings.Contains(said, `tenant "saved" has spent`)
	})
	awaitOutput(t, spent, func(now string) bool { return now == hours })
	awaitOutput(t, record, func(now string) bool { return now == passed })
}
