// Two instances may share a table of reports. A report is well if either has run it.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local report = ['account', 'report'],
  local subject = 'Report {{ $labels.report }} of account {{ $labels.account }}',
  local nextRunMetric = 'snowgauge_report_next_run_timestamp_seconds',

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-reports',
      rules: [
        alert.rule(
          name='SnowgaugeReportFailed',
          severity='warning',
          expr=promql.lastKnownAmong('account', promql.max(report, promql.select('snowgauge_report_success'))) + '== 0\n',
          summary='A scheduled report failed.',
          description=subject + ' failed or was refused.',
          next='Run "snowgauge report list" for the reason. Mend it, and send the report with "snowgauge report run".',
        ) { 'for': config.reportFailedFor },

        alert.rule(
          name='SnowgaugeReportOverdue',
          severity='warning',
          expr=promql.lastKnownAmong('account', 'min by (account, report) %s' % promql.age(nextRunMetric))
               + '> %d\n' % promql.seconds('reportOverdueAfter'),
          summary='A scheduled report is overdue.',
          description='%s was due%s, and has been neither sent nor given up.'
                      % [subject, alert.withGauge(nextRunMetric, report, ' at ' + alert.time('.Value'))],
          next="Look in Snowsight's query history for a report that is still running or queued.",
        ) { 'for': config.catchUpFor },
      ],
    }],
  },
}
