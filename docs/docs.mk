.PHONY: generate-docs

generate: generate-docs

# A prerequisite runs before the recipe of `generate`, so the CRDs that the reference is made from are renewed here.
generate-docs:
	@test/tools/install.sh controller-gen
	$(BIN)/controller-gen object crd:allowDangerousTypes=true paths=./api/... output:crd:dir=config/crd
	go run ./cmd/sluice/internal/reference docs/reference
	go run ./controller/internal/metrics/reference docs/reference
