(import 'config.libsonnet') +
(import 'alerts/credits.libsonnet') +
(import 'alerts/qli.libsonnet') +
(import 'alerts/health.libsonnet')
