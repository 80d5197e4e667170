package collector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/web"
)

var (
	truncatedDesc = newDesc("snowgauge_collector_truncated", "Whether rows of the user's own gauge were left out, since they exceed max_series.", "collector")

	errEnoughRows = errors.New("enough rows")
)

// gaugeRows is the result of a user's query.
type gaugeRows struct {
	Rows        []labeled `json:"rows"`
	IsTruncated bool      `json:"truncated"`
}

func (g *Gauge) collector() collector {
	name, columns := "custom_"+g.Name, upper(g.Values)
	rowsOf := func(s snapshot) gaugeRows { return valuesOf[gaugeRows](s, name) }
	var descs []*prometheus.Desc
	for _, metric := range g.metricNames() {
		descs = append(descs, newDesc(metric, g.Help, g.Labels...))
	}
	return collector{
		name:     name,
		descs:    append(descs, truncatedDesc),
		variant:  fmt.Sprintf("%q %q %q %d", g.Query, g.Labels, g.Values, g.MaxSeries),
		interval: valueOr(g.Interval, 0),
		timeout:  valueOr(g.Timeout, 0),
		decode:   decodeAs[gaugeRows],
		read:     g.read,
		summary:  func(s snapshot, _ time.Time) string { return countSeries(rowsOf(s).Rows) },
		rejected: func(s snapshot) []string {
			if !rowsOf(s).IsTruncated {
				return nil
			}
			return []string{fmt.Sprintf("gauge %s has more than its %d series, and only the first are exported; aggregate in its query, or raise max_series", g.Name, g.MaxSeries)}
		},
		collect: func(s scrape) {
			result := rowsOf(s.snapshot)
			for _, row := range result.Rows {
				for i, column := range columns {
					if value, isKnown := row.Values[column]; isKnown {
						s.gauge(descs[i], value, row.Labels...)
					}
				}
			}
			if !s.readAt.IsZero() {
				s.gauge(truncatedDesc, web.BoolGauge(result.IsTruncated), name)
			}
		},
	}
}

// maxGaugeRows bounds the work of a query whose rows repeat their labels.
const maxGaugeRows = 100_000

func (g *Gauge) read(ctx context.Context, session *snowflake.Session, _ time.Time, _ snapshot) (any, error) {
	labels, values := upper(g.Labels), upper(g.Values)
	query := snowflake.Query{
		SQL:     g.Query,
		Needs:   []string{"USAGE ON DATABASE <database>", "USAGE ON SCHEMA <schema>", "SELECT ON TABLE <table>"},
		Columns: requireColumns("the query", slices.Concat(labels, values)),
	}
	rows, allowed, read := newTally(labels, values), g.MaxSeries/len(values), 0
	err := session.Query(ctx, query, func(row snowflake.Row) error {
		if read++; read > maxGaugeRows {
			return fmt.Errorf("the query gives more than the limit of %d rows; aggregate with GROUP BY", maxGaugeRows)
		}
		if err := rows.add(row); err != nil || len(rows.series) <= allowed {
			return err
		}
		return errEnoughRows
	})
	if errors.Is(err, errEnoughRows) {
		return gaugeRows{rows.series[:allowed], true}, nil
	}
	if failure := fault.From(err); failure.Code != 0 && failure.Reason != snowflake.ReasonLogin {
		// Snowflake's message may quote the statement or a value.
		failure.Redacted = fmt.Sprintf("the query failed with error %06d, whose text `snowgauge check` shows", failure.Code)
	}
	return gaugeRows{Rows: rows.series}, err
}

func upper(columns []string) (names []string) {
	for _, column := range columns {
		names = append(names, strings.ToUpper(column))
	}
	return names
}
