package cli

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const (
	formatText = "text"
	formatJSON = "json"
	formatCSV  = "csv"
)

// A format is the value of --output.
type format struct {
	value   string
	choices []string
}

// addOutputFlag offers text, JSON and any more that the command prints by itself.
func addOutputFlag(cmd *cobra.Command, more ...string) *format {
	f := &format{formatText, slices.Concat([]string{formatText}, more, []string{formatJSON})}
	cmd.Flags().VarP(f, "output", "o", f.inWords())
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(f.choices, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *format) inWords() string {
	last := len(f.choices) - 1
	return strings.Join(f.choices[:last], ", ") + " or " + f.choices[last]
}

func (f *format) String() string { return f.value }
func (*format) Type() string     { return "format" }

func (f *format) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return errors.New("must be " + f.inWords())
	}
	f.value = value
	return nil
}

// A printable result is written as JSON by its fields.
type printable interface {
	WriteText(out io.Writer) error
}

func (f *format) print(out io.Writer, result printable) error {
	if f.value != formatJSON {
		return result.WriteText(out)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
