// What snowgauge fails to take in or to pass on.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  // Senders try again, so a real fault goes on and a stray request does not.
  local refusing(metric, matchers=[]) = 'sum by (reason) (increase(%s[%s])) > 0' % [promql.select(metric, matchers), config.refusalsGap],

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-delivery',
      rules: [
        alert.rule(
          name='SnowgaugeSlackFailing',
          severity='warning',
          // Ranges, since a restart sets both times to 0.
          expr='%s\n> %s\n' % [
            promql.within('slackFailureMemory', ['destination'], 'snowgauge_slack_last_failure_timestamp_seconds'),
            promql.max(['destination'], 'max_over_time(%s[%s])' % [promql.select('snowgauge_slack_last_success_timestamp_seconds'), config.slackFailureMemory]),
          ],
          summary='Messages are not reaching Slack.',
          description='snowgauge failed to post to the Slack destination {{ $labels.destination }} at %s, and nothing has got through since. ' % alert.time('$value')
                      + "Its log gives Slack's reason.",
        ) { 'for': config.slackFailingFor },

        alert.rule(
          name='SnowgaugeWebhookRejecting',
          severity='warning',
          expr=refusing('snowgauge_webhook_requests_rejected_total'),
          summary='Notifications from Alertmanager are being turned away.',
          description="snowgauge's Slack receiver keeps rejecting requests ({{ $labels.reason }}), so alerts may not be reaching Slack.",
        ) { 'for': config.refusalsFor, keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowgaugeNifiRefusing',
          severity='warning',
          // A Site-to-Site transaction that is too large never becomes a batch.
          expr='%s\nor\nlabel_replace(%s, "reason", "size", "", "")\n' % [
            refusing('snowgauge_nifi_batches_refused_total'),
            refusing('snowgauge_nifi_transactions_total', ['outcome="too_large"']),
          ],
          summary='What NiFi sends is being refused.',
          description="snowgauge keeps refusing batches from NiFi ({{ $labels.reason }}), so NiFi's errors may raise no alert. Its log names the cause.",
        ) { 'for': config.refusalsFor, keep_firing_for: config.outageHold },
      ],
    }],
  },
}
