go:
  version: "1.26"
  cgo: false
repository:
  path: github.com/snowgauge/snowgauge
build:
  binaries:
    - name: snowgauge
      path: ./cmd/snowgauge
  tags:
    all: [minicore_disabled]
  ldflags: |
    -X github.com/prometheus/common/version.Version={{.Version}}
    -X github.com/prometheus/common/version.Revision={{.Revision}}
    -X github.com/prometheus/common/version.Branch={{.Branch}}
    -X github.com/prometheus/common/version.BuildUser={{user}}@{{host}}
    -X github.com/prometheus/common/version.BuildDate={{date "20060102-15:04:05"}}
tarball:
  # Files only: promu would copy a folder whole, with any key that lies in it. `make dist` packs the examples too.
  files:
    - CHANGELOG.md
    - LICENSE
    - README.md
    - mixin/dist/alerts.yml
    - mixin/dist/prometheusrule.yml
    - mixin/dist/dashboards/cost.json
    - mixin/dist/dashboards/health.json
    - mixin/dist/dashboards/nifi.json
    - mixin/dist/dashboards/warehouses.json
crossbuild:
  platforms: [linux/amd64, linux/arm64, darwin/amd64, darwin/arm64]
