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

  // lastKnown for things that come and go, such as warehouses. One that vanishes while
  // others with the same `scope` label remain has been dropped, and is forgotten at once.
  // So `expr` must have series for the healthy things too.
  lastKnownAmong(scope, expr):: |||
    (
      %(expr)s
      or
      last_over_time((%(expr)s)[%(hold)s:1m])
      and
      max_over_time(timestamp(%(expr)s)[%(hold)s:1m])
      == on (%(scope)s) group_left ()
      max_over_time(timestamp(group by (%(scope)s) (%(expr)s))[%(hold)s:1m])
    )
  ||| % { expr: expr, scope: scope, hold: config.outageHold },

  // One series for all replicas, with the highest value.
  max(labels, expr):: 'max by (%s) (%s)' % [std.join(', ', labels), expr],

  // The latest time that the gauge `metric` has shown, if that is within the duration
  // in the setting `window`. An absence of snowgauge changes nothing.
  within(window, labels, metric, matchers=[])::
    '%s > time() - %d' % [$.max(labels, 'max_over_time(%s[%s])' % [$.select(metric, matchers), config[window]]), $.seconds(window)],

  // How old the time in the gauge `metric` was at its scrape. With time() it would
  // seem older by up to a scrape interval, which is more than a short limit.
  age(metric):: '(timestamp(%(gauge)s) - %(gauge)s)' % { gauge: $.select(metric) },

  // The duration in a setting, such as 1h15m. Prometheus 2 cannot compare a number with one.
  seconds(setting)::
    local units = { s: 1, m: 60, h: 3600, d: 86400, w: 604800 };
    local invalid = error '%s must be a duration, such as 90m or 1h30m' % setting;
    local read(sum, char) =
      if char >= '0' && char <= '9' then sum { digits+: char }
      else if char in units && sum.digits != '' then { seconds: sum.seconds + std.parseInt(sum.digits) * units[char], digits: '' }
      else invalid;
    local sum = std.foldl(read, std.stringChars(std.toString(config[setting])), { seconds: 0, digits: '' });
    if sum.digits == '' && sum.seconds > 0 then sum.seconds else invalid,
}
