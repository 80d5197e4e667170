package sandbox_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const setup = `
USE ROLE ACCOUNTADMIN;
CREATE ROLE IF NOT EXISTS GAUGE COMMENT = 'Reads usage; nothing else';
CREATE WAREHOUSE IF NOT EXISTS GAUGE_WH WAREHOUSE_SIZE = XSMALL GENERATION = '1' ENABLE_QUERY_ACCELERATION = FALSE
    AUTO_SUSPEND = 60 AUTO_RESUME = TRUE INITIALLY_SUSPENDED = TRUE COMMENT = 'Dedicated';
GRANT USAGE, OPERATE ON WAREHOUSE GAUGE_WH TO ROLE GAUGE;
GRANT DATABASE ROLE SNOWFLAKE.USAGE_VIEWER TO ROLE GAUGE;
GRANT DATABASE ROLE SNOWFLAKE.GOVERNANCE_VIEWER TO ROLE GAUGE;
CREATE USER IF NOT EXISTS GAUGE PASSWORD = 'secret' DEFAULT_ROLE = GAUGE DEFAULT_WAREHOUSE = GAUGE_WH DEFAULT_SECONDARY_ROLES = ();
GRANT ROLE GAUGE TO USER GAUGE;
CREATE DATABASE IF NOT EXISTS GAUGE COMMENT = 'Thresholds';
USE WAREHOUSE GAUGE_WH;
CREATE TABLE IF NOT EXISTS GAUGE.PUBLIC.THRESHOLDS (SERVICE_TYPE STRING NOT NULL, CREDITS_BILLED DOUBLE NOT NULL)
    AS SELECT COLUMN1, COLUMN2 FROM VALUES ('AUTO_CLUSTERING', 10), ('PIPE', 10);
GRANT USAGE ON DATABASE GAUGE TO ROLE GAUGE;
GRANT USAGE ON SCHEMA GAUGE.PUBLIC TO ROLE GAUGE;
GRANT SELECT ON TABLE GAUGE.PUBLIC.THRESHOLDS TO ROLE GAUGE;
-- The end.
`

// createdUser runs the set-up, and logs in as its user with that user's defaults.
func createdUser(a *testkit.Sandbox) gosnowflake.Config {
	a.Run(setup)
	cfg := config(a)
	cfg.User, cfg.Password, cfg.Warehouse = "gauge", "secret", ""
	return cfg
}

func TestCreatedUserHasOnlyItsGrants(t *testing.T) {
	a := start(t)
	s := login(t, createdUser(a))
	a.Run(setup + `CREATE TABLE GAUGE.PUBLIC.SALARIES (N INT); CREATE WAREHOUSE OTHER`)

	s.wantRows(t, "AUTO_CLUSTERING|10;PIPE|10", `SELECT * FROM "GAUGE"."PUBLIC"."THRESHOLDS" LIMIT 10001`)
	for statement, code := range map[string]int{
		usageQuery: 0,
		`SELECT 1 FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY`:         0,
		`SELECT 1 FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY`:         2003,
		`SELECT 1 FROM SNOWFLAKE.ORGANIZATION_USAGE.RATE_SHEET_DAILY`: 2003,
		`SELECT (SELECT MAX(N) FROM GAUGE.PUBLIC.SALARIES)`:           2003,
		`DELETE FROM GAUGE.PUBLIC.THRESHOLDS`:                         3001,
		`UPDATE GAUGE.PUBLIC.THRESHOLDS SET CREDITS_BILLED = 1`:       3001,
		`INSERT INTO GAUGE.PUBLIC.THRESHOLDS VALUES ('A', 1)`:         3001,
		`TRUNCATE GAUGE.PUBLIC.THRESHOLDS`:                            3001,
		`DROP TABLE GAUGE.PUBLIC.THRESHOLDS`:                          3001,
		`CREATE TABLE GAUGE.PUBLIC.MINE (N INT)`:                      3001,
		`CREATE USER ACCOMPLICE`:                                      3001,
		`GRANT ROLE ACCOUNTADMIN TO USER GAUGE`:                       3001,
		`ALTER WAREHOUSE GAUGE_WH SET WAREHOUSE_SIZE = LARGE`:         3001,
		`ALTER WAREHOUSE OTHER SUSPEND`:                               2003,
		`USE WAREHOUSE OTHER`:                                         2043,
		`USE ROLE ACCOUNTADMIN`:                                       2043,
		`SHOW GRANTS TO ROLE SYSADMIN`:                                2003,
	} {
		s.wantCode(t, code, statement)
	}

	_, rows, err := s.table(`SHOW GRANTS TO ROLE GAUGE`)
	var grants []string
	for _, row := range rows {
		grants = append(grants, row[1]+" "+row[2]+" "+row[3])
	}
	slices.Sort(grants)
	want := []string{
		"OPERATE WAREHOUSE GAUGE_WH", "SELECT TABLE GAUGE.PUBLIC.THRESHOLDS", "USAGE DATABASE GAUGE",
		"USAGE DATABASE_ROLE SNOWFLAKE.GOVERNANCE_VIEWER", "USAGE DATABASE_ROLE SNOWFLAKE.USAGE_VIEWER",
		"USAGE SCHEMA GAUGE.PUBLIC", "USAGE WAREHOUSE GAUGE_WH",
	}
	if diff := cmp.Diff(want, grants); err != nil || diff != "" {
		t.Errorf("grants: %v\n%s", err, diff)
	}
}

