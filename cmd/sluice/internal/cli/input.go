package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
)

// input is the value of --filename.
type input struct {
	files []string
}

func addInputFlags(cmd *cobra.Command, namespace *string) *input {
	in := &input{}
	cmd.Flags().StringArrayVarP(&in.files, "filename", "f", nil, "a YAML or JSON file, a folder of them at any depth, or - for standard input")
	cmd.Flags().StringVar(namespace, "namespace", defaultNamespace, "Sluice's namespace: Secrets of any other are not used")
	// This fails only for a flag that does not exist.
	_ = cmd.MarkFlagFilename("filename", "yaml", "yml", "json")
	return in
}

// read takes the arguments for files too, as the shell makes them of `-f *.yaml`.
func (in *input) read(cmd *cobra.Command, args []string) ([]manifest.Document, []manifest.Problem, error) {
	paths := slices.Concat(in.files, args)
	if len(paths) == 0 {
		return nil, nil, errors.New("give the files to " + cmd.Name() + " with -f")
	}
	documents, problems := manifest.Read(paths, cmd.InOrStdin())
	return documents, problems, nil
}
