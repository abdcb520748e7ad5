package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
)

// StatusOptions are the command's flags.
type StatusOptions struct {
	// Policies is empty for all.
	Policies []string
	// With neither of these, the jobs of all namespaces are listed if the user may read them.
	OwnNamespace, AllNamespaces bool
	// Limit is 0 for none.
	Limit uint
}

// A Status is all that status found. Its JSON is the command's output.
type Status struct {
	Controller Controller `json:"controller"`
	// Warnings tell of ClusterQueues that are bypassed, whose gates MultiKueue ignores, or where a held job can preempt.
	Warnings  []string   `json:"warnings,omitempty"`
	Policies  []Policy   `json:"policies"`
	Providers []Provider `json:"providers"`
	// Namespace is set if Waiting is of that one only.
	Namespace string   `json:"namespace,omitempty"`
	Waiting   []Waiter `json:"waiting"`
	// WaitingTotal counts those past the limit too. It is left out if the user may not read Workloads.
	WaitingTotal *int     `json:"waitingTotal,omitempty"`
	Notes        []string `json:"notes,omitempty"`

	now    time.Time
	queues []kueue.ClusterQueue
	newest newestWorkloads
	// running names the job of each Workload that runs. Both are namespace/name.
	running map[string]string
}

// Health is an object's Ready condition.
type Health struct {
	// State is Ready, NotReady or, until the controller has seen the object as it is now, Unknown.
	State   string `json:"state"`
	Message string `json:"message"`
}

// A Policy is a GatePolicy as the controller last published it.
type Policy struct {
	Name string        `json:"name"`
	Mode v1alpha1.Mode `json:"mode"`
	Health
	// Override is the policy's own, and is left out once it has ended. Overrides are all that are in force.
	Override      *v1alpha1.Override        `json:"override,omitempty"`
	Overrides     []v1alpha1.OverrideStatus `json:"overrides,omitempty"`
	Checks        []string                  `json:"checks,omitempty"`
	ClusterQueues []string                  `json:"clusterQueues,omitempty"`
	Waiting       int32                     `json:"waiting"`
	Gates         []v1alpha1.GateStatus     `json:"gates"`
	// Budgets are given only for a policy that was asked for by name.
	Budgets []Budget `json:"budgets,omitempty"`
	// UnavoidableFlavors are those that it cannot steer jobs away from.
	UnavoidableFlavors []string                   `json:"unavoidableFlavors,omitempty"`
	UncoveredFlavors   []v1alpha1.UncoveredFlavor `json:"uncoveredFlavors,omitempty"`

	fallsBack bool
}

// A Provider is a GateProvider as the controller last published it.
type Provider struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Health
}

// A Waiter is a job that Sluice holds.
type Waiter struct {
	Target
	Namespace string   `json:"namespace"`
	Workload  string   `json:"workload"`
	Policies  []string `json:"policies,omitempty"`
	Diagnosis
}

func healthOf(object metav1.Object, conditions []metav1.Condition) Health {
	switch ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); {
	case ready == nil || ready.ObservedGeneration != object.GetGeneration():
		return Health{stateUnknown, "Sluice has not seen it as it is now. If this lasts, the controller is not running"}
	case ready.Status == metav1.ConditionTrue:
		return Health{"Ready", ready.Message}
	default:
		return Health{"NotReady", ready.Message}
	}
}

func policyOf(object *v1alpha1.GatePolicy) Policy {
	p := Policy{Name: object.Name, Mode: object.Spec.Mode, Health: healthOf(object, object.Status.Conditions), Waiting: object.Status.Waiting,
		Gates: append([]v1alpha1.GateStatus{}, object.Status.Gates...), UnavoidableFlavors: object.Status.UnavoidableFlavors, UncoveredFlavors: object.Status.UncoveredFlavors}
	p.fallsBack = object.Status.LastValid != nil && object.Status.LastValid.InForce
	if own := object.Spec.Override; own != nil && (&policy.Override{Override: *own}).InForce(time.Now()) {
		p.Override = own
	}
	p.Overrides = slices.DeleteFunc(object.Status.Overrides, func(o v1alpha1.OverrideStatus) bool { return o.Until != nil && o.Until.Time.Before(time.Now()) })
	return p
}

