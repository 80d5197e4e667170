name: snowgauge
arch: ${ARCH}
version: ${VERSION}
section: net
priority: optional
maintainer: The snowgauge maintainers
license: Apache-2.0
description: |
  Prometheus exporter for Snowflake and Apache NiFi
  Exports Snowflake's credits against thresholds and NiFi's bulletins by team,
  and sends Slack messages and scheduled SQL reports.
# procps has the /bin/kill with which the unit reloads.
depends: [ca-certificates, passwd, procps]
umask: 0o022
# Folders come from the tarball, which has only what git tracks.
contents:
  - {src: "${RELEASE}/snowgauge", dst: /usr/bin/snowgauge, expand: true}
  - {src: packaging/debian/snowgauge.service, dst: /usr/lib/systemd/system/snowgauge.service}
  - {src: packaging/debian/default, dst: /etc/default/snowgauge, type: config|noreplace}
  - {src: LICENSE, dst: /usr/share/doc/snowgauge/copyright}
  - {src: CHANGELOG.md, dst: /usr/share/doc/snowgauge/CHANGELOG.md}
  - {src: README.md, dst: /usr/share/doc/snowgauge/README.md}
  - {src: "${RELEASE}/docs", dst: /usr/share/doc/snowgauge/docs, type: tree, expand: true}
  - {src: "${RELEASE}/examples", dst: /usr/share/doc/snowgauge/examples, type: tree, expand: true}
  - {src: "${RELEASE}/mixin/dist", dst: /usr/share/doc/snowgauge/mixin/dist, type: tree, expand: true}
scripts:
  postinstall: packaging/debian/postinst
  preremove: packaging/debian/prerm
