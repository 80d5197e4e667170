// The frame that all dashboards share: variables, links and layout.
local panel = import 'panel.libsonnet';
local gridWidth = 24;

// Fills the grid from left to right, and starts a new line where a panel does not fit.
local place(layout, item) =
  local wraps = layout.x + item.width > gridWidth;
  local x = if wraps then 0 else layout.x;
  local y = if wraps then layout.bottom else layout.y;
  {
    x: x + item.width,
    y: y,
    bottom: std.max(layout.bottom, y + item.height),
    panels: layout.panels + [item {
      id: std.length(layout.panels) + 1,
      gridPos: { x: x, y: y, w: item.width, h: item.height },
    }],
  };

function(config) {
  row(title):: { type: 'row', title: title, collapsed: false, panels: [], width:: gridWidth, height:: 1 },

  // A drop-down list of the values that the label `name` has in `series`.
  variable(name, series):: {
    type: 'query',
    name: name,
    label: std.asciiUpper(name[0]) + name[1:],
    datasource: panel.datasource,
    query: 'label_values(%s, %s)' % [series, name],
    refresh: 2,  // when the time range changes
    sort: 1,
    multi: true,
    includeAll: true,
    allValue: '.+',
    current: { text: 'All', value: '$__all' },
  },

  // Add this to a dashboard whose panels link to snowgauge's pages. It links to them at the top, too.
  withPages:: {
    links+: [
      panel.pageLink(page[0], page[1])
      for page in [['Spend', 'cost'], ['Teams', 'cost/teams'], ['Savings', 'cost/savings']]
    ],
    templating+: {
      list+: [
        $.variable('url', 'snowgauge_web_info{job=~"$job", instance=~"$instance", %s}' % config.snowgaugeSelector)
        { name: 'pages', label: 'Pages', multi: false, includeAll: false, allValue:: null, current:: null },
      ],
    },
  },

  new(uid, title, description, from, variables, panels):: {
    uid: uid,
    title: title,
    description: description,
    tags: ['snowgauge'],
    schemaVersion: 39,
    editable: false,
    timezone: 'utc',  // as Snowflake's bill, so that daily gauges start again at 00:00
    time: { from: from, to: 'now' },
    refresh: '1m',
    graphTooltip: 1,
    annotations: { list: [] },
    links: [panel.link('snowgauge', 'dashboards') { tags: ['snowgauge'], includeVars: true, keepTime: true }],
    templating: {
      list: [
        { type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' },
        $.variable('job', 'up{%s}' % config.snowgaugeSelector),
        $.variable('instance', 'up{job=~"$job", %s}' % config.snowgaugeSelector),
      ] + variables,
    },
    panels: std.foldl(place, panels, { x: 0, y: 0, bottom: 0, panels: [] }).panels,
  },
}
