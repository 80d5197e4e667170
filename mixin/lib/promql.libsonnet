// PromQL for the two things that alerts must get right: days and outages.
function(config) {
  local indent(expr) = std.strReplace(std.rstripChars(expr, '\n'), '\n', '\n  '),

  // `metric` as exported by snowgauge's targets.
  select(metric, matchers=[])::
    '%s{%s}' % [metric, std.join(', ', matchers + [config.snowgaugeSelector])],

  // The series of `<gauge>_<period>` that pass `condition`, each labelled with the
  // day that its own replica means by that period. `labels` are those that the
  // gauge has and snowflake_day_info lacks.
  //
  // The day must come from the very scrape that gave the value. After a restart
  // of Prometheus, series that ended meanwhile linger for five minutes; joined by
  // labels alone, they would charge one day's credits to the next.
  dated(gauge, period, labels, condition):: |||
    (%(gauge)s %(condition)s)
    + ignoring (day) group_left (day) 0 * (
      timestamp(%(gauge)s)
      == ignoring (%(ignored)s) group_left (day)
      topk without (day) (1, timestamp(%(day)s))
    )
  ||| % {
    gauge: $.select(gauge + '_' + period),
    condition: condition,
    ignored: std.join(', ', labels + ['period', 'day']),
    day: $.select('snowflake_day_info', ['period="%s"' % period]),
  },

  // One series for all replicas and all of `exprs`, with the highest value.
  highest(labels, exprs)::
    'max by (%s) (\n  %s\n)\n' % [std.join(', ', labels), std.join('\n  or\n  ', std.map(indent, exprs))],

  // `expr`, or its last value while no replica exports it. Unlike keep_firing_for,
  // this lets an alert resolve as soon as there is good news, and keeps a restart
  // from resetting its `for`.
  lastKnown(expr):: |||
    (
      %(expr)s
      or
      last_over_time((%(expr)s)[%(hold)s:1m])
    )
  ||| % { expr: expr, hold: config.outageHold },
}
