package sandbox_test

import (
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// startWithReader has the database D, and returns the login of a user who may use it and WH, and nothing else yet.
func startWithReader(t *testing.T, options sandbox.Options) (*testkit.Sandbox, gosnowflake.Config) {
	t.Helper()
	if options.Now == nil {
		options.Now = earlyMorning
	}
	a := testkit.StartSandbox(t, options)
	a.Run(`CREATE DATABASE d; CREATE WAREHOUSE wh INITIALLY_SUSPENDED = TRUE; CREATE ROLE reader;
		CREATE USER reader PASSWORD = 'secret' DEFAULT_ROLE = reader EMAIL = 'Reader@example.com'; GRANT ROLE reader TO USER reader;
		GRANT USAGE ON DATABASE d TO reader; GRANT USAGE ON SCHEMA d.public TO reader; GRANT USAGE ON WAREHOUSE wh TO reader`)
	cfg := config(a)
	cfg.User, cfg.Password, cfg.Database, cfg.Schema = "reader", "secret", "d", "public"
	return a, cfg
}

const notificationTable = `CREATE TABLE METADATA_EMAILNOTIFICATION (
	ROWNUMBER NUMBER(38,0) IDENTITY(1,1), SQLQUERY VARCHAR(100000) COLLATE 'en-ci', FREQUENCY VARCHAR(50) COLLATE 'en-ci',
	ISACTIVE BOOLEAN, LASTRUNDATETIME TIMESTAMP_NTZ(9), LASTSTARTDATETIME VARCHAR(1000) COLLATE 'en-ci', ISRUNNING BOOLEAN);
	GRANT ALL ON TABLE METADATA_EMAILNOTIFICATION TO reader;
	INSERT INTO METADATA_EMAILNOTIFICATION (FREQUENCY, ISACTIVE) VALUES ('Daily', TRUE), ('DAILY', FALSE), ('b', TRUE)`

func TestIdentityAndCollation(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{})
	a.Run(notificationTable + `; ALTER TABLE METADATA_EMAILNOTIFICATION ADD COLUMN BODY VARCHAR(10) COLLATE 'en-ci'`)
	s := login(t, cfg)
	s.wantRows(t, "1;2", `SELECT ROWNUMBER FROM METADATA_EMAILNOTIFICATION WHERE FREQUENCY = ? ORDER BY 1`, "daily")
	s.wantRows(t, "1;2", `SELECT ROWNUMBER FROM METADATA_EMAILNOTIFICATION WHERE COALESCE(FREQUENCY, '') = ? ORDER BY 1`, "daily")
	s.wantRows(t, "1;2", `SELECT ROWNUMBER FROM METADATA_EMAILNOTIFICATION WHERE FREQUENCY LIKE 'd%' ORDER BY 1`)
	s.wantRows(t, "2", `SELECT ROWNUMBER FROM METADATA_EMAILNOTIFICATION WHERE COLLATE(FREQUENCY, '') = 'DAILY'`)
	s.wantRows(t, "b;Daily", `SELECT FREQUENCY FROM METADATA_EMAILNOTIFICATION WHERE ISACTIVE OR ISRUNNING ORDER BY 1`)
	s.wantCode(t, 0, `UPDATE METADATA_EMAILNOTIFICATION SET FREQUENCY = REPEAT('é', 50), BODY = NULLIF('', '')`)
	s.wantCode(t, 100078, `UPDATE METADATA_EMAILNOTIFICATION SET FREQUENCY = REPEAT('é', 51)`)
}

func TestRacingUpdatesTakeTurns(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{})
	a.Run(notificationTable)
	sessions := []*session{login(t, cfg), login(t, cfg), login(t, cfg)}
	before := ""
	for slot := range 15 {
		var claims atomic.Int64
		var racers sync.WaitGroup
		for _, s := range sessions {
			racers.Go(func() {
				result, err := s.ExecContext(t.Context(), `UPDATE METADATA_EMAILNOTIFICATION SET ISRUNNING = ?, LASTSTARTDATETIME = ?
					WHERE ROWNUMBER = CAST(? AS NUMBER(38, 0)) AND COALESCE(LASTSTARTDATETIME, '') = ?`, true, strconv.Itoa(slot), "1", before)
				if err != nil {
					t.Error(err)
					return
				}
				changed, _ := result.RowsAffected()
				claims.Add(changed)
			})
		}
		racers.Wait()
		if before = strconv.Itoa(slot); claims.Load() != 1 {
			t.Fatalf("slot %d was claimed %d times", slot, claims.Load())
		}
	}
}

