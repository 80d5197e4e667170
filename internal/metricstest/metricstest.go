// Package metricstest reads a scrape as Prometheus would, for tests to compare.
package metricstest

import (
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Samples maps series, written like `name{a="1", b="2"}`, to values.
type Samples map[string]float64

// Parse reads the text format.
func Parse(t testing.TB, text io.Reader) Samples {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(text)
	if err != nil {
		t.Fatal(err)
	}
	samples := Samples{}
	for _, family := range families {
		vector, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range vector {
			samples[sample.Metric.String()] = float64(sample.Value)
		}
	}
	return samples
}

// Only returns the series that begin with prefix.
func (s Samples) Only(prefix string) Samples {
	only := maps.Clone(s)
	maps.DeleteFunc(only, func(series string, _ float64) bool { return !strings.HasPrefix(series, prefix) })
	return only
}

// Expect fails the test unless the series that begin with prefix are exactly want.
func (s Samples) Expect(t testing.TB, prefix string, want Samples) {
	t.Helper()
	if diff := cmp.Diff(want, s.Only(prefix)); diff != "" {
		t.Errorf("%s* (-want +got):\n%s", prefix, diff)
	}
}
