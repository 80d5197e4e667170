(import '../../mixin.libsonnet') + {
  _config+:: {
    // A pattern, with a percent sign and a backslash to upset careless formatting.
    snowgaugeSelector: @'job=~"finops.*", zone!~"50%d\\d"',
    runbookURL: 'https://wiki.example.com/snow%20gauge',
    outageHold: '10m',
    creditsNearThresholdRatio: 0.55,
    queryLogDailyLimit: 1000,
    unreachableFor: '2m',
    sourceStaleIntervals: 3.5,
    sourceStaleFor: '1m',
    downFor: '1m',
    downMemory: '30m',
  },
}
