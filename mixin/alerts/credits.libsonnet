{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local thresholdMetric = 'snowflake_service_daily_threshold_credits',
  local threshold = promql.select(thresholdMetric),

  // The day is part of an alert's identity and the period is not, so a breach
  // stays the same alert when today turns into yesterday.
  local billed(periods, condition) = promql.highest(['account', 'service_type', 'day'], [
    promql.dated('snowflake_service_billed_credits', period, ['service_type'], condition)
    for period in periods
  ]),

  // Where replicas disagree, the lowest threshold is one that the sentence is true of.
  local describe(relation) = std.join('', [
    '{{ $labels.service_type }} in account {{ $labels.account }} was billed ',
    '{{ printf "%.6g" $value }} credits on {{ $labels.day }} (UTC), ' + relation + ' its daily threshold',
    '{{ range %s }} of {{ printf "%%.6g" .Value }}{{ end }}.'
    % alert.query('min(' + thresholdMetric + '{%s})', ['account', 'service_type']),
  ]),

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-credits',
      rules: [
        // Ahead of the warning, so that Alertmanager already has it to inhibit that one.
        alert.rule(
          name='SnowflakeCreditsOverThreshold',
          severity='critical',
          // Usage is reported hours late, so a day can cross its threshold after it has ended.
          expr=billed(['today', 'yesterday'], '> ' + threshold),
          summary='A Snowflake service is over its daily credit threshold.',
          description=describe('over'),
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowflakeCreditsNearThreshold',
          severity='warning',
          // "> 0" keeps an unused service from reaching a threshold of 0.
          expr=billed(['today'], '> 0 >= %g * %s' % [config.creditsNearThresholdRatio, threshold]),
          summary='A Snowflake service is close to its daily credit threshold.',
          description=describe('at least %g%% of' % (100 * config.creditsNearThresholdRatio)),
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowgaugeThresholdsRejected',
          severity='warning',
          expr='max by (account) (%s) > 0' % promql.select('snowgauge_threshold_rows_rejected'),
          summary='Rows of the thresholds table are being ignored.',
          description='snowgauge ignores {{ $value }} bad {{ if eq $value 1.0 }}row{{ else }}rows{{ end }} '
                      + 'in the thresholds table of account {{ $labels.account }}, so a service may lack '
                      + 'its threshold. "snowgauge check" names each row and its fix.',
        ) { keep_firing_for: config.outageHold },
      ],
    }],
  },
}
