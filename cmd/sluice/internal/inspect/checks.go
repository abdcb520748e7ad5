package inspect

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/workload"
)

// fieldManager is the name under which the API server records the controller's writes.
const fieldManager = "sluice"

// A checkSet is the cluster's AdmissionChecks, by name.
type checkSet map[string]*kueue.AdmissionCheck

// policyOf is empty for someone else's check, and for one that is not known.
func (s checkSet) policyOf(name string) string {
	if check := s[name]; check != nil && check.Spec.ControllerName == v1alpha1.ControllerName && check.Spec.Parameters != nil {
		return check.Spec.Parameters.Name
	}
	return ""
}

// fault says why a check halts its ClusterQueues, if it does.
func (s checkSet) fault(name string) string {
	check := s[name]
	if check == nil {
		return ""
	}
	switch active := meta.FindStatusCondition(check.Status.Conditions, kueue.AdmissionCheckActive); {
	case active == nil:
		return fmt.Sprintf("Check %s is inactive: its controller, %s, has not seen it.", name, check.Spec.ControllerName)
	case active.Status != metav1.ConditionTrue:
		return sentence(fmt.Sprintf("Check %s is inactive: %s", name, active.Message))
	default:
		return ""
	}
}

func checksOf(queue *kueue.ClusterQueue) (names []string) {
	if strategy := queue.Spec.AdmissionChecksStrategy; strategy != nil {
		for _, rule := range strategy.AdmissionChecks {
			names = append(names, string(rule.Name))
		}
	}
	return names
}

// A Check is one admission check's entry on a Workload.
type Check struct {
	Name    string           `json:"name"`
	State   kueue.CheckState `json:"state"`
	Since   time.Time        `json:"since,omitzero"`
	Message string           `json:"message,omitempty"`
	// Controller and Policy are left out where the user cannot know them.
	Controller string `json:"controller,omitempty"`
	Policy     string `json:"policy,omitempty"`

	// reasons and next are from the Decision, while that holds the Workload.
	reasons, next string
}

func (c Check) ours() bool { return c.Controller == v1alpha1.ControllerName }

func (s checkSet) entries(wl *kueue.Workload, facts workload.Facts) (checks []Check) {
	decided := decidedChecks(facts)
	for _, entry := range wl.Status.AdmissionChecks {
		name := string(entry.Name)
		check := Check{Name: name}
		if at := slices.IndexFunc(decided, func(c Check) bool { return c.Name == name }); at >= 0 {
			check = decided[at]
		} else if facts.Decision == nil && sluiceWrote(wl, name) {
			check.Controller = v1alpha1.ControllerName
		}
		if s[name] != nil {
			check.Controller, check.Policy = s[name].Spec.ControllerName, s.policyOf(name)
		}
		check.State, check.Since, check.Message = entry.State, entry.LastTransitionTime.UTC(), entry.Message
		checks = append(checks, check)
	}
	return checks
}

// decidedChecks are Sluice's checks as the Decision has them. That outlives their entries and their messages.
func decidedChecks(facts workload.Facts) (checks []Check) {
	d := facts.Decision
	if d == nil {
		return nil
	}
	current := d.Reason == workload.Rejected && facts.Stage != workload.Reserved || len(facts.Wait().Holds) > 0
	for _, decided := range d.Checks {
		check := Check{Name: string(decided.Name), Controller: v1alpha1.ControllerName, Policy: decided.Policy}
		if current && decided.Next != "" {
			check.reasons, check.next = reasonsOf(d, decided.Policy), decided.Next
		}
		checks = append(checks, check)
	}
	return checks
}

func reasonsOf(d *workload.Decision, policy string) string {
	var reasons []string
	for _, hold := range d.Holds {
		if hold.Policy == policy {
			reasons = append(reasons, hold.Gate+": "+hold.Text)
		}
	}
	return strings.Join(reasons, "; ")
}

// sluiceWrote tells whose a check is on a Workload with no Decision: by who wrote its message.
func sluiceWrote(wl *kueue.Workload, check string) bool {
	return slices.ContainsFunc(wl.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		var fields struct {
			Status struct {
				Checks map[string]map[string]any `json:"f:admissionChecks"`
			} `json:"f:status"`
		}
		return entry.Manager == fieldManager && entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) == nil &&
			fields.Status.Checks[fmt.Sprintf(`k:{"name":%q}`, check)]["f:message"] != nil
	})
}
