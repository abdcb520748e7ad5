package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"sluice.dev/sluice/cmd/sluice/internal/cli"
	"sluice.dev/sluice/internal/markdown"
	"sluice.dev/sluice/providers"
)

func flagsPage() *markdown.Page {
	page := markdown.New("Commands and flags", "cmd/sluice/internal/cli")
	page.Block("[The command line](../cli.md) shows these at work.")
	for _, cmd := range cli.NewRoot(providers.Registry{}).Commands() {
		page.Block("## " + cmd.CommandPath())
		page.Block("```text\n" + cmd.UseLine() + "\n```")
		page.Block(cmp.Or(cmd.Long, cmd.Short+"."))
		rows := [][]string{{"Flag", "Default", "Meaning"}}
		var hidden []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Hidden {
				hidden = append(hidden, "--"+flag.Name)
			} else {
				rows = append(rows, flagRow(flag))
			}
		})
		if len(rows) > 1 {
			page.Table(rows)
		}
		if len(hidden) > 0 {
			page.Block("As in kubectl: " + markdown.Code(hidden...) + ".")
		}
		if cmd.Example != "" {
			page.Block("```sh" + strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n") + "\n```")
		}
	}
	return page
}

func flagRow(flag *pflag.Flag) []string {
	names, fallback := []string{"--" + flag.Name}, ""
	if flag.Shorthand != "" {
		names = append(names, "-"+flag.Shorthand)
	}
	if !slices.Contains([]string{"", "[]", "false"}, flag.DefValue) {
		fallback = markdown.Code(flag.DefValue)
	}
	return []string{markdown.Code(names...), fallback, flag.Usage}
}
