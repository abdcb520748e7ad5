package oncall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/inspect"
)

// A checkSet is the AdmissionChecks that exist, with true for Sluice's.
type checkSet map[kueue.AdmissionCheckReference]bool

func (d Desk) checksAndQueues(ctx context.Context) (checkSet, []kueue.ClusterQueue, error) {
	var (
		checks kueue.AdmissionCheckList
		queues kueue.ClusterQueueList
	)
	if err := d.mayDo(ctx, "patch", kueue.GroupVersion.Group, "clusterqueues"); err != nil {
		return nil, nil, err
	}
	err, ours := errors.Join(d.Client.List(ctx, &checks), d.Client.List(ctx, &queues)), checkSet{}
	for _, check := range checks.Items {
		ours[kueue.AdmissionCheckReference(check.Name)] = check.Spec.ControllerName == v1alpha1.ControllerName
	}
	return ours, queues.Items, err
}

// Bypass plans to take Sluice's checks out of every ClusterQueue, to wake all that Sluice has parked, and to take the
// preemption gate away.
func (d Desk) Bypass(ctx context.Context, reason string) (*Plan, error) {
	for _, resource := range []string{"workloads", "workloads/status"} {
		if err := d.mayDo(ctx, "patch", kueue.GroupVersion.Group, resource); err != nil {
			return nil, err
		}
	}
	ours, queues, err := d.checksAndQueues(ctx)
	if err != nil {
		return nil, err
	}
	by, userErr := d.user(ctx)
	waiting, staySteered, listErr := d.delayed(ctx, ours)
	if err := errors.Join(userErr, listErr); err != nil {
		return nil, err
	}
	takeOut := func(queue *kueue.ClusterQueue) ([]string, error) {
		return takeOut(queue, ours, inspect.Act{By: by, At: time.Now().UTC().Truncate(time.Second), Reason: reason})
	}
	p := &Plan{}
	changing, refused := planEdits(p, queues, "Take check %s out of ClusterQueue %s.", takeOut)
	gate, err := d.planGateBypass(ctx, p)
	if err != nil {
		return nil, err
	}
	p.warnOfSteering(staySteered)
	if len(changing)+len(waiting) == 0 && !gate.needed() {
		p.say("No ClusterQueue lists a check of Sluice's, and Sluice has parked no job. There is nothing to do.")
		return p, refused
	}
	p.say("Wake the %d jobs that Sluice has parked, steered or sent to back off.", len(waiting))
	p.warn("Every job that Sluice holds starts as soon as it has quota, whatever the gates say. `sluice bypass --undo` puts the checks back.")
	p.warn("If Git owns the ClusterQueues, as with Argo CD or Flux, it may put the checks back. Pause its sync first.")
	p.Do = func(ctx context.Context, tell func(string)) error {
		// The checks go first, or a Sluice that still runs would park again what is woken.
		err := d.edit(ctx, changing, takeOut, func(queue string) { tell("Took the checks out of ClusterQueue " + queue + ".") })
		gate.begin(ctx, tell)
		wakeErr := d.wakeAll(ctx, ours, tell)
		gateErr := gate.end(ctx, tell)
		if err := errors.Join(err, wakeErr, gateErr, refused); err != nil {
			return fmt.Errorf("%w\nThe bypass is not complete. Run it again, or `sluice bypass --undo`", err)
		}
		return nil
	}
	return p, nil
}

// Undo plans to put the checks back as they were, and to switch the preemption gate on again.
func (d Desk) Undo(ctx context.Context, reason string) (*Plan, error) {
	known, queues, err := d.checksAndQueues(ctx)
	if err != nil {
		return nil, err
	}
	by, err := d.user(ctx)
	if err != nil {
		return nil, err
	}
	putBack := func(queue *kueue.ClusterQueue) ([]string, error) {
		return putBack(queue, known, inspect.Act{By: by, At: time.Now().UTC().Truncate(time.Second), Reason: reason})
	}
	p := &Plan{}
	changing, refused := planEdits(p, queues, "Put check %s back in ClusterQueue %s.", putBack)
	refused = errors.Join(refused, stillOut(p, queues, known))
	switchOn := d.planGateUndo(ctx, p)
	if len(changing) == 0 && switchOn == nil {
		if refused == nil {
			p.say("No ClusterQueue is bypassed. There is nothing to do.")
		}
		return p, refused
	}
	d.warnIfNotDeciding(ctx, p, "no job in these queues will start until it is.")
	p.Do = func(ctx context.Context, tell func(string)) error {
		err := d.edit(ctx, changing, putBack, func(queue string) { tell("Put the checks back in ClusterQueue " + queue + ".") })
		if switchOn != nil {
			err = errors.Join(err, switchOn(ctx, tell))
		}
		return errors.Join(err, refused)
	}
	return p, nil
}

// A queueEdit changes a ClusterQueue in memory, and names the checks that it concerns.
type queueEdit func(*kueue.ClusterQueue) (checks []string, err error)

