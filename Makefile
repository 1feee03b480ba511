.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help run run-cluster gateway build assets test test-race test-clients test-browser test-gateway test-upgrade test-mirror chaos example bench generate lint check-generated dist check-dist clean

PLAYGROUND := internal/api/web/playground/graphiql/graphiql.min.js
PLATFORMS  ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
TAGS       := browser,chaos,clients,dist,mirror,upgrade
# Many tests wait for a poll more than they compute, so it takes several packages to keep two cores busy.
# Few tests of each run at once, because each needs a database of its own, with connections that are still cold.
TEST_FLAGS ?= -p 4 -parallel 2
# The longest packages start first, so that none ends alone. Those without tests are left to lint, since some are slow to compile.
LONGEST := $(addprefix ./tests/,following streams announce operations notify members recommendation community api) ./internal/sample/demo
TESTED   = $(LONGEST) $(shell go list -e -f '{{if or .TestGoFiles .XTestGoFiles}}.{{slice .ImportPath (len .Module.Path)}}{{end}}' ./...)

# Fewer garbage collections make linking a third quicker, and each package links a whole server.
test test-clients test-browser test-upgrade test-mirror: export GOGC ?= 400

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: build ## Start the demo, with its own database
	@exec bin/homefeed demo

run-cluster: build ## Start the demo with its inboxes on a cluster of six nodes (needs valkey-server or redis-server)
	@go build -o bin/run-cluster ./examples/cluster
	@exec bin/run-cluster bin/homefeed

gateway: build examples/gateway/node_modules/.package-lock.json ## Start the demo and a subgraph of likes behind Hive Gateway (needs npm)
	@exec node examples/gateway/start.js

build: assets ## Build bin/homefeed
	go build -o bin/homefeed .

# The playground works without its assets, so their absence stops nothing.
assets:
	@$(MAKE) -s $(PLAYGROUND) || echo "NOTE: GraphiQL was not bundled, which takes npm. The playground will load it from a CDN."

$(PLAYGROUND): internal/api/web/build.js internal/api/web/node_modules/.package-lock.json
	npm --prefix internal/api/web run --silent build

%/node_modules/.package-lock.json: %/package-lock.json
	npm --prefix $* ci --ignore-scripts --no-audit --no-fund

# lint runs go vet, with more checks than go test would. Without inlining and debugging tables, this module compiles
# in half the time. That is set in GOFLAGS, so that the binary which the tests build shares the compiled packages.
test: ## Run every test that needs only Go, curl and ps; it starts its own database
	@GOFLAGS="$$(go env GOFLAGS) '-gcflags=./...=-l -dwarf=false'" go test -vet=off -timeout 30m $(TEST_FLAGS) $(TESTED)
	@command -v redis-server >/dev/null || echo "NOTE: redis-server is not installed, so miniredis stood in for it."
	@echo "Not run, because they need more than Go: make test-clients test-browser test-gateway test-upgrade test-mirror chaos"

test-race: ## Run those tests under the race detector (needs a C compiler)
	go test -race -timeout 60m $(or $(PACKAGES),./...)

test-clients: tests/clients/node_modules/.package-lock.json ## Test with real GraphQL, Kafka and webhook clients (needs npm and kcat)
	go test -count=1 -tags clients -timeout 30m ./tests/clients ./tests/community ./tests/notify

test-browser: $(PLAYGROUND) tests/browser/node_modules/.package-lock.json ## Test both pages in a browser (needs npm and Chromium)
	go test -count=1 -tags browser -timeout 60m ./tests/browser

test-gateway: build examples/gateway/node_modules/.package-lock.json ## Test what `make gateway` starts (needs npm)
	node --test --test-timeout=600000 examples/gateway/start.test.js

test-upgrade: ## Upgrade from each release (needs git, the whole history and mariadb-server)
	go test -count=1 -tags upgrade -timeout 60m ./tests/upgrade

test-mirror: tests/clients/node_modules/.package-lock.json ## Mirror real servers (needs mariadb-server and npm; also tests the MySQL that HOMEFEED_TEST_MYSQLD names)
	@[ -z "$$CI" ] || [ -n "$$HOMEFEED_TEST_MYSQLD" ] || { echo "CI must test MySQL too: set HOMEFEED_TEST_MYSQLD to the path of its mysqld." >&2; exit 1; }
	go test -count=1 -tags mirror -timeout 60m -parallel 6 ./tests/mirror
	@[ -n "$$HOMEFEED_TEST_MYSQLD" ] || echo "NOTE: MySQL WAS NOT TESTED, only MariaDB. Set HOMEFEED_TEST_MYSQLD to the path of its mysqld."

chaos: ## Kill, freeze, overload and restore real processes (needs redis-server, pgbouncer and pg_dump; also tests the Valkey that HOMEFEED_TEST_VALKEY names)
	go test -count=1 -tags chaos -timeout 30m ./storage/redis
	go test -count=1 -tags chaos -timeout 60m -v ./tests/chaos
	go test -count=1 -tags chaos -v -run Restore ./tests/operations
	@[ -n "$$HOMEFEED_TEST_VALKEY" ] || echo "NOTE: VALKEY WAS NOT TESTED, only Redis. Set HOMEFEED_TEST_VALKEY to the path of its valkey-server."

example: build ## Follow docs/adopting.md beside a private MariaDB (needs mariadb-server, psql and curl)
	go run ./examples/mysql

bench: ## Compare with PostGraphile and check the speed targets; BENCH=--help lists the options
	go run ./bench $(BENCH)

generate: bin/sqlc ## Regenerate the SQL and GraphQL code, and the tables in docs/configuration.md
	rm -rf storage/postgres/internal/sqlc
	bin/sqlc generate -f storage/postgres/sqlc.yaml
	go run ./graph/generate
	go test ./internal/cli -run TestTheManualListsEveryCommandAndSetting -update

lint: bin/golangci-lint tools/node_modules/.package-lock.json ## Lint the Go and the JavaScript (needs npm)
	go vet -tags $(TAGS) ./...
	bin/golangci-lint run
	tools/node_modules/.bin/eslint --config tools/eslint.config.js --max-warnings 0 .

bin/golangci-lint: tools/go.mod tools/go.sum
	go build -C tools -o ../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

bin/sqlc: tools/sqlc/go.mod tools/sqlc/go.sum
	CGO_ENABLED=0 go build -C tools/sqlc -o ../../$@ github.com/sqlc-dev/sqlc/cmd/sqlc

check-generated: generate ## Fail if generated files or go.mod are out of date; run it with nothing uncommitted
	go mod tidy -diff
	go mod tidy -C tools -diff
	go mod tidy -C tools/sqlc -diff
	@git status --porcelain | awk '{ print "out of date or uncommitted:", $$2 } END { exit NR > 0 }'

dist: $(PLAYGROUND) ## Build archives for Linux and macOS in dist/ (needs npm)
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=homefeed-$$os-$$arch; echo dist/$$name.tar.gz; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags='-s -w' -o dist/$$name/homefeed .; \
		cp -R $(wildcard *.md) docs deploy dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

check-dist: dist ## Run the demo from this machine's archive, and from a go install of the last commit
	go test -count=1 -tags dist ./tests/dist

clean: ## Remove what was built
	rm -rf bin dist $(dir $(PLAYGROUND))