func TestViewsRunWithTheirOwnersRights(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{})
	a.Run(`CREATE SCHEMA hidden; CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2);
		CREATE VIEW d.public.v AS SELECT n AS "userName", CURRENT_USER() AS who FROM hidden.t;
		CREATE SECURE VIEW d.public.w (total) AS SELECT SUM("userName") FROM v;`)
	s := login(t, cfg)
	s.wantCode(t, 2003, `SELECT * FROM v`)
	a.Run(`GRANT SELECT ON ALL TABLES IN SCHEMA d.public TO reader`)
	s.wantCode(t, 2003, `SELECT * FROM v`)
	a.Run(`GRANT SELECT ON VIEW d.public.v TO reader; GRANT ALL ON ALL VIEWS IN DATABASE d TO reader`)
	s.wantRows(t, "1|READER", `WITH c (a, b) AS (SELECT * FROM v) SELECT * FROM c WHERE a = 1`)
	s.wantRows(t, "3", `SELECT total FROM w`)
	s.wantCode(t, 2003, `SELECT * FROM hidden.t`)
	s.wantCode(t, 1003, `DELETE FROM v`)
	s.wantCode(t, 3001, `CREATE VIEW mine AS SELECT 1 AS n`)

	a.Run(`GRANT CREATE VIEW ON SCHEMA d.public TO reader`)
	s.wantCode(t, 2003, `CREATE VIEW mine AS SELECT * FROM hidden.t`)
	s.wantCode(t, 904, `CREATE VIEW mine AS SELECT nothing FROM v`)
	s.wantCode(t, 0, `CREATE VIEW mine AS SELECT * FROM w`)
	a.Run(`REVOKE ALL ON VIEW d.public.w FROM reader`)
	s.wantCode(t, 2037, `SELECT * FROM mine`)
	a.Run(`CREATE OR REPLACE VIEW d.public.v AS SELECT * FROM v`)
	_, err := a.Exec(t.Context(), `SELECT * FROM d.public.v`)
	wantCode(t, "a view of itself", err, 2037)
}

func TestQuotedIdentifiersIgnoreCase(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{})
	a.Run(`CREATE VIEW v AS SELECT 1 AS "oldName"; GRANT SELECT ON VIEW v TO reader`)
	want := func(s *session, names string) {
		t.Helper()
		if columns, _, err := s.table(`SELECT *, 2 AS "newName" FROM v`); err != nil || strings.Join(columns, " ") != names {
			t.Errorf("got %v, %v, want %s", columns, err, names)
		}
	}
	want(login(t, cfg), "oldName newName")
	a.Run(`ALTER ACCOUNT SET QUOTED_IDENTIFIERS_IGNORE_CASE = TRUE`)
	s := login(t, cfg)
	want(s, "oldName NEWNAME")
	s.wantCode(t, 904, `SELECT "oldName" FROM v`)
	s.wantCode(t, 3001, `ALTER ACCOUNT UNSET QUOTED_IDENTIFIERS_IGNORE_CASE`)
	s.wantCode(t, 0, `ALTER SESSION SET QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE`)
	want(s, "oldName newName")
	s.wantCode(t, 0, `ALTER SESSION UNSET QUOTED_IDENTIFIERS_IGNORE_CASE`)
	want(s, "oldName NEWNAME")

	a.Run(`ALTER USER reader SET QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE TIMEZONE = 'Asia/Tokyo'`)
	want(login(t, cfg), "oldName newName")
	cfg.Params = map[string]*string{"quoted_identifiers_ignore_case": new("true")}
	s = login(t, cfg)
	want(s, "oldName NEWNAME")
	s.wantRows(t, "2026-12-31T12:04:05+09:00", `SELECT CURRENT_TIMESTAMP()`)
}