// planEdits goes on past a queue that cannot be edited, and returns why beside the others.
func planEdits(p *Plan, queues []kueue.ClusterQueue, format string, edit queueEdit) (changing []string, refused error) {
	for i := range queues {
		checks, err := edit(&queues[i])
		if err != nil {
			p.warn("ClusterQueue %s is left as it is: %v.", queues[i].Name, err)
			refused = errors.Join(refused, fmt.Errorf("ClusterQueue %s: %w", queues[i].Name, err))
		} else if len(checks) > 0 {
			p.say(format, strings.Join(checks, ", "), queues[i].Name)
			changing = append(changing, queues[i].Name)
		}
	}
	return changing, refused
}

// edit changes each queue's checks and its record in one write, so that a command that is cut off loses nothing.
func (d Desk) edit(ctx context.Context, names []string, edit queueEdit, done func(queue string)) (failed error) {
	for _, name := range names {
		// Kueue writes a busy queue's status many times a second.
		if err := retry.RetryOnConflict(patiently, func() error {
			var queue kueue.ClusterQueue
			if err := d.Client.Get(ctx, client.ObjectKey{Name: name}, &queue); err != nil {
				return client.IgnoreNotFound(err)
			}
			patch := client.MergeFromWithOptions(queue.DeepCopy(), client.MergeFromWithOptimisticLock{})
			if _, err := edit(&queue); err != nil {
				return err
			}
			return d.Client.Patch(ctx, &queue, patch)
		}); err != nil {
			failed = errors.Join(failed, fmt.Errorf("ClusterQueue %s: %w", name, err))
			continue
		}
		done(name)
	}
	return failed
}

func rulesOf(queue *kueue.ClusterQueue) []kueue.AdmissionCheckStrategyRule {
	if queue.Spec.AdmissionChecksStrategy == nil {
		return nil
	}
	return queue.Spec.AdmissionChecksStrategy.AdmissionChecks
}

func takeOut(queue *kueue.ClusterQueue, ours checkSet, act inspect.Act) (names []string, err error) {
	if !slices.ContainsFunc(rulesOf(queue), func(rule kueue.AdmissionCheckStrategyRule) bool { return ours[rule.Name] }) {
		return nil, nil
	}
	record, err := inspect.BypassOf(queue)
	if err != nil {
		return nil, err
	}
	if !record.InForce() {
		record = inspect.Bypass{Act: act}
	}
	var kept []kueue.AdmissionCheckStrategyRule
	for i, rule := range rulesOf(queue) {
		if !ours[rule.Name] {
			kept = append(kept, rule)
			continue
		}
		// A check that someone has put back meanwhile is recorded as it is now.
		record.Checks = slices.DeleteFunc(record.Checks, func(c inspect.BypassedCheck) bool { return c.Name == rule.Name })
		record.Checks, names = append(record.Checks, inspect.BypassedCheck{AdmissionCheckStrategyRule: rule, Index: i}), append(names, string(rule.Name))
	}
	if queue.Spec.AdmissionChecksStrategy.AdmissionChecks = kept; len(kept) == 0 {
		queue.Spec.AdmissionChecksStrategy = nil
	}
	record.NoteOn(queue)
	return names, nil
}

func putBack(queue *kueue.ClusterQueue, known checkSet, act inspect.Act) (names []string, err error) {
	record, err := inspect.BypassOf(queue)
	if err != nil || !record.InForce() {
		return nil, err
	}
	rules := rulesOf(queue)
	var gone []inspect.BypassedCheck
	for _, check := range slices.SortedFunc(slices.Values(record.Checks), func(a, b inspect.BypassedCheck) int { return a.Index - b.Index }) {
		if _, exists := known[check.Name]; !exists {
			gone = append(gone, check)
			continue
		}
		names = append(names, string(check.Name))
		if !slices.ContainsFunc(rules, func(rule kueue.AdmissionCheckStrategyRule) bool { return rule.Name == check.Name }) {
			rules = slices.Insert(rules, max(0, min(check.Index, len(rules))), check.AdmissionCheckStrategyRule)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	queue.Spec.AdmissionChecksStrategy = &kueue.AdmissionChecksStrategy{AdmissionChecks: rules}
	// A check that is gone would halt the queue. The bypass stays in force for it, so that it is not forgotten.
	if len(gone) > 0 {
		record.Checks = gone
	} else {
		record.Undone = &act
	}
	record.NoteOn(queue)
	return names, nil
}

// stillOut names the checks that an undo cannot put back.
func stillOut(p *Plan, queues []kueue.ClusterQueue, known checkSet) (all error) {
	const words = "ClusterQueue %s stays without check %s, which is gone. Restore it and undo again, or remove the queue's annotation %s"
	for i := range queues {
		record, err := inspect.BypassOf(&queues[i])
		if err != nil || !record.InForce() {
			continue
		}
		for _, check := range record.Checks {
			if _, exists := known[check.Name]; !exists {
				p.warn("Check %s cannot go back in ClusterQueue %s.", check.Name, queues[i].Name)
				all = errors.Join(all, fmt.Errorf(words, queues[i].Name, check.Name, inspect.BypassAnnotation))
			}
		}
	}
	return all
}
