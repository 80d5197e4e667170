// The shape that all alerts share, and the pieces of their descriptions.
function(config) {
  rule(name, severity, expr, summary, description):: {
    alert: name,
    expr: expr,
    labels: { severity: severity },
    annotations: {
      summary: summary,
      description: description,
      runbook_url: config.runbookURL + '#' + std.asciiLower(name),
    },
  },

  // A template pipeline that runs `expr` for the alert at hand. The %s in `expr`
  // becomes matchers for snowgauge's targets and for the alert's own `labels`,
  // whose values are outside text and are therefore quoted.
  query(expr, labels):: $.queryEach(expr, [labels]),

  // Likewise, with a list of labels for each %s.
  queryEach(expr, labelLists)::
    local matchers(labels) = std.join(',', [label + '=%q' for label in labels] + ['%s']);
    local values(labels) = ['$labels.' + label for label in labels] + [std.escapeStringJson(config.snowgaugeSelector)];
    'printf %s %s | query' % [
      std.escapeStringJson(expr % std.map(matchers, labelLists)),
      std.join(' ', std.flatMap(values, labelLists)),
    ],

  // `text`, in which .Value is the gauge `metric`, or nothing if there is no such gauge.
  // Where replicas disagree it is the lowest. It is remembered for as long as alerts are held.
  withGauge(metric, labels, text)::
    local expr = 'min(%(metric)s{%%s}) or min(last_over_time(%(metric)s{%%s}[%(hold)s]))' % { metric: metric, hold: config.outageHold };
    '{{ range %s }}%s{{ end }}' % [$.queryEach(expr, [labels, labels]), text],

  // Templates for a number and for a Unix time, each given as `$value` or `.Value`.
  number(value):: '{{ printf "%%.6g" %s }}' % value,
  time(value):: '{{ (toTime %s).Format "2006-01-02 15:04" }} UTC' % value,

  // "1 file" or "2 files".
  count(noun):: '{{ printf "%%.0f" $value }} %s{{ if ne $value 1.0 }}s{{ end }}' % noun,
}