// Status reads the policies, their providers, and who waits.
func (c *Cluster) Status(ctx context.Context, options StatusOptions) (*Status, error) {
	s := &Status{Policies: []Policy{}, Providers: []Provider{}, Waiting: []Waiter{}, now: time.Now(), running: map[string]string{}}
	var list v1alpha1.GatePolicyList
	policiesErr := c.reader.List(ctx, &list)
	if apierrors.IsNotFound(policiesErr) {
		return nil, errors.New("the cluster has no kind GatePolicy: is Sluice installed?")
	} else if policiesErr != nil && (!apierrors.IsForbidden(policiesErr) || len(options.Policies) > 0) {
		return nil, policiesErr
	}
	for _, name := range options.Policies {
		if !slices.ContainsFunc(list.Items, func(p v1alpha1.GatePolicy) bool { return p.Name == name }) {
			return nil, fmt.Errorf("there is no GatePolicy %q", name)
		}
	}
	if c.optional("GatePolicies", policiesErr) && len(list.Items) == 0 {
		s.Notes = append(s.Notes, "There is no GatePolicy.")
	}
	s.Controller = c.Controller(ctx)
	policies := slices.DeleteFunc(list.Items, func(p v1alpha1.GatePolicy) bool { return !options.selects(p.Name) })
	checks := c.checks(ctx)
	c.addPolicies(ctx, s, policies, checks)
	for i := range policies {
		if len(options.Policies) > 0 {
			s.Policies[i].Budgets = c.budgetsOf(ctx, &policies[i])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		if fault := checks.fault(name); fault != "" && checks[name].Spec.ControllerName == v1alpha1.ControllerName && options.selects(checks.policyOf(name)) {
			s.Notes = append(s.Notes, fault+" It halts every ClusterQueue that lists it.")
		}
	}
	c.addProviders(ctx, s, policies, options)
	if err := c.addWaiting(ctx, s, checks, options); err != nil {
		if !apierrors.IsForbidden(err) || policiesErr != nil || options.AllNamespaces {
			return nil, err
		}
		c.optional("Workloads", err)
	}
	c.addProtection(ctx, s, checks)
	s.Notes = append(s.Notes, c.notes()...)
	return s, nil
}

func (o StatusOptions) selects(name string) bool {
	return len(o.Policies) == 0 || slices.Contains(o.Policies, name)
}

func (c *Cluster) addPolicies(ctx context.Context, s *Status, policies []v1alpha1.GatePolicy, checks checkSet) {
	var queues kueue.ClusterQueueList
	queuesKnown := len(checks) > 0 && c.optional("ClusterQueues", c.reader.List(ctx, &queues))
	s.queues = queues.Items
	for i := range queues.Items {
		if warning := bypassWarning(&queues.Items[i]); warning != "" {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	s.Warnings = append(s.Warnings, c.managerWarnings(ctx, queues.Items, checks)...)
	names := slices.Sorted(maps.Keys(checks))
	for i := range policies {
		p := policyOf(&policies[i])
		p.Checks = slices.DeleteFunc(slices.Clone(names), func(check string) bool { return checks.policyOf(check) != p.Name })
		for i := range queues.Items {
			if slices.ContainsFunc(checksOf(&queues.Items[i]), func(check string) bool { return slices.Contains(p.Checks, check) }) {
				p.ClusterQueues = append(p.ClusterQueues, queues.Items[i].Name)
			}
		}
		if queuesKnown && len(p.Checks) > 0 && len(p.ClusterQueues) == 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("Policy %s holds nothing until a ClusterQueue lists check %s in spec.admissionChecksStrategy.", p.Name, p.Checks[0]))
		}
		s.Policies = append(s.Policies, p)
	}
}

func (c *Cluster) addProviders(ctx context.Context, s *Status, policies []v1alpha1.GatePolicy, options StatusOptions) {
	used := map[string]bool{}
	for _, p := range policies {
		for _, gate := range p.GatesInForce() {
			used[gate.Provider] = true
		}
	}
	var list v1alpha1.GateProviderList
	c.optional("GateProviders", c.reader.List(ctx, &list))
	for i := range list.Items {
		if object := &list.Items[i]; used[object.Name] || len(options.Policies) == 0 {
			s.Providers = append(s.Providers, Provider{object.Name, object.Status.Type, healthOf(object, object.Status.Conditions)})
		}
	}
}

func (c *Cluster) addWaiting(ctx context.Context, s *Status, checks checkSet, options StatusOptions) error {
	var escaped []Waiter
	visit := func(wl *kueue.Workload) {
		s.newest.see(wl, s.now)
		e := newEvidence(wl, checks, s.now)
		d, policies := e.diagnose(), e.policies()
		if d.State == stateRunning {
			s.running[wl.Namespace+"/"+wl.Name] = wl.Namespace + "/" + ownerOf(wl).Name
		}
		if d.HeldBy == bySluice && d.State != stateRejected && (len(options.Policies) == 0 || slices.ContainsFunc(policies, options.selects)) {
			waiter := Waiter{ownerOf(wl), wl.Namespace, wl.Name, policies, d}
			s.Waiting = append(s.Waiting, waiter)
			if checks.runsOnAWorker(wl) {
				escaped = append(escaped, waiter)
			}
		}
	}
	var err error
	if !options.OwnNamespace {
		err = c.EachWorkload(ctx, visit)
	}
	if options.OwnNamespace || apierrors.IsForbidden(err) && !options.AllNamespaces {
		s.Namespace = c.namespace
		err = c.EachWorkload(ctx, visit, client.InNamespace(c.namespace))
	}
	if err != nil {
		return err
	}
	if len(escaped) > 0 {
		s.Warnings = append(s.Warnings, escapeWarning(escaped))
	}
	slices.SortFunc(s.Waiting, func(a, b Waiter) int {
		return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	if s.WaitingTotal = new(len(s.Waiting)); options.Limit > 0 {
		s.Waiting = s.Waiting[:min(options.Limit, uint(len(s.Waiting)))]
	}
	return nil
}