func TestTemporaryTablesBelongToTheirSession(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{})
	a.Run(`CREATE TABLE t AS SELECT 'lasting' AS kind; GRANT SELECT ON TABLE t TO reader`)
	s, other := login(t, cfg), login(t, cfg)
	s.wantCode(t, 3001, `CREATE TABLE u AS SELECT 1 AS n`)
	s.wantCode(t, 3001, `CREATE TEMPORARY FILE FORMAT f TYPE = JSON`) // only tables are exempt
	s.wantCode(t, 0, `CREATE TEMPORARY TABLE d.public.t AS WITH c AS (SELECT 'temporary' AS kind) SELECT * FROM c`)
	s.wantCode(t, 0, `UPDATE t SET kind = UPPER(t.kind)`)
	s.wantRows(t, "TEMPORARY", `SELECT t.kind FROM t`)
	other.wantRows(t, "lasting", `SELECT kind FROM t`)
	s.wantCode(t, 0, `DROP TABLE t`)
	s.wantRows(t, "lasting", `SELECT kind FROM t`)

	s.wantCode(t, 0, `CREATE TEMP TABLE u (n INT)`)
	grants := len(a.MustExec(`SHOW GRANTS TO ROLE reader`))
	s.logout()
	if after := len(a.MustExec(`SHOW GRANTS TO ROLE reader`)); after != grants-1 {
		t.Errorf("the role had %d grants before the logout, and %d after it", grants, after)
	}
}

func TestResultScan(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{})
	s := login(t, cfg)
	s.wantCode(t, 709, `SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))`)
	s.wantCode(t, 0, `SELECT SEQ4() AS n, 'x' AS n, CURRENT_TIMESTAMP(), CURRENT_DATE(), SYSDATE(), 0.5::FLOAT, TRUE, [1], NULL
		FROM TABLE(GENERATOR(ROWCOUNT => 5000))`)
	s.wantCode(t, 0, `SHOW WAREHOUSES`)
	s.wantRows(t, "WH|600|2026-12-30T19:04:05-08:00", `SELECT "name", "auto_suspend", "created_on" FROM TABLE(RESULT_SCAN(-1))`)
	_, ids, err := s.table(`SELECT LAST_QUERY_ID(-3)`)
	if err != nil {
		t.Fatal(err)
	}
	s.logout()

	scan := ` FROM TABLE(RESULT_SCAN('` + ids[0][0] + `'))`
	s = login(t, cfg)
	s.wantRows(t, "5000|12497500|x", `SELECT COUNT(*), SUM(n), MAX(n_1)`+scan)
	s.wantRows(t, "4999|x|2026-12-30T19:04:05-08:00|2026-12-30T00:00:00Z|2026-12-31T03:04:05Z|0.5|true|[\n  1\n]|NULL", `SELECT *`+scan+` LIMIT 1`)
	s.wantRows(t, "x0", `SELECT r.b || r.a FROM (SELECT $1 AS a, $2 AS b`+scan+`) AS r ORDER BY r.a LIMIT 1`)
	login(t, config(a)).wantCode(t, 709, `SELECT *`+scan)
}

func TestExplainCompilesAndScriptsAreRefused(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{StandardEdition: true})
	a.Run(`CREATE TABLE t (n INT); CREATE TABLE u (n INT); GRANT SELECT ON TABLE t TO reader; GRANT IMPORTED PRIVILEGES ON DATABASE SNOWFLAKE TO reader`)
	s := login(t, cfg)
	for statement, code := range map[string]int{
		`EXPLAIN USING TEXT SELECT n FROM t`:                           0,
		`EXPLAIN USING TEXT SELECT m FROM t`:                           904,
		`EXPLAIN USING TEXT SELECT n FROM u`:                           2003,
		`EXPLAIN SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY`:  0,
		`EXPLAIN SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY`: 2003,
		`SHOW WAREHOUSES ->> SELECT * FROM $1`:                         2,
		`EXECUTE IMMEDIATE $$ BEGIN DELETE FROM t; END $$`:             2,
		`WITH p AS PROCEDURE () RETURNS INT AS $$ 1 $$ CALL p()`:       2,
		`CALL cleanup()`: 2140,
	} {
		s.wantCode(t, code, statement)
	}
	if stats := a.Stats(); stats.Resumes != 0 {
		t.Errorf("a warehouse ran: %+v", stats)
	}
}
