.PHONY: generate-docs

generate: generate-docs

generate-docs: generate-api
	go run ./cmd/sluice/internal/reference docs/reference
	go run ./controller/internal/metrics/reference docs/reference
