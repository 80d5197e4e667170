# Without this tag the Snowflake driver unpacks and loads a native library.
TAGS := minicore_disabled
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

VERSION_PACKAGE := github.com/prometheus/common/version
LDFLAGS = -X $(VERSION_PACKAGE).Version=$(shell cat VERSION) \
	-X $(VERSION_PACKAGE).Revision=$(shell git rev-parse HEAD 2>/dev/null) \
	-X $(VERSION_PACKAGE).Branch=$(shell git rev-parse --abbrev-ref HEAD 2>/dev/null) \
	-X $(VERSION_PACKAGE).BuildUser=$(shell id -un)@$(shell uname -n) \
	-X $(VERSION_PACKAGE).BuildDate=$(shell date -u +%Y%m%d-%H:%M:%S)

# The driver would otherwise probe cloud metadata addresses.
export SNOWFLAKE_DISABLE_PLATFORM_DETECTION := true
# Property tests try the same inputs on every run; RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

.PHONY: build sandbox demo peers mixin test test-live lint

build:
	CGO_ENABLED=0 go build -tags $(TAGS) -ldflags '$(LDFLAGS)' -o snowgauge ./cmd/snowgauge

sandbox:
	CGO_ENABLED=1 go build -tags $(TAGS) -o snowgauge-sandbox ./cmd/snowgauge-sandbox

demo: build sandbox
	@exec ./snowgauge-sandbox demo $(if $(filter-out 0,$(ONCE)),--once) $(DEMO_FLAGS)

# Prometheus, Alertmanager and their tools: from PATH, else built once into .tools/.
peers:
	go run ./internal/peers/install

mixin:
	go run ./mixin/render

test: peers
	go test -race -tags $(TAGS) -timeout 20m ./...

# Runs `check` and one refresh against the real accounts of CONFIG. It spends credits.
CONFIG ?= snowgauge.yml
test-live:
	SNOWGAUGE_LIVE_CONFIG='$(abspath $(CONFIG))' go test -tags $(TAGS),live -count=1 -v -timeout 30m -run '^TestLive$$' ./internal/e2e

lint: $(GOLANGCI_LINT)
	go vet -tags $(TAGS),live ./...
	$(GOLANGCI_LINT) run
	go mod tidy -diff

$(GOLANGCI_LINT):
	GOBIN='$(abspath $(@D))' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
