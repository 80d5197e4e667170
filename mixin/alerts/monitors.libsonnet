// Resource monitors, which suspend warehouses.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local causes = (import '../lib/causes.libsonnet')(config),
  local pages = (import '../lib/pages.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local monitor = ['account', 'monitor'],
  local suspendMetric = 'snowflake_resource_monitor_suspend_credits',
  local share = promql.lastKnownAmong('account', promql.max(monitor, '%s / %s' % std.map(promql.select, ['snowflake_resource_monitor_used_credits', suspendMetric]))),
  local hasUsed = 'Resource monitor {{ $labels.monitor }} in account {{ $labels.account }} has used {{ humanizePercentage $value }} of the%s credits'
                  % alert.withGauge(suspendMetric, monitor, ' {{ printf "%.10g" .Value }}'),

  local explain = causes.explainToday(['account']),

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-monitors',
      rules: [
        alert.rule(
          name='SnowflakeMonitorSuspended',
          severity='critical',
          // Snowflake's refusal tells of a monitor that snowgauge may not see.
          expr='%s>= 1\nor\n%s== 1\n' % [share, promql.lastKnown(promql.max(['account', 'warehouse'], promql.select('snowflake_monitor_suspended')))],
          summary='A Snowflake resource monitor has suspended warehouses.',
          description=std.join('', [
            '{{ if $labels.monitor }}%s at which it suspends its warehouses, so they run nothing.' % hasUsed,
            "{{ else }}A resource monitor in account {{ $labels.account }} has suspended snowgauge's warehouse {{ $labels.warehouse }}, ",
            'and perhaps all others. New spending goes unseen.{{ end }}',
          ]),
          next='Have an account administrator run SHOW RESOURCE MONITORS, and raise the CREDIT_QUOTA that is used up. ' + explain,
        ) + causes.ofMonitorToday + pages.ofToday,

        alert.rule(
          name='SnowflakeMonitorNearSuspension',
          severity='critical',
          expr=promql.unlessExplained(
            share + '>= %g' % config.monitorNearSuspensionRatio,
            labels=monitor,
            itself=promql.firing('SnowflakeMonitorNearSuspension'),
            cause=std.rstripChars(share, '\n') + ' >= 1',
            shared=monitor,
          ),
          summary='A Snowflake resource monitor is about to suspend warehouses.',
          description=hasUsed + ' at which it suspends its warehouses.',
          next='Stop what should not be running, or have an account administrator raise its CREDIT_QUOTA. ' + explain,
        ) + causes.ofMonitorToday + pages.ofToday,

        alert.rule(
          name='SnowgaugeMonitorUnseen',
          severity='warning',
          expr=promql.lastKnownAmong('account', promql.max(monitor, promql.select('snowflake_resource_monitor_unseen'))) + '> 0\n',
          summary='A Snowflake resource monitor is out of sight.',
          description="snowgauge's role may not see resource monitor {{ $labels.monitor }} in account {{ $labels.account }}, "
                      + 'so nothing warns you before it suspends its warehouses.',
          next='Have an account administrator grant that role MONITOR ON RESOURCE MONITOR %s.' % alert.identifier(['monitor']),
        ) { 'for': config.warehouseUnseenFor },
      ],
    }],
  },
}
