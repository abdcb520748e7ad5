.PHONY: headlamp headlamp-bed test-headlamp bench-headlamp lint-headlamp

HEADLAMP_MODULES := headlamp/node_modules/.installed
HEADLAMP_PACKAGE := dist/sluice-headlamp.tar.gz

test: test-headlamp
lint: lint-headlamp

$(HEADLAMP_MODULES): headlamp/package.json headlamp/package-lock.json
	@command -v npm >/dev/null || { echo "The Headlamp plugin needs Node.js 20.11 or later, with npm." >&2; exit 1; }
	@test/tools/progress.sh "Installing Headlamp's plugin SDK" npm --prefix headlamp ci --prefer-offline --no-audit --no-fund --loglevel=error
	@touch $@

# The SDK's own packager would name the plugin's folder after ours, "headlamp".
headlamp: $(HEADLAMP_MODULES) ## Package the Headlamp plugin as dist/sluice-headlamp.tar.gz
	npm --prefix headlamp run --silent build >/dev/null
	@rm -rf headlamp/build/sluice && mkdir -p headlamp/build/sluice dist
	@cp -R headlamp/dist/. headlamp/package.json LICENSE headlamp/build/sluice
	tar -czf $(HEADLAMP_PACKAGE) -C headlamp/build sluice

headlamp-bed: headlamp test-tools build
	go build -o $(BIN)/headlamp-bed ./test/headlamp

test-headlamp: headlamp-bed ## Test the Headlamp plugin, also in Chromium
	npm --prefix headlamp run --silent test
	npm --prefix headlamp run --silent test:browser

bench-headlamp: headlamp-bed ## Time the Headlamp plugin with 2,000 waiting jobs
	npm --prefix headlamp run --silent bench

lint-headlamp: $(HEADLAMP_MODULES) ## Run eslint and tsc on the Headlamp plugin
	npm --prefix headlamp run --silent lint
	npm --prefix headlamp run --silent tsc
	@rm -f headlamp/build/en.json && npm --prefix headlamp run --silent i18n -- --output 'build/$$LOCALE.json'
	@diff headlamp/locales/en/translation.json headlamp/build/en.json || { echo "Run 'npm run i18n' in headlamp/." >&2; exit 1; }
