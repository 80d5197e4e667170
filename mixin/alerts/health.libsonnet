// Alerts on the monitoring itself. One healthy replica is enough to keep the other
// alerts true, so each of these fires only when no replica does the job.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local lastSuccessMetric = 'snowgauge_collector_last_success_timestamp_seconds',
  local interval = promql.select('snowgauge_collector_interval_seconds'),

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-health',
      rules: [
        alert.rule(
          name='SnowflakeUnreachable',
          severity='warning',
          expr=promql.lastKnown('max by (account) (%s)' % promql.select('snowflake_up')) + '== 0\n',
          summary='Snowflake cannot be reached.',
          description='snowgauge has not been able to reach or log in to account {{ $labels.account }} for at least %s, so new spending goes unseen. Its log names the cause.'
                      % config.unreachableFor,
        ) { 'for': config.unreachableFor },

        alert.rule(
          name='SnowgaugeSourceStale',
          severity='warning',
          expr=promql.lastKnown('min by (account, collector) ((time() - %s) / %s)' % [promql.select(lastSuccessMetric), interval])
               + '> %g\n' % config.sourceStaleIntervals,
          summary='A source of Snowflake data is stale.',
          description=std.join('', [
            'The {{ $labels.collector }} source of account {{ $labels.account }} is failing',
            // A range, since the alert outlasts the series.
            '{{ range %s }}' % alert.query('max(last_over_time(' + lastSuccessMetric + '{%s}[1d]))', ['account', 'collector']),
            '{{ if .Value }}, and last succeeded at {{ (toTime .Value).Format "2006-01-02 15:04" }} UTC',
            '{{ else }}, and has never succeeded{{ end }}{{ end }}. ',
            "Alerts that rest on it cannot be trusted. snowgauge's log names the cause.",
          ]),
        ) { 'for': config.sourceStaleFor },

        alert.rule(
          name='SnowgaugeDown',
          severity='critical',
          // First, a job with no target up, be they down, vanished or never seen.
          // Second, a target that is down and took an account with it: its
          // neighbours in the job watch other accounts and are no replicas of it.
          expr=|||
            group by (job) (
              (last_over_time(%(up)s[%(memory)s]) or absent_over_time(%(up)s[%(memory)s]))
              unless on (job) %(up)s == 1
              or
              (last_over_time(%(sources)s[%(memory)s]) and on (job, instance) %(up)s == 0)
              unless on (account) %(sources)s
            )
          ||| % { up: promql.select('up'), sources: interval, memory: config.downMemory },
          summary='Prometheus cannot scrape snowgauge.',
          description=std.join('', [
            'Prometheus has not been able to scrape snowgauge{{ with $labels.job }} (job {{ . }}){{ end }} for at least %s, ' % config.downFor,
            'so Snowflake spending goes unwatched. ',
            '{{ with %s | sortByLabel "instance" }}' % alert.query('up{%s} == 0', ['job']),
            'Not answering:{{ range . }} {{ .Labels.instance }}{{ end }}.',
            '{{ else }}The job has no targets.{{ end }}',
          ]),
        ) { 'for': config.downFor, keep_firing_for: config.downFor },
      ],
    }],
  },
}
