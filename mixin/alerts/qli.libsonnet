{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-qli',
      rules: [
        alert.rule(
          name='SnowflakeQueryLogLarge',
          severity='info',
          expr='max by (account) (%s) > %d' % [promql.select('snowflake_qli_queries_daily_average'), config.queryLogDailyLimit],
          summary='The Snowflake query log is large.',
          description='Account {{ $labels.account }} ran {{ printf "%%.0f" $value }} queries a day over the last 7 whole days, more than the limit of %d.'
                      % config.queryLogDailyLimit,
        ) { keep_firing_for: config.outageHold },
      ],
    }],
  },
}
