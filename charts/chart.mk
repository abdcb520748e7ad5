IMAGE ?= sluice
TAG ?= $(shell sed -n 's/^appVersion: *//p' charts/sluice/Chart.yaml)
PLATFORMS ?= linux/amd64,linux/arm64
ARCHIVE ?= dist/sluice-image.tar

.PHONY: image generate-chart

image: ## Build the image into dist/; with IMAGE=repository PUSH=1, push it too
	@test/tools/progress.sh "Building the image for $(PLATFORMS)" go run ./charts/internal/image \
		-name '$(IMAGE):$(TAG)' -platforms '$(PLATFORMS)' -ldflags '$(LDFLAGS)' -archive '$(ARCHIVE)' $(if $(filter-out 0 false,$(PUSH)),-push)

generate: generate-chart

generate-chart: generate-api
	go run ./charts/internal/generate
