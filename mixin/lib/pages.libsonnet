// The link from an alert to the page of its subject. Each of these is added to a rule.
function(config) {
  local alert = (import 'alert.libsonnet')(config),

  // It leads to an instance that watches the account, and so there is none while all of those are down.
  local link(labels, period) = { annotations+: { cost_url: '{{ with %s | sortByLabel "url" }}{{ (first .).Labels.url }}/cost?%s{{ end }}' % [
    alert.queryEach('snowgauge_web_info{%s} and on (job, instance) snowflake_day_info{%s}', [[], ['account']]),
    std.join('&', ['%s={{ urlquery $labels.%s }}' % [std.strReplace(label, '_type', ''), label] for label in labels] + [period]),
  ] } },
  local itsDay = 'day={{ urlquery $labels.day }}',
  // The date is written out, so that the link still holds when it is followed tomorrow.
  local now(layout) = '{{ (query "vector(time())" | first | value | toTime).Format "%s" }}' % layout,

  ofServiceDay:: link(['account', 'service_type'], itsDay),
  ofWarehouseDay:: link(['account', 'warehouse'], itsDay),
  ofWarehouseToday:: link(['account', 'warehouse'], 'day=' + now('2006-01-02')),
  ofWarehouseMonth:: link(['account', 'warehouse'], 'month=' + now('2006-01')),
  ofToday:: link(['account'], 'day=' + now('2006-01-02')),
  ofMonth:: link(['account'], 'month=' + now('2006-01')),
}
