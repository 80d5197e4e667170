{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local lastJobWas(status) =
    promql.lastKnown(promql.max(['account'], promql.select('snowgauge_qli_last_job_status', ['status="%s"' % status]))) + '== 1\n',
  local dueMetric = 'snowgauge_qli_due_timestamp_seconds',
  local seeJobs = 'Run "snowgauge qli jobs", which lists the jobs, and gives the errors of each.',

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-qli',
      rules: [
        alert.rule(
          name='SnowflakeQueryLogLarge',
          severity='info',
          // That a large account has a large log is no news, unless snowgauge has to ingest it.
          expr=|||
            max by (account) (%(average)s) > %(limit)d
            and on (account) (min_over_time(%(average)s[1d]) <= %(limit)d or %(ingests)s or %(itself)s)
          ||| % {
            average: promql.select('snowflake_qli_queries_daily_average'),
            limit: config.queryLogDailyLimit,
            ingests: promql.select(dueMetric),
            itself: promql.firing('SnowflakeQueryLogLarge'),
          },
          summary='The Snowflake query log is large.',
          description='Account {{ $labels.account }} ran {{ printf "%%.0f" $value }} queries a day over the last 7 whole days, more than the limit of %d.'
                      % config.queryLogDailyLimit,
          next='Find in QUERY_HISTORY the user who sends most, and batch its queries. If they are expected, raise queryLogDailyLimit.',
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowgaugeIngestionFailed',
          severity='warning',
          expr=lastJobWas('failed'),
          summary='Query-log ingestion failed.',
          description='The last job that ingested the query log of account {{ $labels.account }} failed.',
          next=seeJobs,
        ) { 'for': config.ingestionFailedFor },

        alert.rule(
          name='SnowgaugeIngestionPartial',
          severity='info',
          expr=lastJobWas('partial'),
          summary='Query-log ingestion skipped some rows.',
          description='The last job that ingested the query log of account {{ $labels.account }} left out rows that it could not read.',
          next=seeJobs,
        ),

        alert.rule(
          name='SnowgaugeIngestionBehind',
          severity='warning',
          // Against the schedule, which may be hourly or quarterly, and not against a fixed age.
          expr=promql.unlessExplained(
            promql.lastKnown('min by (account) %s' % promql.age(dueMetric)) + '> %d' % promql.seconds('ingestionBehindAfter'),
            labels=['account'],
            itself=promql.firing('SnowgaugeIngestionBehind'),
            cause=promql.firing('SnowgaugeIngestionFailed'),
            shared=['account'],
          ),
          summary='Query-log ingestion is falling behind.',
          description='Ingestion of the query log of account {{ $labels.account }} has not finished the run that was due%s.'
                      % alert.withGauge(dueMetric, ['account'], ' at ' + alert.time('.Value')),
          next=seeJobs,
        ) { 'for': config.catchUpFor },
      ],
    }],
  },
}
