// Alerts on the monitoring itself. One healthy replica is enough to keep the other
// alerts true, so most of these fire only when no replica does the job.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local lastSuccessMetric = 'snowgauge_collector_last_success_timestamp_seconds',
  local readTheLog = 'Read the cause and its fix in snowgauge\'s log, or run "snowgauge check" beside it.',
  local reloadedMetric = 'snowgauge_config_last_reload_successful',

  // The values of `label` for which no target exports `metric` now, where its own target is down or its job has shrunk.
  // Neighbours in the job may do other work. What was merely taken out of the config is no loss.
  local lostWithATarget(metric, label) = std.join(' ', [
    '(last_over_time(%(work)s[%(memory)s]) and on (job, instance) %(up)s == 0',
    'or last_over_time((%(targets)s * on (job) group_right () group by (job, %(label)s) (%(work)s))[%(memory)s:5m])',
    '> on (job) group_left () %(targets)s) unless on (%(label)s) %(work)s',
  ]) % { work: promql.select(metric), label: label, memory: config.downMemory, up: promql.select('up'), targets: 'count by (job) (%s)' % self.up },

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-health',
      rules: [
        alert.rule(
          name='SnowflakeUnreachable',
          severity='warning',
          expr=promql.lastKnown('max by (account) (%s)' % promql.select('snowflake_up')) + '== 0\n',
          summary='Snowflake cannot be reached.',
          description='snowgauge has not been able to reach or log in to account {{ $labels.account }} for at least %s, so new spending goes unseen.'
                      % config.unreachableFor,
          next=readTheLog,
        ) { 'for': config.unreachableFor },

        alert.rule(
          name='SnowgaugeSourceStale',
          severity='warning',
          expr=promql.unlessExplained(
            promql.lastKnownAmong('account', 'min by (account, collector) (%s / %s)' % [
              promql.age(lastSuccessMetric),
              promql.select('snowgauge_collector_max_age_seconds'),
            ]) + '> 1',
            labels=['account', 'collector'],
            itself=promql.firing('SnowgaugeSourceStale'),
            cause=promql.firing('SnowflakeUnreachable'),
            shared=['account'],
          ),
          summary='A collector of Snowflake data is stale.',
          description=std.join('', [
            'The {{ $labels.collector }} collector of account {{ $labels.account }} is failing',
            // A range, since the alert outlasts the series.
            '{{ range %s }}' % alert.query('max(last_over_time(' + lastSuccessMetric + '{%s}[1d]))', ['account', 'collector']),
            '{{ if .Value }}, and last succeeded at ' + alert.time('.Value'),
            '{{ else }}, and has never succeeded{{ end }}{{ end }}. ',
            'Alerts that rest on it cannot be trusted.',
            '{{ if eq $labels.collector "rates" "contract" }} It needs rows of ORGANIZATION_USAGE: in an account with ORGADMIN enabled, ',
            "GRANT DATABASE ROLE SNOWFLAKE.ORGANIZATION_BILLING_VIEWER to snowgauge's role.{{ end }}",
          ]),
          next=readTheLog,
        ) { 'for': config.sourceStaleFor },

        alert.rule(
          name='SnowgaugeReloadFailed',
          severity='warning',
          // One replica is enough: it now differs from the others, and may not survive a restart.
          expr=promql.lastKnown('min by (job) (%s)' % promql.select(reloadedMetric)) + '== 0\n',
          summary='A changed configuration could not be loaded.',
          description=std.join('', [
            'snowgauge (job {{ $labels.job }}) failed to reload its configuration, and goes on with the one it had.',
            '{{ with %s | sortByLabel "instance" }}' % alert.query(reloadedMetric + '{%s} == 0', ['job']),
            ' Failed on:{{ range . }} {{ .Labels.instance }}{{ end }}.{{ end }}',
          ]),
          next='Fix the cause that its log names and reload again, since a restart may fail too.',
        ) { 'for': config.reloadFailedFor },

        alert.rule(
          name='SnowgaugeDown',
          severity='critical',
          // First, a job with no target up, be they down, vanished or never seen.
          // Then an account, the receiving of NiFi, or one NiFi, that was lost with a target.
          // Last, a standby whose account, or else whose job, has no active replica.
          expr=|||
            group by (job) (
              (last_over_time(%(up)s[%(memory)s]) or absent_over_time(%(up)s[%(memory)s]))
              unless on (job) %(up)s == 1
              or
              %(lost)s
              or
              (%(collectors)s and on (job, instance) %(standby)s == 1)
              unless on (account) (%(collectors)s and on (job, instance) %(standby)s == 0)
              or
              (%(standby)s == 1 unless on (job, instance) %(collectors)s)
              unless on (job) %(standby)s == 0
            )
          ||| % {
            up: promql.select('up'),
            collectors: promql.select('snowgauge_collector_interval_seconds'),
            lost: std.join('\n  or\n  ', [
              lostWithATarget('snowgauge_collector_interval_seconds', 'account'),
              lostWithATarget('snowgauge_nifi_records_total', 'job'),
              lostWithATarget('nifi_status_last_report_timestamp_seconds', 'platform'),
            ]),
            standby: promql.select('snowgauge_standby'),
            memory: config.downMemory,
          },
          summary='Prometheus cannot scrape snowgauge.',
          description=std.join('', [
            'Prometheus has not been able to scrape an active snowgauge{{ with $labels.job }} (job {{ . }}){{ end }} for at least %s. ' % config.downFor,
            'Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs.',
            '{{ with %s | sortByLabel "instance" }}' % alert.query('up{%s} == 0', ['job']),
            ' Not answering:{{ range . }} {{ .Labels.instance }}{{ end }}.{{ end }}',
            '{{ if not (%s) }} The job has no targets.{{ end }}' % alert.query('up{%s}', ['job']),
            '{{ if %s }} A standby is up, but it only exports Snowflake gauges.{{ end }}' % alert.query('snowgauge_standby{%s} == 1', ['job']),
          ]),
          next="Start it, or read why it stopped in its log. If it runs, Prometheus's targets page says why the scrape fails.",
        ) { 'for': config.downFor, keep_firing_for: config.downFor },
      ],
    }],
  },
}
