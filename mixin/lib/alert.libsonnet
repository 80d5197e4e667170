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
  query(expr, labels)::
    local matchers = [label + '=%q' for label in labels] + ['%s'];
    local values = ['$labels.' + label for label in labels] + [std.escapeStringJson(config.snowgaugeSelector)];
    'printf "%s" %s | query' % [expr % std.join(',', matchers), std.join(' ', values)],
}
