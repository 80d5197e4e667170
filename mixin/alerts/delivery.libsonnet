// What snowgauge fails to take in or to pass on.
{
  local config = $._config,
  local alert = (import '../lib/alert.libsonnet')(config),
  local promql = (import '../lib/promql.libsonnet')(config),

  local heartbeatMetric = 'snowgauge_heartbeat_last_received_timestamp_seconds',

  // Senders try again, so a real fault goes on and a stray request does not.
  local refusing(metric, matchers=[]) = 'sum by (reason) (increase(%s[%s])) > 0' % [promql.select(metric, matchers), config.refusalsGap],

  prometheusAlerts+:: {
    groups+: [{
      name: 'snowgauge-delivery',
      rules: [
        alert.rule(
          name='SnowgaugeHeartbeat',
          severity='info',
          expr='group(%s)' % promql.select(heartbeatMetric),
          summary='This alert always fires, so that snowgauge can tell when alerts stop arriving.',
          description="It is meant for snowgauge's receiver{{ with $externalURL }}, from the Prometheus at {{ . }}{{ end }}, and not for people.",
          next='If you are reading it, run "snowgauge alertmanager-config" again, which writes its route.',
        ) { keep_firing_for: config.outageHold },

        alert.rule(
          name='SnowgaugeHeartbeatMissing',
          severity='critical',
          // Alertmanager sends to one receiver, so any replica may be the one that hears it.
          expr=promql.lastKnown('min' + promql.age(heartbeatMetric)) + '> %d\n' % promql.seconds('heartbeatMaxAge'),
          summary="Alertmanager is not reaching snowgauge's receiver.",
          description=std.join('', [
            "snowgauge's receiver has had no heartbeat from Alertmanager",
            '{{ range %s }} since %s{{ end }}' % [alert.query('max(%s{%%s}) > 0' % heartbeatMetric, []), alert.time('.Value')],
            ', so alerts that go through it are not arriving either.',
          ]),
          next="Read the reason in Alertmanager's log, and check receiver.external_url, the webhook token, and that no silence covers SnowgaugeHeartbeat.",
        ) { 'for': config.heartbeatMissingFor },

        alert.rule(
          name='SnowgaugeAlertmanagerFailing',
          severity='critical',
          expr=promql.unlessExplained(
            // Alertmanager names the receiver only if it is asked to.
            'sum by (integration) (increase(alertmanager_notification_requests_failed_total{receiver_name=~"snowgauge/.*|", %s}[%s])) > 0'
            % [config.alertmanagerSelector, config.refusalsGap],
            labels=['integration'],
            itself=promql.firing('SnowgaugeAlertmanagerFailing'),
            // The receiver is one of Alertmanager's webhooks.
            cause='label_replace(group(%s), "integration", "webhook", "", "")' % promql.firing('SnowgaugeDown|SnowgaugeHeartbeatMissing'),
            shared=['integration'],
          ),
          summary='Alertmanager is failing to deliver alerts.',
          description='Alertmanager keeps failing to send by {{ $labels.integration }}, so somebody is not being told of an alert.',
          next="Read the receiver and the reason in Alertmanager's log, and see on its page what is firing.",
        ) { 'for': config.refusalsFor },

        alert.rule(
          name='SnowgaugeSlackFailing',
          severity='warning',
          // Ranges, since a restart sets both times to 0.
          expr='%s\n> %s\n' % [
            promql.within('slackFailureMemory', ['destination'], 'snowgauge_slack_last_failure_timestamp_seconds'),
            promql.max(['destination'], 'max_over_time(%s[%s])' % [promql.select('snowgauge_slack_last_success_timestamp_seconds'), config.slackFailureMemory]),
          ],
          summary='Messages are not reaching Slack.',
          description='snowgauge failed to post to the Slack destination {{ $labels.destination }} at %s, and nothing has got through since.' % alert.time('$value'),
          next="Read Slack's reason in its log: usually a revoked secret, an archived channel, or a bot that was not invited.",
        ) { 'for': config.slackFailingFor },

        alert.rule(
          name='SnowgaugeWebhookRejecting',
          severity='warning',
          expr=refusing('snowgauge_webhook_requests_rejected_total'),
          summary='Notifications from Alertmanager are being turned away.',
          description="snowgauge's Slack receiver keeps rejecting requests ({{ $labels.reason }}), so alerts may not be reaching Slack.",
          next='Run "snowgauge alertmanager-config" again, and give Alertmanager the result and the webhook token.',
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
          description="snowgauge keeps refusing batches from NiFi ({{ $labels.reason }}), so NiFi's errors may raise no alert.",
          next='Read the cause and its fix in its log.',
        ) { 'for': config.refusalsFor, keep_firing_for: config.outageHold },
      ],
    }],
  },
}
