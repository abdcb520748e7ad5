# A release has the chart's version, unless VERSION is given.
RELEASE_VERSION := $(if $(filter file,$(origin VERSION)),$(TAG),$(VERSION:v%=%))
RELEASE_PLATFORMS := $(if $(filter file,$(origin PLATFORMS)),linux/amd64 linux/arm64 darwin/amd64 darwin/arm64,$(PLATFORMS))
DOWNLOADS ?= https://sluice.dev/releases/v$(RELEASE_VERSION)
DIST ?= dist

.PHONY: release test-release lint-workflows

release: headlamp ## Put everything that is released into dist/; PLATFORMS picks platforms
	@test/tools/install.sh helm
	@VERSION='$(RELEASE_VERSION)' PLATFORMS='$(RELEASE_PLATFORMS)' IMAGE='$(IMAGE)' PUSH='$(filter-out 0 false,$(PUSH))' \
		DOWNLOADS='$(DOWNLOADS)' DIST='$(DIST)' release/build.sh

test: test-release

test-release: test-tools build ## Make a release for this machine, and install from it
	$(GO_TEST) -count=1 -timeout 30m -tags release ./test/release

lint: lint-workflows

lint-workflows:
	@test/tools/install.sh actionlint
	$(BIN)/actionlint
