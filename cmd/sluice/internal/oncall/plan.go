// Package oncall acts by hand. Each command first makes a Plan, which changes nothing and finds all that is wrong.
package oncall

import (
	"context"
	"fmt"
	"io"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/cmd/sluice/internal/inspect"
	"sluice.dev/sluice/cmd/sluice/internal/screen"
	"sluice.dev/sluice/providers"
)

// A Desk is a cluster, as the user on call reaches it.
type Desk struct {
	Client   client.Client
	Cluster  *inspect.Cluster
	Registry providers.Registry
}

// A Plan is what a command would do.
type Plan struct {
	lines, warnings []string
	// Do is nil if there is nothing to do. It tells of its progress.
	Do func(ctx context.Context, tell func(string)) error
}

func (p *Plan) say(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

func (p *Plan) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// WriteText prints the plan for a person.
func (p *Plan) WriteText(out io.Writer) error {
	page := screen.New(out)
	for _, line := range p.lines {
		page.Line(line)
	}
	for _, warning := range p.warnings {
		page.Line("Warning: ", warning)
	}
	return page.Flush()
}

func (d Desk) warnIfNotDeciding(ctx context.Context, p *Plan, consequence string) {
	if d.Cluster.Controller(ctx).Warning != "" {
		p.warn("Sluice is not deciding, so %s", consequence)
	}
}

// user is who the API server takes the user for.
func (d Desk) user(ctx context.Context) (string, error) {
	var review authenticationv1.SelfSubjectReview
	err := d.Client.Create(ctx, &review)
	return review.Status.UserInfo.Username, err
}

// mayDo fails unless the user has a right, in all namespaces, so that no command stops halfway for want of it.
func (d Desk) mayDo(ctx context.Context, verb, group, resource string) error {
	attributes := &authorizationv1.ResourceAttributes{Verb: verb, Group: group}
	attributes.Resource, attributes.Subresource, _ = strings.Cut(resource, "/")
	review := authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes}}
	if err := d.Client.Create(ctx, &review); err != nil || review.Status.Allowed {
		return err
	}
	return fmt.Errorf("you may not %s %s, and nothing was changed; the ClusterRole sluice-on-call has that right", verb, resource)
}
