// Reads that succeed, and yet leave something unwatched.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local nonZero(labels, metric) = promql.lastKnown(promql.max(labels, promql.select(metric))) + '> 0\n',

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-blind-spots',
      rules: [
        alert.rule(
          name='SnowgaugeCreditsStalled',
          severity='critical',
          expr=nonZero(['account'], 'snowgauge_credits_view_stalled'),
          summary='Snowflake has stopped reporting credits.',
          description='Warehouses have run in account {{ $labels.account }}, but METERING_DAILY_HISTORY has no credits for them, '
                      + "so the day's spending reads as 0 and no threshold can be breached.",
          next="Watch the spending in Snowsight meanwhile. Query that view as snowgauge's role, and ask Snowflake's support if its rows have stopped.",
        ),

        alert.rule(
          name='SnowgaugeThresholdsEmpty',
          severity='warning',
          expr=nonZero(['account'], 'snowgauge_thresholds_table_empty'),
          summary='A table of thresholds has lost its rows.',
          description='A table of thresholds or burn limits in account {{ $labels.account }} is empty. snowgauge goes on with the last ones that it read there.',
          next='Put the rows back, or take the table out of the config. "snowgauge check" names it.',
        ),

        alert.rule(
          name='SnowgaugeThresholdsRejected',
          severity='warning',
          expr='max by (account) (%s) > 0' % promql.select('snowgauge_threshold_rows_rejected'),
          summary='Rows of the thresholds table are being ignored.',
          description='snowgauge ignores {{ $value }} bad {{ if eq $value 1.0 }}row{{ else }}rows{{ end }} '
                      + 'in the thresholds table of account {{ $labels.account }}, so a service may lack its threshold.',
          next='Run "snowgauge check", which names each row and its fix.',
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowgaugeGaugeTruncated',
          severity='warning',
          expr=nonZero(['account', 'collector'], 'snowgauge_collector_truncated'),
          summary='A gauge has more rows than snowgauge exports.',
          description='The query of gauge {{ $labels.collector }} in account {{ $labels.account }} returns more rows than its max_series, '
                      + 'so some are left out, and raise no alert of yours.',
          next='Group its rows in the query, or raise max_series.',
        ),
      ],
    }],
  },
}
