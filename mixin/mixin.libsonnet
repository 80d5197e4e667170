(import 'config.libsonnet') +
(import 'alerts/credits.libsonnet') +
(import 'alerts/teams.libsonnet') +
(import 'alerts/contract.libsonnet') +
(import 'alerts/monitors.libsonnet') +
(import 'alerts/warehouses.libsonnet') +
(import 'alerts/failures.libsonnet') +
(import 'alerts/queries.libsonnet') +
(import 'alerts/nifi.libsonnet') +
(import 'alerts/reports.libsonnet') +
(import 'alerts/qli.libsonnet') +
(import 'alerts/delivery.libsonnet') +
(import 'alerts/blind_spots.libsonnet') +
(import 'alerts/health.libsonnet') +
(import 'dashboards/cost.libsonnet') +
(import 'dashboards/warehouses.libsonnet') +
(import 'dashboards/nifi.libsonnet') +
(import 'dashboards/health.libsonnet')
