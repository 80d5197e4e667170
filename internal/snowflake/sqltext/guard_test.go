package sqltext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

func TestOnlyOneQueryOrShowIsLetThrough(t *testing.T) {
	const neither = "neither a query nor SHOW"
	for sql, want := range map[string]string{
		"select 1;": "",
		"\uFEFF-- why\r\n/* ; */ SHOW TABLES ; // done":                                              "",
		"((SELECT 1) UNION (SELECT 2))":                                                              "",
		"WITH RECURSIVE a (n) AS (SELECT 1), \"b\" AS (SELECT 2) (SELECT 3)":                         "",
		"WITH a AS (SELECT 1), SELECT 1 AS procedure FROM a":                                         "",
		"SELECT 'DELETE; CALL x() ->> SYSTEM$WAIT(1)', $$;$$, system$typeof(1) FROM IDENTIFIER('t')": "",

		"SELECT ‘a;b’":                         "the typographic quote ‘",
		"SELECT 'a’":                           "a typographic quote closes nothing",
		"SELECT 1 – why":                       "the typographic dash –",
		"SHOW TABLES -\u200b>> DROP TABLE t":   "chains",
		"SELECT SYS\u00adTEM$ABORT_SESSION(1)": "SYSTEM$ABORT_SESSION",
		" -- nothing":                          "no statement",
		"SELECT 1; SELECT 2":                   "more than one",
		`SELECT '\'; DROP TABLE t`:             "not closed",
		"SHOW TABLES ->> DROP TABLE t":         "chains",
		"DELETE FROM t":                        neither,
		"/* SELECT */ CALL p()":                neither,
		"USE SECONDARY ROLES ALL":              neither,
		"EXECUTE IMMEDIATE 'SELECT 1'":         neither,
		"(INSERT INTO t SELECT 1)":             neither,
		"WITH a AS (SELECT 1) DELETE FROM t WHERE x IN (SELECT 1)":                        neither,
		"WITH a AS (SELECT 1) CALL p()":                                                   neither,
		"WITH a AS (SELECT 1":                                                             neither,
		"WITH p AS PROCEDURE () RETURNS INT LANGUAGE SQL AS 'x' CALL p()":                 "defines a procedure",
		"with a as (select 1), p as /**/ procedure(n int) returns int as $$x$$ call p(1)": "defines a procedure",
		"SELECT system$cancel_all_queries (1)":                                            "SYSTEM$CANCEL_ALL_QUERIES",
		`SELECT "SYSTEM$ABORT_SESSION"(1)`:                                                "SYSTEM$ABORT_SESSION",
		"SELECT IDENTIFIER('SYSTEM$ABORT_SESSION')(1)":                                    "hides",
		"SELECT * FROM TABLE(TO_QUERY('SELECT 1'))":                                       "hides",
		"SELECT * FROM TABLE(result_scan('01b7'))":                                        "results of other roles",

		"SELECT * FROM (WITH a AS (SELECT 1) (UPDATE t SET n = 1))":  "cannot hold UPDATE",
		"SELECT UPPER(INSERT(s, 1, 1, 'x')), SUM(n) AS merge FROM t": "",
		"SELECT -\u200b- '\nSYSTEM$ABORT_SESSION\u00a0(1) --'":       "invisible character U+00A0",
	} {
		statement, err := sqltext.Statement(sql)
		if err == nil {
			err = statement.CheckOnlyReads()
		}
		if got := fmt.Sprint(err); (err == nil) != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
		_, queryErr := sqltext.Query(sql)
		if isQuery := err == nil && !statement.Is(0, "SHOW"); isQuery != (queryErr == nil) {
			t.Errorf("%s: as a query, got %v", sql, queryErr)
		}
	}
}
