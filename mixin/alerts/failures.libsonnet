// Work in the account that fails. snowgauge sums what is beyond its top N under the name "(other)".
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local files(matchers=[]) = promql.select('snowflake_load_files_24h', matchers),
  local logins(matchers=[]) = promql.total(['account'], promql.select('snowflake_logins_24h', matchers)),

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-failures',
      rules: [
        alert.rule(
          name='SnowflakeTasksFailing',
          severity='warning',
          expr=promql.lastKnownAmong('account', promql.max(['account', 'team', 'database', 'schema', 'task'], promql.select('snowflake_task_failing'))) + '> 0\n',
          summary='A Snowflake task is failing.',
          description=std.join('', [
            '{{ if eq $labels.task "(other)" }}' + alert.count('other task'),
            '{{ else }}Task {{ $labels.database }}.{{ $labels.schema }}.{{ $labels.task }}{{ end }}',
            ' in account {{ $labels.account }} failed, with no success since.',
          ]),
          next="Read the error in Snowsight's task history, and mend it. Then run the task, and resume it if Snowflake has suspended it.",
        ) { 'for': config.tasksFailingFor },

        alert.rule(
          name='SnowflakeLoadsFailing',
          severity='warning',
          expr=promql.lastKnownAmong('account', promql.total(['account', 'team', 'database', 'schema', 'table'], '%s or 0 * %s' % [files(['status=~"failed|partial"']), files()]))
               + '>= %d\n' % config.loadsFailingMinFiles,
          summary='Files are failing to load into Snowflake.',
          description=std.join('', [
            alert.count('file') + ' failed to load, wholly or in part, into ',
            '{{ if eq $labels.table "(other)" }}other tables{{ else }}{{ $labels.database }}.{{ $labels.schema }}.{{ $labels.table }}{{ end }}',
            ' in account {{ $labels.account }} in the last 24 hours.',
          ]),
          next="Read the error in Snowsight's copy history, mend the file or its format, and load it again.",
        ),

        alert.rule(
          name='SnowflakeLoginsFailing',
          severity='warning',
          expr='%(failed)s >= %(least)d\nand\n%(failed)s / %(all)s >= %(ratio)g\n'
               % { failed: logins(['result="failed"']), all: logins(), least: config.loginsFailingMin, ratio: config.loginsFailingRatio },
          summary='Many logins to Snowflake are failing.',
          description='%s to account {{ $labels.account }} failed in the last 24 hours, at least %g%% of all attempts.'
                      % [alert.count('login'), 100 * config.loginsFailingRatio],
          next='Look in LOGIN_HISTORY for the user and address: a job with an old key, or a matter for your security team.',
        ) { keep_firing_for: config.outageHold },
      ],
    }],
  },
}
