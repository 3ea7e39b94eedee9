# One set of build flags everywhere, so that one Go build cache serves every target.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath
# The linker drops debugging information anyway, and compiling each package on one thread takes the least processor time.
QUICK_COMPILE := -dwarf=false -c=1
export GOFLAGS += '-gcflags=all=$(QUICK_COMPILE)'
# AWS's generated packages are huge, and little of them runs. They compile much faster without inlining.
export GOFLAGS += '-gcflags=github.com/aws/...=-l $(QUICK_COMPILE)'
export PATH := $(CURDIR)/.tools/bin:$(PATH)

# For targets that must work with no AWS account and no network.
OFFLINE := AWS_EC2_METADATA_DISABLED=true AWS_ENDPOINT_URL=http://127.0.0.1:9 \
	CDK_DISABLE_CLI_TELEMETRY=true CDK_DISABLE_VERSION_CHECK=true
TOOLS := .tools/bin
SOURCES := git ls-files --cached --others --exclude-standard
JOURNEY_TOOLS := cdk moto pcluster older-pclusters python-lint duckdb chromium
# test/tree checks that this names every package that starts a goroutine.
CONCURRENT_PACKAGES := ./internal/headnode/doctor ./internal/invoice ./internal/invoice/bill ./internal/records/sacct ./internal/slurm ./internal/stack/preflight ./internal/ui/present

# The compiler collects garbage less often, unless it nears the memory limit. What it builds is the same.
FAST_COMPILE := GOGC=400 GOMEMLIMIT=2GiB
GO_BUILD := $(FAST_COMPILE) go build -ldflags='-s -w'

export PREFIX ?= $(HOME)/.local
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help demo deploy install dist build node-binaries tools lint \
	test test-unit test-race test-journey test-lab fuzz bench bench-demo generate snapshots picture

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' Makefile

demo: build ## Write the template (cdk.out) and a cluster file (cluster.preview.yaml), without AWS
	$(OFFLINE) $(TOOLS)/cdk synth --quiet --no-notices
	bin/pcacct render $(CLUSTER) --preview -o cluster.preview.yaml

deploy: build ## Deploy the stack to your AWS account, then write cluster.yaml
	$(TOOLS)/cdk deploy
	bin/pcacct render $(CLUSTER) -o cluster.yaml

install: node-binaries ## Install the programs, completions and manual under PREFIX (~/.local)
	@$(FAST_COMPILE) tools/package install "$$PREFIX"

dist: node-binaries ## Build a tarball for each of PLATFORMS, with checksums, into dist
	@$(FAST_COMPILE) tools/package dist $(PLATFORMS)

build: node-binaries ## Build bin/pcacct and the CDK program bin/pcacct-stack, and install the CDK CLI in .tools/bin
	@tools/install cdk
	$(GO_BUILD) -o bin/pcacct ./cmd/pcacct
	$(GO_BUILD) -o bin/pcacct-stack .

# Without a version control stamp, the same source gives the same bytes, and so the same release.
# The tag leaves out the commands that manage the stack: see cmd/pcacct/headnode.go.
node-binaries: ## Build the head node's pcacct for both architectures, into bin/node
	GOOS=linux GOARCH=amd64 $(GO_BUILD) -tags headnode -buildvcs=false -o bin/node/pcacct-linux-amd64 ./cmd/pcacct
	GOOS=linux GOARCH=arm64 $(GO_BUILD) -tags headnode -buildvcs=false -o bin/node/pcacct-linux-arm64 ./cmd/pcacct

tools: ## Install every pinned tool, linked from .tools
	@tools/install

lint: ## Run go vet, golangci-lint, shellcheck, actionlint, ruff and mypy
	@tools/install golangci-lint shellcheck actionlint python-lint
	go vet -tags journey,lab ./...
	$(TOOLS)/golangci-lint run
	$(SOURCES) -z '*.sh' tools/install tools/package tools/freeze tools/fuzz tools/time-demo .ci/run | \
		xargs -0 $(TOOLS)/shellcheck --external-sources --source-path=SCRIPTDIR
	$(TOOLS)/actionlint .github/workflows/*.yml examples/ci/*.yml
	$(TOOLS)/ruff check
	$(TOOLS)/ruff format --check
	$(SOURCES) -z '*.py' | xargs -0 $(TOOLS)/mypy

test: lint test-unit test-race test-journey test-lab ## Run everything
	@[ -n "$$PCACCT_CORPUS" ] || echo "SKIPPED the tests that read other people's files: PCACCT_CORPUS is not set" >&2

test-unit: ## Run the tests that need only Go and Node
	$(OFFLINE) go test ./...

# The race detector compiles every dependency again, so we keep its list of packages short.
test-race: ## Run the tests of the packages that start goroutines under the race detector
	@tools/install c-compiler
	$(OFFLINE) CGO_ENABLED=1 $(FAST_COMPILE) go test -race $(CONCURRENT_PACKAGES)

test-journey: ## Run the real CDK CLI, pcluster and cfn-lint against a local stand-in for AWS, and try an installation
	@tools/install $(JOURNEY_TOOLS)
	$(OFFLINE) go test -tags journey -count=1 -timeout 30m ./test/install/... ./test/journey/... ./test/page/... ./test/stack/...

# A lab mostly waits for its daemons, so it takes many at once to keep the cores busy. Each needs half a gigabyte.
test-lab: ## Run the node scripts against real Slurm daemons (needs Linux and root)
	@tools/install node-packages prometheus
	test/lab/install.sh
	$(OFFLINE) go test -tags lab -count=1 -p 4 -parallel 4 -timeout 30m ./test/lab/...
	$(OFFLINE) go test -tags lab -count=1 -run HeadNode ./test/released

fuzz: ## Run each fuzz target for FUZZTIME (1m), one after another
	@$(OFFLINE) tools/fuzz $(or $(FUZZTIME),1m)

bench: ## Run the benchmarks
	@tools/install $(JOURNEY_TOOLS)
	test/lab/install.sh
	$(OFFLINE) go test -tags journey,lab -p 1 -run '^$$' -bench . -timeout 30m ./...

bench-demo: ## Compare the processor time of a first make demo with that of the first release
	@tools/time-demo b522cd7

generate: ## Rebuild the generated files
	@tools/install moto
	go generate ./...

snapshots: ## Rewrite the snapshots; review the result with git diff
	-$(OFFLINE) UPDATE_SNAPSHOTS=1 go test ./...
	$(OFFLINE) go test ./...

picture: ## Take the README's picture of a report again
	@tools/install chromium
	go run ./cmd/pcacct report --sacct examples/chargeback/jobs.psv -o bin/report.html
	$(TOOLS)/chromium --headless --disable-gpu --disable-background-networking --disable-component-update --hide-scrollbars \
		$$([ "$$(id -u)" != 0 ] || echo --no-sandbox) --window-size=1000,760 --screenshot=docs/images/report.png bin/report.html
