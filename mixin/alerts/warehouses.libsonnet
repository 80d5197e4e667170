// These carry the `team` that owns the warehouse, and so reach that team.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local causes = (import '../lib/causes.libsonnet')(config),
  local estimate = (import '../lib/estimate.libsonnet')(config),
  local pages = (import '../lib/pages.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local labels = ['account', 'warehouse', 'team'],
  local gauge(name) = promql.select('snowflake_warehouse_' + name),
  local withGauge(name, text) = alert.withGauge('snowflake_warehouse_' + name, ['account', 'warehouse'], text),
  local burn = gauge('burn_credits_per_hour'),
  local isAdaptive = alert.query('snowflake_warehouse_info{%s,type=~"(?i)adaptive"}', ['account', 'warehouse']),
  local stop = 'ALTER WAREHOUSE %s {{ if %s }}DISABLE{{ else }}SUSPEND{{ end }}' % [alert.identifier(['warehouse']), isAdaptive],
  local subject = 'Warehouse {{ $labels.warehouse }} in account {{ $labels.account }}',

  // These alerts come while the spending goes on, and a warehouse that is told to stop still bills until its queries end.
  local abort = 'That lets running queries finish. To cancel them all: ALTER WAREHOUSE %s ABORT ALL QUERIES' % alert.identifier(['warehouse']),
  local explainOrStop(explain) = '%s\nTo stop it: %s\n%s' % [explain, stop, abort],

  local over = 'SnowflakeWarehouseOverThreshold',
  local unusualName = 'SnowflakeWarehouseSpendUnusual',
  local dayMetric = 'snowflake_warehouse_day_credits',
  local breachGauge = promql.select(dayMetric, ['step!="0"']),

  // The date is that of the replica's latest scrape: after a restart of Prometheus, the one before midnight lingers.
  local aboveUsual(factor, margin, offset='') = promql.max(labels + ['day'], std.join(' or ', [
    '(%(used)s > %(factor)g * %(usual)s >= %(margin)g + %(usual)s) + on (%(replica)s) group_left (day) 0 * topk by (%(replica)s) (1, timestamp(%(date)s))' % {
      used: gauge('estimated_credits_' + period) + offset,
      usual: gauge('usual_credits_' + period) + offset,
      date: promql.select('snowflake_day_info', ['period="%s"' % period]) + offset,
      replica: 'account, job, instance',
      factor: factor,
      margin: margin,
    }
    for period in ['today', 'yesterday']
  ])),
  local usual = '{{ range %s }} (%s){{ end }}' % [
    alert.queryAbout(estimate.onTheDay('min', 'snowflake_warehouse_usual_credits', 'account,warehouse')),
    alert.credits('.Value'),
  ],
  // A breach has steps of its own to say that it is getting worse. Its gauge counts too, since its alert may be waiting for causes.
  local unusual(severity, factor, margin, graver=[]) = alert.rule(
    name=unusualName,
    severity=severity,
    expr=causes.awaited('warehouse', promql.unlessExplained(
      aboveUsual(factor, margin),
      labels=labels + ['day'],
      itself=promql.firing(unusualName, ['severity="%s"' % severity]),
      cause=std.join(' or ', [promql.firing(over), breachGauge] + graver),
      shared=['account', 'warehouse', 'day'],
    ), function(offset) aboveUsual(factor, margin, offset)),
    summary='A Snowflake warehouse is spending far more than usual.',
    description=estimate.ofWarehouse('more than %g times what is usual for that day of the week%s' % [factor, usual]),
    next='Stop it unless it is planned. ' + explainOrStop(causes.explainDay('warehouse')),
  ) + causes.ofWarehouseDay + pages.ofWarehouseDay { keep_firing_for: config.outageHold },

  // `expr` is 0 for a healthy warehouse.
  local nonZero(expr) = promql.lastKnownAmong('account', promql.max(labels, expr)) + '> 0\n',

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-warehouses',
      rules: [
        alert.rule(
          name=over,
          severity='critical',
          expr=causes.awaitedSteps('warehouse', over, dayMetric, promql.steps(over, dayMetric, labels, ['warehouse_credits', 'thresholds'])),
          summary='A Snowflake warehouse is over its daily credit threshold.',
          description=estimate.ofWarehouse(alert.breached),
          next='If it is expected, raise the threshold. ' + explainOrStop(causes.explainDay('warehouse')),
        ) + causes.ofWarehouseDay + pages.ofWarehouseDay { keep_firing_for: config.outageHold },

        unusual('critical', config.warehouseExtremeFactor, config.warehouseExtremeMinCredits),

        unusual('warning', config.warehouseUnusualFactor, config.warehouseUnusualMinCredits, graver=[
          aboveUsual(config.warehouseExtremeFactor, config.warehouseExtremeMinCredits),
        ]),

        alert.rule(
          name='SnowflakeWarehouseBurnHigh',
          severity='warning',
          expr=nonZero('%s * (%s > bool %s)' % [burn, burn, gauge('burn_limit_credits_per_hour')]),
          summary='A Snowflake warehouse is burning credits fast.',
          description='%s is running at about %s credits an hour, over its limit%s.'
                      % [subject, alert.number('$value'), withGauge('burn_limit_credits_per_hour', ' of ' + alert.number('.Value'))],
          next='Make it smaller or, if it is meant to be this large, raise its burn limit. ' + explainOrStop(causes.explainToday(['account', 'warehouse'])),
        ) + causes.ofWarehouseToday + pages.ofWarehouseToday { 'for': config.warehouseBurnFor },

        alert.rule(
          name='SnowflakeWarehouseIdle',
          severity='info',
          // Replicas look at different moments. A statement that any of them sees is work.
          // One that would have suspended by now has had statements between the looks.
          expr=promql.lastKnownAmong('account', promql.by('min', labels, '%s * (%s == bool 0) unless 0 < %s < %d or 0 * %s' % [
            burn,
            gauge('running_statements'),
            gauge('auto_suspend_seconds'),
            promql.seconds('warehouseIdleFor'),
            burn,
          ])) + '> 0\n',
          summary='A Snowflake warehouse is running idle.',
          description=std.join('', [
            '%s has run for at least %s with no statement seen, at about %s credits an hour.' % [subject, config.warehouseIdleFor, alert.number('$value')],
            withGauge('auto_suspend_seconds', ' It {{ if .Value }}suspends after {{ humanizeDuration .Value }} without one{{ else }}never suspends by itself{{ end }}.'),
          ]),
          next='Have it suspend sooner: ALTER WAREHOUSE %s SET AUTO_SUSPEND = 60' % alert.identifier(['warehouse']),
        ) + pages.ofWarehouseToday { 'for': config.warehouseIdleFor },

        alert.rule(
          name='SnowflakeWarehouseQueueing',
          severity='info',
          expr=nonZero(gauge('queued_statements')),
          summary='Statements are queueing on a Snowflake warehouse.',
          description='%s has had a queue for at least %s, last seen with %s waiting.' % [subject, config.warehouseQueueingFor, alert.count('statement')],
          next="Look in Snowsight's query history for long statements that fill it, or give it another cluster.",
        ) { 'for': config.warehouseQueueingFor, keep_firing_for: config.queueClearFor },

        alert.rule(
          name='SnowflakeWarehouseUnseen',
          severity='warning',
          expr=nonZero(gauge('unseen')),
          summary='A Snowflake warehouse is spending out of sight.',
          description=subject + " has used credits, but SHOW WAREHOUSES does not list it for snowgauge's role, "
                      + 'so nothing watches how fast it burns them.',
          next='Have an account administrator grant that role MONITOR USAGE ON ACCOUNT.',
        ) { 'for': config.warehouseUnseenFor },

        alert.rule(
          name='SnowflakeWarehouseRateUnknown',
          severity='warning',
          expr=nonZero(gauge('burn_unknown')),
          summary='A Snowflake warehouse is running at an unknown rate.',
          description=subject + ' has run with a size or kind for which snowgauge knows no rate, so nothing watches how fast it burns credits.',
          next="Add its credits an hour to burn_rates in snowgauge's config. If it is adaptive, \"snowgauge check\" has the fix instead.",
        ),
      ],
    }],
  },
}
