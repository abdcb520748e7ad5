// Package app is the whole sluice command, for a main package that may add gate types of its own.
package app

import (
	"context"
	"os"

	"sluice.dev/sluice/cloud"
	"sluice.dev/sluice/cloud/aws"
	"sluice.dev/sluice/cloud/azure"
	"sluice.dev/sluice/cloud/gcp"
	"sluice.dev/sluice/cmd/sluice/internal/cli"
	"sluice.dev/sluice/prometheus"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/budget"
	"sluice.dev/sluice/providers/http"
	"sluice.dev/sluice/providers/schedule"
	"sluice.dev/sluice/providers/tenantquota"
)

// Main runs the command line and exits. A policy selects one of the plugins by its name, as plugin.name.
func Main(plugins ...providers.Type) {
	registry := providers.Registry{
		Backends: []providers.Backend{prometheus.Backend(), aws.Backend(), gcp.Backend(), azure.Backend(), http.Backend()},
		Builtin:  []providers.Type{prometheus.Type(), cloud.Type(), tenantquota.Type(), http.Type(), schedule.Type(), budget.Type()},
		Plugins:  plugins,
	}
	os.Exit(cli.Execute(context.Background(), registry, os.Args, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
