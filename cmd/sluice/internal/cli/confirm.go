package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sluice.dev/sluice/cmd/sluice/internal/oncall"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// maxReason is the API's limit.
const maxReason = 256

// An action is the flags that every command which changes the cluster has.
type action struct {
	*connection
	registry    providers.Registry
	reason      string
	dryRun, yes bool
}

func addActionFlags(cmd *cobra.Command, registry providers.Registry, namespaceUsage string) *action {
	a := &action{connection: addConnectionFlags(cmd, namespaceUsage), registry: registry}
	cmd.Flags().StringVar(&a.reason, "reason", "", "why, for the record")
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "print what would be done, and change nothing")
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "do not ask first")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		// Whoever types -n means one namespace, and would get them all.
		if namespaceUsage == "" && cmd.Flags().Changed("namespace") {
			return fmt.Errorf("--namespace: %s acts on all namespaces at once", cmd.Name())
		}
		// An unset variable in a script must not choose other gates, or other namespaces.
		gates, err := cmd.Flags().GetStringSlice("gate")
		if err == nil && cmd.Flags().Changed("gate") && (len(gates) == 0 || slices.Contains(gates, "")) {
			return errors.New("--gate: give the name of a gate, or '*' for all")
		}
		if cmd.Flags().Changed("namespace") && a.overrides.Context.Namespace == "" {
			return errors.New("--namespace: give the name of one")
		}
		return nil
	}
	return a
}

func (a *action) needReason() error {
	switch a.reason = strings.TrimSpace(a.reason); {
	case a.reason == "":
		return errors.New("say why with --reason; it is kept as the record")
	case utf8.RuneCountInString(a.reason) > maxReason:
		return fmt.Errorf("--reason: has more than %d characters", maxReason)
	default:
		return nil
	}
}

// run makes a plan, shows it, and carries it out if the user agrees.
func (a *action) run(cmd *cobra.Command, makePlan func(oncall.Desk) (*oncall.Plan, error)) error {
	cluster, err := a.open()
	if err != nil {
		return failed(err)
	}
	plan, err := makePlan(oncall.Desk{Client: cluster.Client(), Cluster: cluster, Registry: a.registry})
	if err != nil {
		return failed(err)
	}
	if err := plan.WriteText(cmd.OutOrStdout()); err != nil || plan.Do == nil {
		return failed(err)
	}
	var mu sync.Mutex
	tell := func(line string) {
		mu.Lock()
		defer mu.Unlock()
		// The work goes on even if nobody reads of it.
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), text.Line(line, 4096))
	}
	switch {
	case a.dryRun:
		tell("This was a dry run, and nothing was changed.")
		return nil
	case !a.yes && !agrees(cmd):
		return failed(errors.New("nothing was changed"))
	default:
		return failed(plan.Do(cmd.Context(), tell))
	}
}

// agrees asks only on a terminal.
func agrees(cmd *cobra.Command) bool {
	if in, isFile := cmd.InOrStdin().(*os.File); !isFile || !term.IsTerminal(int(in.Fd())) {
		return true
	}
	cmd.PrintErr("Go ahead? [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
