package inspect

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const managerRemedy = "A MultiKueue manager needs Kueue v0.16.6 or later, and not v0.17.0."

var (
	// kueueLabels are on the Deployment of both Kueue's chart and its manifests.
	kueueLabels  = client.MatchingLabels{"app.kubernetes.io/name": "kueue", "control-plane": "controller-manager"}
	imageVersion = regexp.MustCompile(`:(v\d+\.\d+\.\d+)`)
)

func (s checkSet) isMultiKueue(name string) bool {
	return s[name] != nil && s[name].Spec.ControllerName == kueue.MultiKueueControllerName
}

// managerWarnings name the gated ClusterQueues of a MultiKueue manager that does not wait for their gates.
func (c *Cluster) managerWarnings(ctx context.Context, queues []kueue.ClusterQueue, checks checkSet) (warnings []string) {
	var dispatching []string
	for i := range queues {
		names := checksOf(&queues[i])
		gated := slices.ContainsFunc(names, func(name string) bool { return checks.policyOf(name) != "" })
		if gated && slices.ContainsFunc(names, checks.isMultiKueue) {
			dispatching = append(dispatching, queues[i].Name)
		}
	}
	if len(dispatching) == 0 {
		return nil
	}
	release := c.kueueRelease(ctx)
	if release == nil || waitsForChecks(release) {
		return nil
	}
	for _, name := range dispatching {
		const words = "ClusterQueue %s holds nothing: MultiKueue v%s sends its jobs to the workers whatever other checks say. %s"
		warnings = append(warnings, fmt.Sprintf(words, name, release, managerRemedy))
	}
	return warnings
}

func waitsForChecks(release *version.Version) bool {
	return release.AtLeast(version.MustParse("0.16.6")) && !release.EqualTo(version.MustParse("0.17.0"))
}

// kueueRelease goes by the tag of Kueue's image. It is nil if that cannot be read, or is no version.
func (c *Cluster) kueueRelease(ctx context.Context) *version.Version {
	var deployments appsv1.DeploymentList
	c.optional("Kueue's Deployment", c.reader.List(ctx, &deployments, kueueLabels))
	for _, deployment := range deployments.Items {
		for _, container := range deployment.Spec.Template.Spec.Containers {
			tag := imageVersion.FindStringSubmatch(container.Image)
			if container.Name == "manager" && tag != nil {
				release, _ := version.Parse(tag[1])
				return release
			}
		}
	}
	return nil
}

func (s checkSet) runsOnAWorker(wl *kueue.Workload) bool {
	return slices.ContainsFunc(wl.Status.AdmissionChecks, func(entry kueue.AdmissionCheckState) bool {
		return entry.State == kueue.CheckStateReady && s.isMultiKueue(string(entry.Name))
	})
}

// escapeWarning is for held jobs that run on a worker. That shows an old manager also where its version cannot be read.
func escapeWarning(escaped []Waiter) string {
	const words = "MultiKueue has started %d of the jobs that Sluice holds, such as %s in namespace %s. " +
		"Either they were dispatched before the check was added, or this Kueue ignores other checks. %s"
	return fmt.Sprintf(words, len(escaped), escaped[0].Name, escaped[0].Namespace, managerRemedy)
}
