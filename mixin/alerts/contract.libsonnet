// The organization's contract, for the one account that reads it.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local endMetric = 'snowflake_contract_end_timestamp_seconds',
  local runOutMetric = 'snowflake_contract_run_out_timestamp_seconds',
  local date(metric) = alert.withGauge(metric, ['account'], '{{ (toTime .Value).Format "2006-01-02" }}'),
  // `text`, in which `money` is the gauge `metric` with its currency.
  local withMoney(metric, text) =
    '{{ range %s }}%s{{ end }}' % [alert.query('topk(1, last_over_time(%s{%%s}[%s]))' % [metric, config.outageHold], ['account']), text],
  local money = alert.credits('.Value') + ' {{ .Labels.currency }}',

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-contract',
      rules: [
        alert.rule(
          name='SnowflakeContractRunningOut',
          severity='warning',
          // A contract that has been read and has no day to run out, as after a renewal, is good news and no outage.
          expr=promql.lastKnown('(%s or 0 * %s)' % [
            promql.max(['account'], '%s - %s' % std.map(promql.select, [endMetric, runOutMetric])),
            promql.max(['account'], promql.select('snowgauge_collector_last_success_timestamp_seconds', ['collector="contract"']) + ' > 0'),
          ]) + '> 0\n',
          summary='The balance of the Snowflake contract runs out before the contract ends.',
          description=std.join('', [
            "The contract of account {{ $labels.account }}'s organization ends on %s, but its balance " % date(endMetric),
            withMoney('snowflake_contract_remaining_money',
                      '{{ if .Value }}of %s runs out around{{ else }}was used up on{{ end }} ' % money),
            date(runOutMetric) + '.',
            withMoney('snowflake_contract_shortfall_money', ' At the recent pace, it is %s short.' % money),
            ' Usage beyond the balance is invoiced, often at a higher price.',
          ]),
          next='Ask Snowflake for more capacity or an early renewal, or spend less: "snowgauge savings" ranks what to change.',
        ),
      ],
    }],
  },
}
