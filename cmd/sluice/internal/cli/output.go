package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"
)

// A format is the value of --output.
type format string

func addOutputFlag(cmd *cobra.Command) *format {
	f := new(format("text"))
	cmd.Flags().VarP(f, "output", "o", "text or json")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *format) String() string { return string(*f) }
func (*format) Type() string     { return "format" }

func (f *format) Set(value string) error {
	if value != "text" && value != "json" {
		return errors.New("must be text or json")
	}
	*f = format(value)
	return nil
}

// A printable result is written as JSON by its fields.
type printable interface {
	WriteText(out io.Writer) error
}

func (f *format) print(out io.Writer, result printable) error {
	if *f != "json" {
		return result.WriteText(out)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
