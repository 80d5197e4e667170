package collector

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// The grants that open the usage views.
const (
	usageViewer      = "DATABASE ROLE SNOWFLAKE.USAGE_VIEWER"
	governanceViewer = "DATABASE ROLE SNOWFLAKE.GOVERNANCE_VIEWER"
	securityViewer   = "DATABASE ROLE SNOWFLAKE.SECURITY_VIEWER"
)

// otherName labels the remainder of a top N.
const otherName = "(other)"

// view is a collector that is one statement on a usage view, each row of which becomes some series.
type view struct {
	name  string
	needs string
	// interval is how often the view changes enough to be read again.
	interval   time.Duration
	isOptional bool
	// sql gives a row for each set of labels. {24h ago} in it stands for that time.
	sql string
	// labels are the columns that name a row. WAREHOUSE_NAME brings the label `team` with it.
	labels   []string
	measures []measure
	// rankBy, if set, keeps the top rows by these expressions, and sums the others in one.
	rankBy []string
	top    int
}

// measure exports a column.
type measure struct {
	column string
	desc   *prometheus.Desc
	// kind, if set, is the value of desc's last label.
	kind string
}

// isTime marks a column of which the remainder has the latest and not the sum.
func (m measure) isTime() bool { return strings.HasSuffix(m.column, "_AT") }

// byKind returns a measure for each value of desc's last label, from the column of that name with suffix.
func byKind(desc *prometheus.Desc, suffix string, kinds ...string) (measures []measure) {
	for _, kind := range kinds {
		measures = append(measures, measure{strings.ToUpper(kind) + suffix, desc, kind})
	}
	return measures
}

var timeAgo = regexp.MustCompile(`\{\d+h ago\}`)

// withTimes counts from the minute in which the burst began. From even a moment
// after the hour, it would leave out the first of 24 hourly rows.
func withTimes(sql string, now time.Time) string {
	return timeAgo.ReplaceAllStringFunc(sql, func(placeholder string) string {
		ago, _ := time.ParseDuration(strings.TrimSuffix(placeholder[1:], " ago}")) // the pattern admits only durations
		return sqltext.Instant(now.Truncate(time.Minute).Add(-ago))
	})
}

func (v view) columns() (columns []string) {
	for _, m := range v.measures {
		columns = append(columns, m.column)
	}
	return columns
}

// statement has Snowflake find the top N, so that the result's size does not depend on the account's.
func (v view) statement() string {
	if v.rankBy == nil {
		return v.sql
	}
	var order, selected, groups []string
	for _, expression := range v.rankBy {
		order = append(order, expression+" DESC NULLS LAST")
	}
	for i, label := range v.labels {
		selected = append(selected, fmt.Sprintf("IFF(PLACE <= %d, %s, '%s') AS %[2]s", v.top, label, otherName))
		order, groups = append(order, label), append(groups, fmt.Sprint(i+1))
	}
	for _, m := range v.measures {
		function := "SUM"
		if m.isTime() {
			function = "MAX"
		}
		selected = append(selected, fmt.Sprintf("%s(%s) AS %[2]s", function, m.column))
	}
	list := func(items ...[]string) string { return strings.Join(slices.Concat(items...), ", ") }
	return fmt.Sprintf("WITH TOTALS AS (\n%s\n), RANKED AS (\nSELECT %s, ROW_NUMBER() OVER (ORDER BY %s) AS PLACE FROM TOTALS\n)\nSELECT %s\nFROM RANKED\nGROUP BY %s",
		v.sql, list(v.labels, v.columns()), list(order), list(selected), list(groups))
}

func (v view) collector() collector {
	s := collector{
		name:       v.name,
		variant:    v.statement(),
		interval:   v.interval,
		isOptional: v.isOptional,
		hasTop:     v.rankBy != nil,
		decode:     decodeRowsAnd[viewRows],
		read:       v.read,
		collect:    v.collect,
		summary:    func(s snapshot, _ time.Time) string { return countSeries(s.rowsOf(v.name)) },
	}
	for _, m := range v.measures {
		s.descs = append(s.descs, m.desc)
	}
	return s
}

func countSeries(rows []labeled) string {
	series := 0
	for _, row := range rows {
		series += len(row.Values)
	}
	return fmt.Sprintf("%d series", series)
}

func (v view) newTally() *tally {
	rows := newTally(v.labels, v.columns())
	if v.rankBy != nil {
		// The remainder is there even if it is 0, so that "nothing failed" is a value and not an absence.
		remainder := rows.valuesFor(slices.Repeat([]string{otherName}, len(v.labels)))
		for _, m := range v.measures {
			if !m.isTime() {
				remainder[m.column] = 0
			}
		}
	}
	return rows
}

func (v view) read(ctx context.Context, session *snowflake.Session, now time.Time, _ snapshot) (any, error) {
	rows := v.newTally()
	err := session.Query(ctx, snowflake.Query{SQL: withTimes(v.statement(), now), Needs: []string{v.needs}}, rows.add)
	return viewRows{rows.series}, err
}

func (v view) collect(s scrape) {
	hasTeam := slices.Equal(v.labels, []string{"WAREHOUSE_NAME"})
	for _, row := range s.snapshot.rowsOf(v.name) {
		for _, m := range v.measures {
			value, isKnown := row.Values[m.column]
			if !isKnown {
				continue
			}
			labels := slices.Clip(row.Labels)
			if hasTeam {
				labels = append(labels, s.teams.of(labels[0]))
			}
			if m.kind != "" {
				labels = append(labels, m.kind)
			}
			s.gauge(m.desc, value, labels...)
		}
	}
}
