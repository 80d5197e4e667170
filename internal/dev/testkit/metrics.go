package testkit

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Samples maps series, written like `name{a="1", b="2"}`, to values.
type Samples map[string]float64

// ParseMetrics reads the text format.
func ParseMetrics(t testing.TB, text io.Reader) Samples {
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

// Scrape serves the collectors as /metrics does, and fails the test if one breaks a rule of the format.
func Scrape(t testing.TB, collectors ...prometheus.Collector) Samples {
	t.Helper()
	registry, response := prometheus.NewPedanticRegistry(), httptest.NewRecorder()
	registry.MustRegister(collectors...)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if response.Code != http.StatusOK {
		t.Fatal(response.Body)
	}
	return ParseMetrics(t, response.Body)
}
