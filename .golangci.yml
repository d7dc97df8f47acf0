version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    depguard:
      rules:
        reactor: # what WebAssembly links must stay small
          files: ["!$test", "${base-path}/core/**", "${base-path}/opt/**", "${base-path}/spirv/**", "${base-path}/verify/*.go", "${base-path}/wgsl/**", "!**/internal/gen*/**"]
          deny:
            - {pkg: fmt, desc: adds 210 KB to the download}
            - {pkg: encoding/json, desc: use internal/base/jsonw}
            - {pkg: encoding/binary, desc: links reflection}
            - {pkg: regexp, desc: adds to the download}
            - {pkg: os, desc: core does no I/O}
            - {pkg: time, desc: adds 40 KB to the download}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      # QF are an editor's rewrites, not findings. S1011 would call memmove for a few words, which is slow in WebAssembly.
      checks: [all, -QF*, -S1011, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    gocritic:
      disabled-checks: [ifElseChain, appendAssign]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: wasm/reactor/, linters: [unused]} # it does not see that the host calls a go:wasmexport
formatters:
  enable: [gofmt]
