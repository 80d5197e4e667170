{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local thresholdMetric = 'snowflake_service_daily_threshold_credits',
  local threshold = promql.select(thresholdMetric),
  local service = ['account', 'service_type'],
  local bothDays = ['today', 'yesterday'],

  // The day is part of an alert's identity and the period is not, so a breach
  // stays the same alert when today turns into yesterday.
  local billed(periods, condition) = promql.highest(service + ['day'], [
    promql.dated('snowflake_service_billed_credits', period, ['service_type'], condition(period))
    for period in periods
  ]),

  local wasBilled = '{{ $labels.service_type }} in account {{ $labels.account }} was billed %s credits on {{ $labels.day }} (UTC)'
                    % alert.number('$value'),

  // Where replicas disagree, the lowest threshold is one that the sentence is true of.
  local describe(relation) = std.join('', [
    wasBilled + ', ' + relation + ' its daily threshold',
    alert.withGauge(thresholdMetric, service, ' of ' + alert.number('.Value')) + '.',
  ]),

  local usualOfTheDay = alert.queryEach(
    'min(%s)' % std.join(' or ', [
      'snowflake_service_usual_credits_%s{%%s} and on (job, instance) snowflake_day_info{period="%s",%%s}' % [period, period]
      for period in bothDays
    ]),
    std.repeat([service, ['account', 'day']], std.length(bothDays)),
  ),

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-credits',
      rules: [
        // Ahead of the warning, so that Alertmanager already has it to inhibit that one.
        alert.rule(
          name='SnowflakeCreditsOverThreshold',
          severity='critical',
          // Usage is reported hours late, so a day can cross its threshold after it has ended.
          expr=billed(bothDays, function(_) '> ' + threshold),
          summary='A Snowflake service is over its daily credit threshold.',
          description=describe('over'),
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowflakeCreditsNearThreshold',
          severity='warning',
          // "> 0" keeps an unused service from reaching a threshold of 0.
          expr=billed(['today'], function(_) '> 0 >= %g * %s' % [config.creditsNearThresholdRatio, threshold]),
          summary='A Snowflake service is close to its daily credit threshold.',
          description=describe('at least %g%% of' % (100 * config.creditsNearThresholdRatio)),
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowflakeSpendUnusual',
          severity='warning',
          expr=billed(bothDays, function(period) '> %(factor)g * %(usual)s >= %(margin)g + %(usual)s' % {
            usual: promql.select('snowflake_service_usual_credits_' + period),
            factor: config.spendUnusualFactor,
            margin: config.spendUnusualMinCredits,
          }),
          summary='A Snowflake service is spending far more than usual.',
          description=std.join('', [
            wasBilled + ', more than %g times what is usual for that day of the week' % config.spendUnusualFactor,
            '{{ range %s }} (%s){{ end }}.' % [usualOfTheDay, alert.number('.Value')],
          ]),
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowflakeBudgetForecastExceeded',
          severity='warning',
          expr=promql.max(['account'], '%s > %s' % std.map(promql.select, ['snowflake_month_forecast_credits', 'snowflake_monthly_budget_credits'])),
          summary='Snowflake spending is heading over the monthly budget.',
          description=std.join('', [
            'Account {{ $labels.account }} is on course for {{ printf "%.0f" $value }} credits this month, over its budget',
            alert.withGauge('snowflake_monthly_budget_credits', ['account'], ' of {{ printf "%.10g" .Value }}') + '.',
          ]),
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowflakeMonitorNearSuspension',
          severity='critical',
          expr=promql.lastKnownAmong('account', promql.max(['account', 'monitor'], '%s / %s' % [
            promql.select('snowflake_resource_monitor_used_credits'),
            promql.select('snowflake_resource_monitor_suspend_credits'),
          ])) + '>= %g\n' % config.monitorNearSuspensionRatio,
          summary='A Snowflake resource monitor is about to suspend warehouses.',
          description=std.join('', [
            'Resource monitor {{ $labels.monitor }} in account {{ $labels.account }} has used {{ humanizePercentage $value }} of the',
            alert.withGauge('snowflake_resource_monitor_suspend_credits', ['account', 'monitor'], ' {{ printf "%.10g" .Value }}'),
            ' credits at which it suspends its warehouses.',
          ]),
        ),

        alert.rule(
          name='SnowgaugeOwnCostHigh',
          severity='info',
          // A warehouse that is not dedicated also bills the work of others.
          expr=promql.highest(['account', 'warehouse'], [
            '%s > %g' % [promql.select('snowgauge_own_credits_' + period, ['dedicated="true"']), config.ownCostDailyCredits]
            for period in bothDays
          ]),
          summary='The monitoring itself is costing more than it should.',
          description="snowgauge's warehouse {{ $labels.warehouse }} in account {{ $labels.account }} used %s credits in a day, more than the limit of %g."
                      % [alert.number('$value'), config.ownCostDailyCredits],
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