func TestGrantChangesReachOpenSessions(t *testing.T) {
	const thresholds, logins = "SELECT * FROM GAUGE.PUBLIC.THRESHOLDS", "SELECT 1 FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY"
	a := start(t)
	s := login(t, createdUser(a))
	for _, c := range []struct {
		change, statement string
		before, after     int
	}{
		{`REVOKE SELECT ON TABLE GAUGE.PUBLIC.THRESHOLDS FROM ROLE GAUGE`, thresholds, 0, 2003},
		{`REVOKE USAGE ON SCHEMA GAUGE.PUBLIC FROM ROLE GAUGE`, thresholds, 0, 2003},
		{`REVOKE ALL ON DATABASE GAUGE FROM GAUGE`, thresholds, 0, 2003},
		{`CREATE OR REPLACE TABLE GAUGE.PUBLIC.THRESHOLDS (N INT)`, thresholds, 0, 2003},
		{`DROP DATABASE GAUGE`, thresholds, 0, 2003},
		{`REVOKE DATABASE ROLE SNOWFLAKE.USAGE_VIEWER FROM ROLE GAUGE`, usageQuery, 0, 2003},
		{`REVOKE ROLE GAUGE FROM USER GAUGE`, usageQuery, 0, 2003},
		{`REVOKE USAGE ON WAREHOUSE GAUGE_WH FROM ROLE GAUGE`, usageQuery, 0, 606},
		{`REVOKE OPERATE ON WAREHOUSE GAUGE_WH FROM ROLE GAUGE`, `ALTER WAREHOUSE GAUGE_WH RESUME IF SUSPENDED`, 0, 3001},
		{`GRANT DELETE ON ALL TABLES IN SCHEMA GAUGE.PUBLIC TO ROLE GAUGE`, `DELETE FROM GAUGE.PUBLIC.THRESHOLDS`, 3001, 0},
		{`GRANT ROLE SYSADMIN TO ROLE GAUGE`, `CREATE DATABASE MINE`, 3001, 0},
		{`CREATE ROLE AUDIT; GRANT IMPORTED PRIVILEGES ON DATABASE SNOWFLAKE TO ROLE AUDIT; GRANT ROLE AUDIT TO USER GAUGE`, logins, 2003, 2003},
		{`GRANT ROLE AUDIT TO ROLE GAUGE`, logins, 2003, 0},
	} {
		a.Run(setup)
		wantCode(t, "before "+c.change, s.exec(c.statement), c.before)
		a.Run(c.change)
		wantCode(t, "after "+c.change, s.exec(c.statement), c.after)
	}
}

func TestSecondaryRoles(t *testing.T) {
	const logins = "SELECT 1 FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY"
	a := start(t)
	cfg := createdUser(a)
	a.Run(`CREATE ROLE AUDIT; GRANT DATABASE ROLE SNOWFLAKE.SECURITY_VIEWER TO ROLE AUDIT; GRANT ROLE AUDIT TO USER GAUGE;
		ALTER USER GAUGE SET DEFAULT_SECONDARY_ROLES = ('ALL')`)
	s := login(t, cfg)
	s.wantCode(t, 0, logins)
	s.wantCode(t, 0, `USE SECONDARY ROLES NONE`)
	s.wantCode(t, 2003, logins)
}

func TestWrongAdministration(t *testing.T) {
	a := start(t)
	a.Run(setup)
	for statement, code := range map[string]int{
		`CREATE ROLE GAUGE`:                                   2002,
		`CREATE WAREHOUSE W WAREHOUSE_SIZE = HUGE`:            1008,
		`CREATE WAREHOUSE W AUTO_SUSPEND = 'soon'`:            1008,
		`CREATE WAREHOUSE W AUTOSUSPEND = 60`:                 1420,
		`CREATE USER U TYPE = SERVICE PASSWORD = 'p'`:         1420,
		`ALTER USER GAUGE SET RSA_PUBLIC_KEY = 'not a key'`:   3065,
		`ALTER USER NOBODY SET DISABLED = TRUE`:               2003,
		`ALTER SESSION SET TIMEZONE = 'Mars/Olympus'`:         1008,
		`GRANT SELECT ON WAREHOUSE GAUGE_WH TO ROLE GAUGE`:    1003,
		`GRANT USAGE ON WAREHOUSE GAUGE_WH TO ROLE NOBODY`:    2003,
		`GRANT DATABASE ROLE SNOWFLAKE.NOTHING TO ROLE GAUGE`: 2003,
		`CREATE TABLE NOWHERE.PUBLIC.T (N INT)`:               2003,
	} {
		_, err := a.Exec(t.Context(), statement)
		wantCode(t, statement, err, code)
	}
}
