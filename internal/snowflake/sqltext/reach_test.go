package sqltext_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// expectVerdicts compares what check says of each statement with a phrase, which is empty for one that passes.
func expectVerdicts(t *testing.T, check func(sqltext.Tokens) error, verdicts map[string]string) {
	t.Helper()
	for sql, want := range verdicts {
		statement, err := sqltext.Statement(sql)
		if err == nil {
			err = check(statement)
		}
		if got := fmt.Sprint(err); (err == nil) != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func avoidsFiles(statement sqltext.Tokens) error { return statement.CheckAvoidsStage("FILES") }

func TestOnlyAStatementThatCannotReachTheStageAvoidsIt(t *testing.T) {
	const named, unknown, computed = "names a stage", "not known to leave files alone", "computes the name"
	expectVerdicts(t, avoidsFiles, map[string]string{
		"SELECT SPLIT_PART(mail, '@', 2), 'files', 'a@profiles.org' FROM files WHERE mail LIKE '%@example.com' -- @files":    "",
		"WITH c (n) AS (SELECT 1) SELECT n::NUMBER(9, 2), SUM(n) OVER (ORDER BY (n)) FROM c, (VALUES (1)) AS v (a) JOIN (t)": "",
		"SELECT db.s.f(x), TRY_TO_TIMESTAMP_LTZ(x) FROM IDENTIFIER('t'), TABLE('u'), TABLE(db.s.g(1) OVER (ORDER BY 1))":     "",
		"SELECT * FROM TABLE(db.information_schema.task_history()), LATERAL FLATTEN(input => x) WHERE NOT (a IN (1))":        "",
		"SELECT 'a@files.example.com', '%@files.org', 'ask a@example.com for files', 'https://example.com/files/' FROM t":    "",
		"SELECT * FROM t, TABLE(information_schema.replication_usage_history()) u WHERE t.id = u.id(+)":                      "",
		"SHOW TABLES": "",

		"SELECT $1 FROM @files":                                           named,
		"SELECT $1 FROM t,@db.s.\"FILES\"/out":                            named,
		"SELECT $1 FROM ' @db..\"FILES\"/out'":                            named,
		"SELECT $1 FROM '@files.public.files/a.csv'":                      named,
		"SELECT my_function(a) FROM t":                                    "as DATABASE.SCHEMA.FUNCTION",
		"SELECT $1 FROM $$@Files$$":                                       named,
		"SELECT * FROM DIRECTORY('@files')":                               unknown,
		"SELECT * FROM IDENTIFIER('\\x40files')":                          named,
		"SELECT db.s.f('https://a.example/api/files/DB/S/FILES/a.csv')":   named,
		"SELECT * FROM IDENTIFIER(CHR(64) || 'files')":                    computed,
		"SELECT * FROM TABLE('@' || 'files')":                             computed,
		"SELECT * FROM TABLE(CHR(64) || 'files')":                         computed,
		"SELECT GET_PRESIGNED_URL(CHR(64) || 'files', 'a')":               unknown,
		"SELECT \"BUILD_SCOPED_FILE_URL\" /**/ (s, p) FROM t":             unknown,
		"SELECT TO_JSON(TRY_TO_FILE(u)) AS f FROM t":                      unknown,
		"SELECT snowflake.cortex.parse_document(s, p) FROM t":             unknown,
		"SELECT \"snowflake\".cortex.parse_document(s, p) FROM t":         unknown,
		"SELECT cortex.parse_document(s, p) FROM t":                       unknown,
		"SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => s))":                unknown,
		"SELECT SYSTEM$EXPLAIN_PLAN_JSON(s) FROM t":                       unknown,
		"SELECT A_FUNCTION_OF_NEXT_YEAR(s) FROM t":                        unknown,
		"SELECT * FROM TABLE(db.information_schema.stage_directory_x(s))": unknown,
	})
}

func TestNoSpellingOfAStringHidesTheStage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		location := rapid.SampledFrom([]string{"@files", "@DB.S.FILES/out", `@"DB".."FILES"`}).Draw(t, "location")
		var spelled strings.Builder
		for _, c := range location {
			fmt.Fprintf(&spelled, rapid.SampledFrom([]string{"%c", `\x%02x`, `\u%04X`, `\%03o`}).Draw(t, "spelling"), c)
		}
		statement := sqltext.Split("SELECT $1 FROM '" + spelled.String() + "'")
		if got := statement[len(statement)-1].Value(); got != location || avoidsFiles(statement) == nil {
			t.Errorf("%s is read as %q, with the verdict %v", statement, got, avoidsFiles(statement))
		}
	})
}

func TestAPathHidesNothingFromTheChecks(t *testing.T) {
	const path = "put the whole location in single quotes"
	expectVerdicts(t, sqltext.Tokens.CheckOnlyReads, map[string]string{
		"SELECT GET_PRESIGNED_URL(@s,'a'), $1 FROM @\"my stage\"/a/b.csv (PATTERN => 'x') -- why": "",
		"SELECT $1 FROM '@s/--a' /* why */ ORDER BY 1":                                            "",

		"SELECT * FROM @~/--a, TABLE(RESULT_SCAN('1'))\nLIMIT 1":      path,
		"SELECT * FROM @~/*, TABLE(RESULT_SCAN('1')), @~/*/ LIMIT 1":  path,
		"SELECT * FROM @~/' , TABLE(RESULT_SCAN(-2)) --'":             path,
		"SELECT * FROM @~/\" , TABLE(RESULT_SCAN(-2)) --\"":           path,
		"SELECT * FROM snow://a, TABLE(RESULT_SCAN('1'))\nORDER BY 1": path,
	})
}

func TestASelectFromTheHistoryHasToNameItsColumns(t *testing.T) {
	const history, unnamed = " FROM snowflake.account_usage.query_history ", "name each one"
	expectVerdicts(t, sqltext.Tokens.CheckAvoidsBindValues, map[string]string{
		"SELECT TOP 10 query_id, 5 * 60, COUNT(*)" + history + "GROUP BY ALL": "",
		"WITH q AS (SELECT query_id" + history + ") SELECT * FROM q":          "",
		"SELECT * FROM (SELECT query_id" + history + ")":                      "",
		"SELECT * FROM query_history_archive, slow_query_history":             "",
		"SELECT *, $1 FROM orders":                                            "",

		"SELECT REVERSE(bind_values::TEXT)" + history:                         "names BIND_VALUES",
		"SELECT IDENTIFIER('bind\\_values')" + history:                        "names BIND_VALUES",
		"SELECT * FROM TABLE(information_schema.bind_values('1'))":            "names BIND_VALUES",
		"SELECT *" + history:                                                  unnamed,
		"SELECT TOP 1 * ILIKE 'bind%'" + history:                              unnamed,
		"SELECT (SELECT 1), OBJECT_CONSTRUCT(*)" + history:                    unnamed,
		"SELECT {q.*} FROM (query_history q JOIN t ON TRUE)":                  unnamed,
		"SELECT $77" + history:                                                unnamed,
		"SELECT x" + history + "q, LATERAL (SELECT q.$77 AS x)":               unnamed,
		"SELECT * FROM TABLE(information_schema.query_history_by_user())":     unnamed,
		"SELECT * FROM IDENTIFIER('query\\x5Fhistory')":                       unnamed,
		"SELECT z" + history + "abs (" + strings.Repeat("c, ", 76) + "z)":     unnamed,
		"SELECT *, v:select FROM t JOIN query_history ON v:select = query_id": unnamed,
	})
}
