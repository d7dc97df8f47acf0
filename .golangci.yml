version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    depguard:
      rules:
        reactor: # what WebAssembly links must stay small
          files: ["!$test", "**/core/**", "**/opt/**", "**/spirv/**", "**/verify/*.go", "**/wgsl/**", "!**/internal/gen*/**"]
          deny:
            - {pkg: fmt, desc: adds 210 KB to the download}
            - {pkg: encoding/json, desc: use internal/jsonw}
            - {pkg: encoding/binary, desc: links reflection}
            - {pkg: regexp, desc: adds to the download}
            - {pkg: os, desc: core does no I/O}
            - {pkg: time, desc: adds 40 KB to the download}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      disabled-checks: [ifElseChain, appendAssign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
