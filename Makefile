# make             the command line in bin/, and the npm package's files in js/dist/
# make demo        optimize an example through the WebAssembly module
# make test        every test that this machine can run
# make coverage    the share of each package that the Go tests run, without the corpus
# make lint        golangci-lint, tsc and ESLint
# make bench       speed, size and steps beside spirv-opt; see docs/contributing.md for its options
# make profile     record again which calls the WebAssembly modules inline
# make soak        optimize and verify random shaders; COUNT, SEED and WAYS choose them
# make playground  serve the playground; "make site" writes it to build/site

SHELL := bash
# tools/tighten knows only some releases of Go, and the download's size depends on which one builds it.
# Any other go command fetches this one. To try another: make GOTOOLCHAIN=go1.27.3
export GOTOOLCHAIN := go1.26.8
# Calls are dear in WebAssembly, so the hottest are inlined. The compiler's own limits would add 100 KB to the download, and no speed.
PROFILE := wasm/hot.pgo
HOT_INLINING := -pgo=$(PROFILE) -gcflags=all=-d=pgoinlinecdfthreshold=80,pgoinlinebudget=220
GO_WASM = GOARCH=wasm go build -trimpath -buildvcs=false $(HOT_INLINING) -o $@
GO_FILES := go.mod $(shell find cmd core internal opt reflect spirv verify wasm wgsl -name '*.go' ! -name '*_test.go' ! -path '*/testkit/*' 2>/dev/null)
TS_FILES := js/tsconfig.json $(shell find js/src -name '*.ts')
INSTALLED := node_modules/.package-lock.json
TOOLCHAIN := build/toolchain-$(GOTOOLCHAIN)
NPX := node_modules/.bin
MODULES := $(addprefix js/dist/shaderopt,.wasm -full.wasm -gojs.wasm -cli.wasm)
SHADERS ?= testdata

.PHONY: all package demo test coverage lint bench profile soak playground site clean
.DELETE_ON_ERROR:

all: bin/shaderopt package

package: $(MODULES) js/dist/index.js js/dist/wasm_exec.js

bin/shaderopt: $(GO_FILES)
	go build -trimpath -o $@ ./cmd/shaderopt && touch $@

# Little time is spent in these packages, and without inlining they make the download smaller.
COLD := core reflect opt/barriers opt/link opt/resource opt/specialize wgsl/convert wgsl/merge wgsl/piece
NO_INLINING := $(COLD:%=-gcflags=./%=-l)

js/dist/shaderopt.wasm: BUILD = GOOS=wasip1 $(GO_WASM) $(NO_INLINING) -buildmode=c-shared -tags lean ./wasm/reactor
js/dist/shaderopt-full.wasm: BUILD = GOOS=wasip1 $(GO_WASM) -buildmode=c-shared ./wasm/reactor
js/dist/shaderopt-gojs.wasm: BUILD = GOOS=js $(GO_WASM) ./wasm/gojs
js/dist/shaderopt-cli.wasm: BUILD = GOOS=js $(GO_WASM) ./cmd/shaderopt
$(MODULES): $(GO_FILES) $(PROFILE) $(wildcard tools/tighten/*.go) $(TOOLCHAIN)
	rm -f $@ && $(BUILD)
	go run ./tools/tighten $@

js/dist/wasm_exec.js: $(TOOLCHAIN)
	mkdir -p $(@D) && cat "$$(go env GOROOT)/lib/wasm/wasm_exec.js" >$@

# An empty file that names the toolchain, so that a change of toolchain rebuilds what depends on it.
$(TOOLCHAIN):
	mkdir -p $(@D) && rm -f build/toolchain-* && touch $@

js/dist/index.js: $(TS_FILES) | $(INSTALLED)
	$(NPX)/tsc -p js && chmod +x js/dist/bin.js

$(INSTALLED): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

demo: js/dist/shaderopt.wasm js/dist/shaderopt-full.wasm js/dist/index.js
	@node examples/node/build.mjs

test: all
	go generate ./examples/wazero
	set -o pipefail; go test -json ./... | go run ./tools/testreport
	node --test --test-concurrency=1 --test-reporter=spec js/test/*.test.mjs

coverage:
	mkdir -p build
	CI= SHADEROPT_CORPUS= go test -coverpkg=./... -coverprofile=build/coverage.out ./... >build/coverage.log || { cat build/coverage.log; exit 1; }
	go run ./tools/coverage build/coverage.out

lint: package
	golangci-lint run
	GOOS=js GOARCH=wasm golangci-lint run ./cmd/... ./wasm/gojs
	GOOS=wasip1 GOARCH=wasm golangci-lint run --build-tags lean ./wasm/reactor ./wasm/dispatch
	$(NPX)/tsc -p examples
	$(NPX)/eslint

bench: all
	@peers=$${SHADEROPT_TOOLS:-../shared/tools}/peers; [ ! -x $$peers ] || PATH=$$($$peers)/bin:$$PATH; \
	go run ./tools/bench $(BENCH) $(SHADERS)

profile:
	go run -trimpath ./tools/profile $(PROFILE)

soak:
	@go run ./tools/soak $(if $(COUNT),-count $(COUNT)) $(if $(SEED),-seed $(SEED)) $(if $(WAYS),-ways $(WAYS))

playground: package
	$(NPX)/vite examples/playground

site: package
	$(NPX)/vite build examples/playground --base ./ --outDir ../../build/site --emptyOutDir

clean:
	rm -rf bin build js/dist
