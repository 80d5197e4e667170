{
  _config+:: {
    // Label matchers, without braces, for snowgauge's scrape targets. Targets
    // that share a job and export the same account are replicas of one another.
    snowgaugeSelector: 'job="snowgauge"',

    // Each alert links to the section of this page that bears its name.
    runbookURL: 'https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md',

    // How long a firing alert outlasts the metrics it is about, so that a
    // restart or an outage of snowgauge does not resolve it and fire it again.
    outageHold: '1h',

    // The share of a daily threshold at which the warning fires.
    creditsNearThresholdRatio: 0.8,
    assert self.creditsNearThresholdRatio > 0 && self.creditsNearThresholdRatio <= 1 :
           'creditsNearThresholdRatio must be above 0 and at most 1, such as 0.8 for 80%',

    // Queries a day, averaged over a week, above which the query log is large.
    queryLogDailyLimit: 500000,

    // A failed hourly refresh is retried for 11 minutes. Wait for that.
    unreachableFor: '15m',

    // A source is stale once its last success is this many of its own intervals old.
    sourceStaleIntervals: 2,
    // Longer than unreachableFor, so that the cause fires first and can inhibit it.
    sourceStaleFor: '20m',

    // Longer than a restart takes. It is also how long snowgauge must be back
    // before the alert resolves, so that a crash loop is one alert.
    downFor: '5m',
    // How long a vanished job, or an account of an unreachable target, is missed.
    downMemory: '1d',
  },
}
