# Run `make help` for the targets.
BIN := $(CURDIR)/.cache/bin
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -X sluice.dev/sluice/internal/version.stamped=$(VERSION)

# One setting for every build but the race detector's, so that they share Go's build cache.
export CGO_ENABLED := 0

# `make lint` runs go vet. Left on here, it would go through every dependency twice more.
GO_TEST := go test -vet=off

.PHONY: help build demo test test-go test-unit test-e2e testbed test-tools bench generate generate-api generate-trace lint

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/sluice
	@test/tools/progress.sh "Building Sluice" go build -ldflags '$(LDFLAGS)' -o bin/sluice ./cmd/sluice

demo: testbed build ## Watch real Jobs wait and start; with KEEP=1, leave it all running
	@test/tools/progress.sh "Building the demo" go build -o $(BIN)/demo ./test/demo
	@exec $(BIN)/demo $(if $(KEEP),-keep)

test: test-go ## Run all tests

test-go: test-unit test-e2e ## Run the tests that need no Node.js

# Packages with no tests are left out, which spares compiling the clouds' SDKs a second time.
test-unit: test-tools ## Run the unit tests with the race detector
	CGO_ENABLED=1 $(GO_TEST) -race $$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./... | grep -Ev '^sluice.dev/sluice/(test/|internal/engine$$)')
	@# Decisions are made on one goroutine, and their property tests take minutes with the detector. Plugins run on others.
	$(GO_TEST) ./internal/engine
	CGO_ENABLED=1 $(GO_TEST) -race -run 'AGate|SlowGate|Plugin' ./internal/engine

test-e2e: test-tools build ## Run the end-to-end tests; RUN=regexp and SUITE=folder pick some
	cd test/plugin && $(GO_TEST) .
	go -C test/plugin build -o $(BIN)/sluice-with-switch .
	$(GO_TEST) -count=1 -p 1 -parallel 8 -timeout 30m $(if $(RUN),-v -run '$(RUN)') $(or $(SUITE),./test/...)

bench: testbed build ## Measure speed and memory on the test bed; ONLY=regexp picks parts
	go test -run '^$$' -bench 'Pass|Choose' -benchtime 5s -count 3 -p 1 ./internal/engine ./internal/pause ./cloud
	go run ./test/bench $(if $(ONLY),-only '$(ONLY)')

testbed: ## Install etcd, Kubernetes, Kueue, Prometheus and Helm into .cache/bin
	@test/tools/install.sh kube-apiserver kube-controller-manager kube-scheduler kubectl prometheus etcd kueue helm

test-tools: testbed
	@test/tools/install.sh moto_server promtool victoria-metrics alertmanager

generate: generate-api ## Regenerate the deep copies, CRDs, RBAC, chart files and references

generate: generate-trace

generate-trace:
	go run ./test/whatif > config/what-if/jobs.csv

generate-api:
	@test/tools/install.sh controller-gen
	$(BIN)/controller-gen object crd:allowDangerousTypes=true rbac:roleName=sluice paths=./api/... paths=./controller/... \
		output:crd:dir=config/crd output:rbac:dir=config/rbac

# The example plugin's workspace has both modules, so one run analyses the dependencies for both.
lint: ## Run go vet and golangci-lint
	@test/tools/install.sh golangci-lint
	GOWORK=$(CURDIR)/test/plugin/go.work go vet -tags release ./... ./test/plugin
	GOWORK=$(CURDIR)/test/plugin/go.work $(BIN)/golangci-lint run ./... ./test/plugin

# Other parts add their own steps to test, generate and lint.
include $(wildcard */*.mk)
