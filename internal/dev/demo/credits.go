package demo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/cli/terminal"
	"github.com/snowgauge/snowgauge/internal/cost"
)

// creditsTable waits for snowgauge's first refresh, and lays out today's credits
// against their thresholds, the highest use first.
func creditsTable(ctx context.Context, metricsURL string) (string, error) {
	var metrics model.Vector
	err := poll(ctx, "snowgauge's first refresh", func(ctx context.Context) (err error) {
		if metrics, err = scrape(ctx, metricsURL); err != nil {
			return err
		}
		if success := byLabel(metrics, "snowgauge_collector_success", "collector"); success["credits"] == 0 || success["thresholds"] == 0 {
			return errors.New("it has not read both the credits and the thresholds")
		}
		return nil
	})
	if err != nil {
		return "", err
	}

	used := byLabel(metrics, "snowflake_service_billed_credits_today", "service_type")
	thresholds := byLabel(metrics, "snowflake_service_daily_threshold_credits", "service_type")
	services := slices.SortedFunc(maps.Keys(used), func(a, b string) int {
		return cmp.Or(cmp.Compare(used[b], used[a]), cmp.Compare(a, b))
	})

	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "  SERVICE\tCREDITS\tTHRESHOLD\tUSED")
	for _, service := range services {
		against := "-\t-"
		if threshold, ok := thresholds[service]; ok {
			against = fmt.Sprintf("%9g\t%s", threshold, share(used[service], threshold))
		}
		fmt.Fprintf(table, "  %s\t%7s\t%s\n", terminal.Printable(service), cost.Credits(used[service]), against)
	}
	err = table.Flush()
	return out.String(), err
}

func share(used, threshold float64) string {
	text := fmt.Sprintf("%4s", cmp.Or(cost.Share(used, threshold), "-"))
	if used > threshold {
		text += "  over"
	}
	return text
}

func scrape(ctx context.Context, url string) (model.Vector, error) {
	body, err := get(ctx, url)
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
}

func byLabel(metrics model.Vector, name model.LabelValue, label model.LabelName) map[string]float64 {
	values := map[string]float64{}
	for _, sample := range metrics {
		if sample.Metric[model.MetricNameLabel] == name {
			values[string(sample.Metric[label])] = float64(sample.Value)
		}
	}
	return values
}
