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
  files: [CHANGELOG.md, LICENSE, README.md, docs, examples, mixin/dist, packaging/kubernetes]
crossbuild:
  platforms: [linux/amd64, linux/arm64, darwin/amd64, darwin/arm64]
