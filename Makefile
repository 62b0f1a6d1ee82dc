# Needs Go. With a C compiler the tests use the race detector and the real embedding model; with npm
# they also run an outside MCP client and the CommonMark examples.

VERSION ?= $(shell git describe --tags --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/mdbot/mdbot/internal/cli.version=$(VERSION)
# Outside test data is kept out of the project.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/mdbot-dev
TOOLS := bin/tools
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

ifneq ($(shell command -v npm),)
export MDBOT_TEST_COMMONMARK := $(CACHE)/node_modules/commonmark-spec
NPM_INPUTS := tests/client/node_modules $(MDBOT_TEST_COMMONMARK)
endif

export MDBOT_TEST_MODEL_DIR := $(CACHE)/models
PYTHON_TOOLS := $(CACHE)/python/bin
PYTHON_SOURCES := $(wildcard bench/*/*.py services/embedder/testdata/*.py)

.PHONY: build install test test-model lint generate check-generated cross

build:
	go build -trimpath -ldflags '$(LDFLAGS)' -o bin/mdbot ./cmd/mdbot

install:
	go install -trimpath -ldflags '$(LDFLAGS)' ./cmd/mdbot

test: $(NPM_INPUTS) test-model
	go test $(RACE) -timeout 15m ./...

# If this fails, as it does offline, the tests that need the model skip; in CI they fail.
test-model:
	-MDBOT_HOME=$(CACHE)/home MDBOT_MODEL_DIR=$(MDBOT_TEST_MODEL_DIR) go run ./cmd/mdbot model install

lint: $(TOOLS)/golangci-lint $(TOOLS)/buf tests/client/node_modules $(PYTHON_TOOLS)/mypy
	go mod tidy -diff
	$(TOOLS)/buf lint
	$(TOOLS)/buf format --diff --exit-code
	$(TOOLS)/golangci-lint run
	npm --prefix tests/client run --silent lint
	$(PYTHON_TOOLS)/ruff check --no-cache $(PYTHON_SOURCES)
	$(PYTHON_TOOLS)/mypy --strict --ignore-missing-imports --cache-dir $(CACHE)/mypy $(PYTHON_SOURCES)

generate: $(TOOLS)/buf $(TOOLS)/protoc-gen-go $(TOOLS)/protoc-gen-go-grpc
	$(TOOLS)/buf generate

check-generated: $(TOOLS)/buf $(TOOLS)/protoc-gen-go $(TOOLS)/protoc-gen-go-grpc
	rm -rf bin/generated && $(TOOLS)/buf generate --output bin/generated
	diff -r --exclude '*.proto' bin/generated/proto proto || { echo 'Generated code is stale: run make generate'; exit 1; }

cross:
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go build ./...
	GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go build ./...

# The tools' module stays out of the workspace, so that their dependencies never change the product's.
$(TOOLS)/%: tools/go.mod
	cd tools && GOWORK=off go build -o ../$@ $$(GOWORK=off go list tool | grep '/$*$$')

tests/client/node_modules: tests/client/package-lock.json
	npm --prefix tests/client ci --no-audit --no-fund && touch $@

$(CACHE)/node_modules/commonmark-spec:
	mkdir -p $(CACHE) && npm --prefix $(CACHE) install --no-audit --no-fund commonmark-spec@0.31.2

$(PYTHON_TOOLS)/mypy:
	python3 -m venv $(CACHE)/python && $(PYTHON_TOOLS)/pip install --quiet ruff==0.17.8 mypy==2.5.0
