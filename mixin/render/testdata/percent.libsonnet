(import '../../mixin.libsonnet') + { _config+:: { creditsNearThresholdRatio: 80 } }
