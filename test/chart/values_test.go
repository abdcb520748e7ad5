package chart

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"sluice.dev/sluice/api/v1alpha1"
)

func TestAWrongValueFailsTheInstall(t *testing.T) {
	t.Parallel()
	for values, words := range map[string]string{
		`replica: 3`:                                   "replica",
		`serviceMonitor: {enable: true}`:               "enable",
		`resources: {limit: {cpu: 1}}`:                 "limit",
		`tolerations: [{efect: x}]`:                    "efect",
		`image: {pullPolicy: always}`:                  "pullPolicy",
		`secrets: {a: {pin: 1234}}`:                    "pin",
		`prometheusRule: {disabled: [SluiceNoLeeder]}`: "disabled",
		`providers: {p: {prometheus: {url: "http://p.example", header: {a: b}}}}`:                                     "header",
		`policies: {p: {gates: [{name: g, provider: p, promql: {query: up, threshold: {below: 1, hysterisis: 1}}}]}}`: "hysterisis",
		`policies: {p: {mode: shadow, gates: [{name: g, tenantQuota: {limits: {cpu: 1}}}]}}`:                          "mode",
		`policies: {p: {}}`: "gates",
		`preemptionGate: {namespaceSelector: {team: a}}`:                                "team",
		`policies: {Not.A.Name: {gates: [{name: g, tenantQuota: {limits: {cpu: 1}}}]}}`: "Not.A.Name",
	} {
		_, err := helm(t.Context(), "template", bed.Chart(), values)
		wantRefusal(t, err, "don't meet the specifications of the schema")
		wantRefusal(t, err, words)
	}
	_, err := bed.Helm(t.Context(), "", "template", "sluice", bed.Chart())
	wantRefusal(t, err, "image.repository is required")
}

func everyValue(t *testing.T) string {
	content, err := os.ReadFile("testdata/every-value.yaml")
	must(t, err)
	return string(content)
}

func TestEveryValueReachesItsObject(t *testing.T) {
	t.Parallel()
	objects := render(t, everyValue(t))
	deployment := as[appsv1.Deployment](t, objects["Deployment/sluice"])
	template, network := deployment.Spec.Template, as[networkingv1.NetworkPolicy](t, objects["NetworkPolicy/sluice"]).Spec
	pod, container := template.Spec, template.Spec.Containers[0]
	policy := as[v1alpha1.GatePolicy](t, objects["GatePolicy/007"]).Spec
	rules := as[prometheusRule](t, objects["PrometheusRule/sluice"]).Spec.Groups[0].Rules
	dashboard := objects["ConfigMap/sluice-dashboard"]
	for value, arrived := range map[string]bool{
		"image":                      container.Image == "registry.example.com/sluice@sha256:"+strings.Repeat("ab", 32) && container.ImagePullPolicy == corev1.PullAlways,
		"image.pullSecrets":          pod.ImagePullSecrets[0].Name == "registry",
		"policies":                   policy.Gates[0].PromQL.Query == "sum(spend{team=\"a: b\", note=\"{{ x }}\"})\n  # café\n" && policy.RampUp.Workloads == 1000000,
		"fractions":                  policy.Gates[1].PromQL.Headroom.Demand.StrVal == "0.5" && new(policy.Gates[2].TenantQuota.Limits["cpu"]).MilliValue() == 2500,
		"a null entry":               objects["GatePolicy/gone"] == nil && objects["AdmissionCheck/gone"] == nil,
		"secrets":                    string(as[corev1.Secret](t, objects["Secret/tls"]).Data["ca.crt"]) == "one\ntwo\n",
		"serviceAccount.annotations": objects["ServiceAccount/sluice"].GetAnnotations()["eks.amazonaws.com/role-arn"] != "",
		"crds.upgrade":               objects["ClusterRole/sluice-crds"] == nil,
		"replicas":                   *deployment.Spec.Replicas == 3,
		"verbose":                    slices.Contains(container.Args, "--verbose"),
		"resources":                  container.Resources.Limits.Memory().String() == "2Gi",
		"env":                        container.Env[0].Name == "NO_PROXY",
		"volumes":                    pod.Volumes[0].Name == "scratch" && container.VolumeMounts[0].MountPath == "/scratch",
		"podLabels":                  template.Labels["team"] == "platform" && template.Labels["app.kubernetes.io/name"] == "sluice",
		"podAnnotations":             template.Annotations["note"] == "1",
		"security contexts":          *pod.SecurityContext.RunAsUser == 1000000 && *pod.SecurityContext.RunAsNonRoot && !*container.SecurityContext.ReadOnlyRootFilesystem,
		"placement":                  pod.PriorityClassName == "high" && pod.NodeSelector["pool"] == "system" && pod.Tolerations[0].Key == "system",
		"spreading":                  pod.Affinity.NodeAffinity != nil && pod.Affinity.PodAntiAffinity == nil && len(pod.TopologySpreadConstraints) == 1,
		"podDisruptionBudget":        objects["PodDisruptionBudget/sluice"] == nil,
		"metrics.secure":             slices.Contains(container.Args, "--metrics-secure=false") && objects["Secret/sluice-metrics-reader"] == nil,
		"serviceMonitor":             objects["ServiceMonitor/sluice"].GetLabels()["release"] == "monitoring" && as[serviceMonitor](t, objects["ServiceMonitor/sluice"]).Spec.Endpoints[0].Scheme == "http",
		"prometheusRule":             len(rules) == 9 && rules[0].Labels["team"] == "platform" && rules[0].Labels["severity"] == "critical" && rules[3].Labels["severity"] == "warning",
		"dashboard":                  dashboard.GetNamespace() == "default" && dashboard.GetLabels()["grafana_dashboard"] == "1" && dashboard.GetAnnotations()["grafana_folder"] == "Batch",
		"networkPolicy":              len(network.Ingress[0].From) == 1 && len(network.Egress) == 1 && slices.Contains(network.PolicyTypes, networkingv1.PolicyTypeEgress),
	} {
		if !arrived {
			t.Errorf("%s did not take effect", value)
		}
	}
}

var valuesExample = regexp.MustCompile("(?s)```yaml\n(# values.yaml\n.*?)```")

func TestTheAPIServerAcceptsEveryValueAndEveryExample(t *testing.T) {
	install(t, bed.Chart(), everyValue(t))
	pages, err := filepath.Glob(filepath.Join(bed.Root, "docs", "*.md"))
	must(t, err)
	examples := 0
	for _, page := range append(pages, filepath.Join(bed.Root, "README.md")) {
		content, err := os.ReadFile(page)
		if os.IsNotExist(err) {
			continue
		}
		must(t, err)
		for _, example := range valuesExample.FindAllStringSubmatch(string(content), -1) {
			examples++
			if _, err := helm(t.Context(), "upgrade", bed.Chart(), example[1], "--history-max=1"); err != nil {
				t.Errorf("%s:\n%s\n%v", filepath.Base(page), example[1], err)
			}
		}
	}
	if examples == 0 {
		t.Error("the docs have no example that begins with # values.yaml")
	}
}
