version: "2"
run:
  tests: true
  timeout: 30m
  build-tags: [minicore_disabled, live, interop, browser, soak, install]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets: [comments, std-error-handling]
  settings:
    errcheck:
      exclude-functions:
        - (github.com/go-kit/log.Logger).Log
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
