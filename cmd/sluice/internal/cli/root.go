// Package cli holds the commands and their flags.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/version"
	"sluice.dev/sluice/providers"
)

// Streams are the command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// exitInvalid is the status for a command line or input that is wrong. 1 and 2 are verdicts of check.
const exitInvalid = 3

// An exit ends the command with a status, and with a message if err is set.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprintf("exit status %d: %v", e.status, e.err) }

// failed marks an error that is not the fault of the command line.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return exit{1, err}
}

// Execute runs the command line, whose first word is the program, and returns the exit status.
func Execute(ctx context.Context, registry providers.Registry, args []string, streams Streams) int {
	root := NewRoot(registry)
	program, args := filepath.Base(args[0]), args[1:]
	if strings.HasPrefix(program, "kubectl_complete-") {
		// kubectl asks a program of this name to complete a plugin's arguments.
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	if strings.HasPrefix(program, "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl sluice"}
	}
	root.SetArgs(args)
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	end, known := errors.AsType[exit](err)
	if !known {
		end = exit{exitInvalid, err}
	}
	if end.err != nil {
		for line := range strings.Lines("Error: " + end.err.Error()) {
			root.PrintErrln(strings.TrimRight(text.Line(line, 4096), " "))
		}
	}
	return end.status
}

// NewRoot returns the command with all those below it.
func NewRoot(registry providers.Registry) *cobra.Command {
	root := &cobra.Command{
		Use:           "sluice",
		Short:         "Hold Kueue's jobs until the world can take them",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(newRun(registry), newCheck(registry), newStatus(), newExplain(), newUsage(), newBacktest(registry), newSimulate(registry), newVersion(), newApplyCRDs())
	root.AddCommand(newPass(registry), newOpen(registry), newClose(registry), newTopUp(registry), newBypass(registry), newRemovePreemptionGate())
	return root
}
