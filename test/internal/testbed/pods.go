package testbed

import "context"

// StartPods runs the job controller and the scheduler, so that Jobs get pods, and those are bound to Node objects.
// Bed.Finish then races with the job controller: end the pods instead.
func (b *Bed) StartPods(ctx context.Context) error {
	// Both catch up with what was made before they were ready, so there is nothing to wait for.
	ready := func(context.Context) error { return nil }
	flags := []string{"--kubeconfig=" + b.Kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=500"}
	if _, err := b.Run(ctx, "kube-scheduler", ready, flags...); err != nil {
		return err
	}
	_, err := b.Run(ctx, "kube-controller-manager", ready, append(flags, "--controllers=job")...)
	return err
}
