// Command reference writes the manual's page of metrics into the folder that it is given.
package main

import (
	"log"
	"os"
	"path/filepath"

	"sluice.dev/sluice/controller/internal/metrics"
	"sluice.dev/sluice/internal/markdown"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: reference FOLDER")
	}
	page := markdown.New("Metrics", "controller/internal/metrics/catalog.go")
	page.Block("`sluice run` serves these at `/metrics` on [`--metrics-bind-address`](flags.md#sluice-run), beside those of Go and\n" +
		"controller-runtime. No series names a Workload, and a policy's series go when the policy does.")
	rows := [][]string{{"Metric", "Type", "Labels", "Meaning"}}
	for _, metric := range metrics.Catalog() {
		rows = append(rows, []string{markdown.Code(metric.Name), metric.Type, markdown.Code(metric.Labels...), metric.Help})
	}
	page.Table(rows)
	if err := page.Save(filepath.Join(os.Args[1], "metrics.md")); err != nil {
		log.Fatal(err)
	}
}
