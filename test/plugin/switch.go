package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"sluice.dev/sluice/providers"
)

// A switchGate holds the Workloads of the namespaces that a file lists.
type switchGate struct {
	File string `json:"file"`
}

func newSwitch(config providers.Config) (providers.Gate, error) {
	gate := &switchGate{}
	if raw := config.Spec.Plugin.Config; raw == nil || json.Unmarshal(raw.Raw, gate) != nil || gate.File == "" {
		return nil, errors.New("config.file: must be the path of a file")
	}
	return gate, nil
}

func (g *switchGate) Key() string { return g.File }

func (g *switchGate) Read(ctx context.Context) (providers.Reading, error) {
	content, err := os.ReadFile(g.File)
	return strings.Fields(string(content)), cmp.Or(err, ctx.Err())
}

func (g *switchGate) Judge(reading providers.Reading, workload *providers.Workload, _ providers.Ledger) providers.Verdict {
	off, read := reading.([]string)
	if !read {
		return providers.Verdict{Reason: "NotRead"}
	}
	if slices.Contains(off, workload.Namespace) {
		return providers.Verdict{State: providers.Closed, Reason: "SwitchedOff", Message: providers.Textf("namespace %s is switched off", workload.Namespace)}
	}
	return providers.Verdict{State: providers.Open, Reason: "SwitchedOn", Message: providers.Textf("switched on")}
}
