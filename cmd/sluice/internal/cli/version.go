package cli

import (
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/version"
)

type build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (b build) WriteText(out io.Writer) error {
	_, err := fmt.Fprintf(out, "sluice %s (%s, %s)\n", b.Version, b.Go, b.Platform)
	return err
}

func newVersion() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Example: "  sluice version -o json"}
	output := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return failed(output.print(cmd.OutOrStdout(), build{version.String(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}))
	}
	return cmd
}
