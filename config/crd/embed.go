// Package crd carries the generated CustomResourceDefinitions, so that a program can validate as the API server does.
package crd

import "embed"

// Files holds one YAML file for each kind.
//
//go:embed *.yaml
var Files embed.FS
