package qli

import (
	"fmt"
	"strings"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// field is one key of a record.
type field struct {
	key string
	// column is its name in QUERIES.
	column string
	// read converts a column of a view or custom query, given the driver's name for its type.
	read func(column, kind string) string
}

const optionalKey = "queryID"

// fields are in the order in which Snowflake prints an object's keys.
func fields() []field {
	return []field{
		{"cancelled", "CANCELLED", readBoolean},
		{"defaultDatabases", "DEFAULT_DATABASES", readText},
		{optionalKey, "QUERY_ID", readText},
		{"queryString", "QUERY_TEXT", readText},
		{"seconds", "ELAPSED", readNumber},
		{"sessionID", "SESSION_KEY", readText},
		{"sessionStartTime", "SESSION_STARTED_AT", readTime},
		{"startTime", "STARTED_AT", readTime},
		{"userName", "USER_NAME", readText},
	}
}

func readText(column, _ string) string { return "CAST(" + column + " AS VARCHAR)" }

func readBoolean(column, kind string) string {
	if kind == "BOOLEAN" {
		return column
	}
	return "TRY_TO_BOOLEAN(" + readText(column, kind) + ")"
}

func readNumber(column, kind string) string {
	if kind == "FIXED" || kind == "REAL" {
		return "CAST(" + column + " AS NUMBER(18, 3))"
	}
	return "TRY_TO_DECIMAL(" + readText(column, kind) + ", 18, 3)"
}

// readTime gives NULL for text that is no ISO 8601 time: Snowflake would take digits for an epoch, far outside any
// range. It drops what TO_CHAR prints for `.US`. A timestamp stays one, so that a range on it scans little.
func readTime(column, kind string) string {
	if strings.HasPrefix(kind, "TIMESTAMP") {
		return "CAST(" + column + " AS TIMESTAMP_LTZ)"
	}
	return fmt.Sprintf("CASE WHEN TRIM(%[1]s) LIKE '____-__-__%%' THEN TRY_TO_TIMESTAMP_LTZ(REGEXP_REPLACE(TRIM(%[1]s), '[.]U(S|[0-9]+)', '')) END",
		readText(column, kind))
}

// layout says where a view or custom query has each field.
type layout struct {
	columns   []snowflake.Column
	positions map[string]int // by key
}

func matchColumns(source string, columns []snowflake.Column) (*layout, error) {
	l := &layout{columns: columns, positions: map[string]int{}}
	var missing []string
	for _, f := range fields() {
		for i, column := range columns {
			if !strings.EqualFold(column.Name, f.key) {
				continue
			}
			if l.has(f.key) {
				return nil, newFailure(categorySource, fmt.Sprintf("%s has two columns for %s", source, f.key), "remove one; letter case does not tell them apart")
			}
			l.positions[f.key] = i
		}
		if !l.has(f.key) && f.key != optionalKey {
			missing = append(missing, f.key)
		}
	}
	if missing != nil {
		return nil, newFailure(categorySource, fmt.Sprintf("%s has no column %s", source, strings.Join(missing, " and no ")),
			fmt.Sprintf(`select a value AS "%s", in any letter case`, missing[0]))
	}
	return l, nil
}

func (l *layout) has(key string) bool {
	_, has := l.positions[key]
	return has
}

func (l *layout) hasTextTimes() bool {
	return !strings.HasPrefix(l.columns[l.positions["startTime"]].Type, "TIMESTAMP")
}

// The columns are renamed by position, since with QUOTED_IDENTIFIERS_IGNORE_CASE no name reaches one in mixed case.
const layoutSQL = `WITH SNOWGAUGE_SOURCE (%s) AS (%s
), SNOWGAUGE_FIELDS AS (
  SELECT %s,
    LEFT(CAST(%s AS VARCHAR), 60) AS START_TEXT, LEFT(CAST(%s AS VARCHAR), 60) AS SESSION_START_TEXT
  FROM SNOWGAUGE_SOURCE
), QUERIES AS (
  SELECT *, CASE
    WHEN STARTED_AT IS NULL THEN 'startTime ' || COALESCE('"' || START_TEXT || '"', 'NULL')
    WHEN SESSION_STARTED_AT IS NULL THEN 'sessionStartTime "' || SESSION_START_TEXT || '"'
  END AS UNREADABLE
  FROM SNOWGAUGE_FIELDS
)`

// sql defines QUERIES on the source's rows.
func (l *layout) sql(rows string) string {
	names := make([]string, len(l.columns))
	for i := range names {
		names[i] = fmt.Sprintf("C%d", i+1)
	}
	var converted []string
	for _, f := range fields() {
		if i, has := l.positions[f.key]; has {
			converted = append(converted, f.read(names[i], l.columns[i].Type)+" AS "+f.column)
		}
	}
	return fmt.Sprintf(layoutSQL, strings.Join(names, ", "), rows, strings.Join(converted, ",\n    "),
		names[l.positions["startTime"]], names[l.positions["sessionStartTime"]])
}
