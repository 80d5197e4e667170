package snowflake_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// oddParameters has another value than Snowflake's default for each session parameter that can change a result.
const oddParameters = `ROWS_PER_RESULTSET = 1 MULTI_STATEMENT_COUNT = 0 AUTOCOMMIT = FALSE GO_QUERY_RESULT_FORMAT = 'JSON' JSON_INDENT = 0
	GEOGRAPHY_OUTPUT_FORMAT = 'WKB' GEOMETRY_OUTPUT_FORMAT = 'WKB' TIMEZONE = 'Asia/Tokyo'
	QUOTED_IDENTIFIERS_IGNORE_CASE = TRUE DEFAULT_NULL_ORDERING = 'FIRST' STRICT_JSON_OUTPUT = TRUE
	ERROR_ON_NONDETERMINISTIC_MERGE = FALSE ERROR_ON_NONDETERMINISTIC_UPDATE = TRUE
	WEEK_START = 7 WEEK_OF_YEAR_POLICY = 1 TWO_DIGIT_CENTURY_START = 1900 TIMESTAMP_DAY_IS_ALWAYS_24H = TRUE
	TIMESTAMP_TYPE_MAPPING = 'TIMESTAMP_LTZ' BINARY_INPUT_FORMAT = 'BASE64' BINARY_OUTPUT_FORMAT = 'BASE64'
	DATE_INPUT_FORMAT = 'DD/MM/YY' TIME_INPUT_FORMAT = 'HH12' TIMESTAMP_INPUT_FORMAT = 'DD/MM/YY' DATE_OUTPUT_FORMAT = 'YY'
	TIME_OUTPUT_FORMAT = 'HH12' TIMESTAMP_OUTPUT_FORMAT = 'YY' TIMESTAMP_NTZ_OUTPUT_FORMAT = 'YY'
	TIMESTAMP_LTZ_OUTPUT_FORMAT = 'YY' TIMESTAMP_TZ_OUTPUT_FORMAT = 'YY'`

// probe returns the name of a quoted column, the type of a TIMESTAMP, and the rows of a sorted result.
func probe(t *testing.T, client *snowflake.Client, inherits []string) (seen []string) {
	query := snowflake.Query{
		SQL: `SELECT N AS "n", '2026-03-02'::TIMESTAMP AS T FROM (VALUES (2), (NULL), (1)) AS V (N) ORDER BY N`,
		Columns: func(columns []snowflake.Column) error {
			seen = []string{columns[0].Name, columns[1].Type}
			return nil
		},
	}
	testkit.NoError(t, client.Do(t.Context(), snowflake.SessionOptions{StatementTimeout: time.Minute, Inherits: inherits}, func(s *snowflake.Session) error {
		return s.Query(t.Context(), query, func(row snowflake.Row) error {
			seen = append(seen, row.Text("N"))
			return nil
		})
	}))
	return seen
}

func TestNoParameterOfTheAccountOrTheUserChangesAResult(t *testing.T) {
	for _, level := range []string{"ACCOUNT", "USER WATCHER"} {
		account := accountWithUser(t)
		account.Run("ALTER " + level + " SET " + oddParameters)
		client := newClient(t, account.URL, "user: watcher\npassword: pa55 & w0rd")
		if got := fmt.Sprintf("%q", probe(t, client, nil)); got != `["n" "TIMESTAMP_NTZ" "1" "2" ""]` {
			t.Errorf("with those of the %s, our SQL gives %s", level, got)
		}
		statements := account.Statements()
		if len(statements) != 1 {
			t.Fatalf("%d statements were sent for one query", len(statements))
		}
		for words := strings.Fields(oddParameters); len(words) > 0; words = words[3:] {
			if got := statements[0].Params[words[0]]; got == "" || strings.EqualFold(got, strings.Trim(words[2], "'")) {
				t.Errorf("the session has the %s of the %s: %q", words[0], level, got)
			}
		}
		if got := fmt.Sprintf("%q", probe(t, client, snowflake.Dialect())); got != `["N" "TIMESTAMP_LTZ" "" "1" "2"]` {
			t.Errorf("SQL that was written under those of the %s gives %s", level, got)
		}
		testkit.NoError(t, client.Suspend(t.Context()))
	}
}
