# Releases, which docs/contributing.md describes. Nothing here publishes anything.

DIST ?= dist
FEED ?=
TARGETS ?= $(shell go env GOOS)_$(shell go env GOARCH)
GORELEASER ?= $(CACHE)/goreleaser-2.11.2/bin/goreleaser
RELEASE_VERSION = $(patsubst v%,%,$(or $(VERSION),0.1.0-dev))
KNOWN_TARGETS := linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64

.PHONY: dist dist-needs test-install audit

dist: dist-needs $(EMBEDDED) packaging/node_modules $(GORELEASER)
	$(GORELEASER) check --quiet packaging/goreleaser.yaml
	CACHE='$(CACHE)' VERSION='$(RELEASE_VERSION)' FEED='$(FEED)' TARGETS='$(TARGETS)' \
		$(GORELEASER) release --snapshot --clean --config packaging/goreleaser.yaml
	node packaging/pack.js '$(DIST)'

dist-needs:
	@tools/needs.sh go node cc pip git
	@echo '$(RELEASE_VERSION)' | grep -Eq '^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$$' || { echo 'VERSION is $(VERSION), and must be like 1.2.3 or 1.2.3-rc.1'; exit 1; }
	@echo '$(FEED)' | grep -Eq '^(|https://[^ ]+|http://(127\.0\.0\.1|localhost)([:/][^ ]*)?)$$' || { echo 'FEED is $(FEED), and must be an https:// URL'; exit 1; }
	@test -z '$(filter-out $(KNOWN_TARGETS),$(TARGETS))' || { echo 'TARGETS is $(TARGETS), and can have: $(KNOWN_TARGETS)'; exit 1; }

# The tests run `make dist` themselves, since its binary must name their feed.
test-install: dist-needs $(EMBEDDED) packaging/node_modules $(GORELEASER) test-model
	@tools/needs.sh chromium
	app/node_modules/.bin/playwright test --config packaging

audit:
	@tools/needs.sh go node curl
	@tools/audit.sh

$(CACHE)/goreleaser-%/bin/goreleaser:
	@tools/needs.sh micromamba || { echo 'Or name a GoReleaser 2 of your own, as in: make dist GORELEASER=/usr/local/bin/goreleaser'; exit 1; }
	micromamba create --quiet --yes --prefix $(CACHE)/goreleaser-$* --override-channels --channel conda-forge goreleaser=$*
