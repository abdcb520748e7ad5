package main

import (
	"os"
	"path/filepath"
	"testing"

	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/contract"
)

func TestTheSwitchKeepsTheContract(t *testing.T) {
	file := filepath.Join(t.TempDir(), "off")
	if err := os.WriteFile(file, []byte("research"), 0o600); err != nil {
		t.Fatal(err)
	}
	contract.Test(t, contract.Subject{
		New:    func() providers.Gate { return &switchGate{File: file} },
		Passes: func() *providers.Workload { return &providers.Workload{Namespace: "production"} },
		Held:   func() *providers.Workload { return &providers.Workload{Namespace: "research"} },
	})
}
