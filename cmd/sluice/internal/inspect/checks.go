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

// resetByKueue begins the message that an eviction leaves in place of a check's own.
const resetByKueue = "Reset to Pending"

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
	// Controller and Policy are left out where the user may not read them.
	Controller string `json:"controller,omitempty"`
	Policy     string `json:"policy,omitempty"`
}

func (c Check) ours() bool { return c.Controller == v1alpha1.ControllerName }

// words parts one of Sluice's messages into the reasons and what happens next.
func (c Check) words() (reasons, next string) {
	if at := strings.LastIndex(c.Message, ". "); at >= 0 && c.ours() && !strings.HasPrefix(c.Message, resetByKueue) {
		return c.Message[:at], c.Message[at+len(". "):]
	}
	return c.Message, ""
}

func (s checkSet) entries(wl *kueue.Workload, record *workload.Record) (checks []Check) {
	for _, entry := range wl.Status.AdmissionChecks {
		name := string(entry.Name)
		check := Check{Name: name, State: entry.State, Since: entry.LastTransitionTime.UTC(), Message: entry.Message, Policy: s.policyOf(name)}
		switch {
		case s[name] != nil:
			check.Controller = s[name].Spec.ControllerName
		case record != nil && slices.Contains(record.Checks, entry.Name), record == nil && sluiceWrote(wl, name):
			check.Controller = v1alpha1.ControllerName
		}
		checks = append(checks, check)
	}
	return checks
}

// sluiceWrote tells whose a check is from the Workload alone: by who wrote its message.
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
