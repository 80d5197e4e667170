package account_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/account"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/engine"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

func TestMistypedStatementsGetSnowflakesErrors(t *testing.T) {
	e, err := engine.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	run := func(a *account.Account, s *account.Session, statement string) error {
		plan, err := a.Plan(s, account.Statement{Text: statement}, time.Unix(0, 0))
		switch {
		case err != nil:
			return err
		case plan.Result == nil:
			return e.Query(t.Context(), time.UTC, plan.Query, func(rows *engine.Rows) error {
				return rows.Each(func([]any) error { return nil })
			})
		}
		if _, err = e.Write(t.Context(), time.UTC, plan.Steps...); err == nil {
			_, err = plan.Result(0)
		}
		return err
	}
	script := []string{
		`CREATE DATABASE d COMMENT = 'c'`,
		`CREATE TABLE IF NOT EXISTS t ( n NUMBER ( 9 , 2 ) NOT NULL , s STRING ) AS SELECT * FROM VALUES ( 1 , 'a' )`,
		`CREATE USER u DEFAULT_SECONDARY_ROLES = ( 'ALL' )`,
		`CREATE WAREHOUSE w AUTO_SUSPEND = 60`,
		`ALTER WAREHOUSE IF EXISTS w SET WAREHOUSE_SIZE = LARGE`,
		`ALTER USER u SET DISABLED = TRUE`,
		`GRANT SELECT , INSERT ON TABLE d . public . t TO ROLE public`,
		`INSERT INTO t ( n , s ) VALUES ( 2 , TO_CHAR ( CURRENT_DATE - 1 , 'YYYY' ) )`,
		`UPDATE t SET n = CASE WHEN n IN ( 1 , 2 ) THEN - n ELSE CAST ( '3' AS INT ) END`,
		`WITH c AS ( SELECT n FROM t ) SELECT c . * , COUNT ( * ) OVER ( ORDER BY n ) FROM c JOIN t USING ( n ) LIMIT 1`,
		`SELECT DATEADD ( day , SEQ4 ( ) , SYSDATE ( ) ) :: DATE , DECODE ( 1 , 2 , 3 ) FROM TABLE ( GENERATOR ( ROWCOUNT => 2 ) )`,
		`ALTER TABLE t RENAME COLUMN s TO r`,
		`SHOW WAREHOUSES LIKE 'w'`,
		`USE SCHEMA d . public`,
		`CREATE VIEW v ( a ) AS SELECT f . value : a [ 0 ] FROM t , LATERAL FLATTEN ( INPUT => [ { 'a' : n } ] ) f`,
		`CREATE TEMP TABLE u ( n INT IDENTITY ( 1 , 1 ) , s STRING COLLATE 'en-ci' )`,
		`CREATE STAGE s FILE_FORMAT = ( TYPE = JSON )`,
		`GRANT READ ON STAGE s TO public`,
		`SELECT GET_PRESIGNED_URL ( @s , 'p' , 60 ) , LISTAGG ( a , '' ) WITHIN GROUP ( ORDER BY a ) FROM v`,
		`LIST @s/p PATTERN = '.*'`,
		`CREATE RESOURCE MONITOR m WITH CREDIT_QUOTA = 1 TRIGGERS ON 50 PERCENT DO NOTIFY`,
		`CREATE NOTIFICATION INTEGRATION i ALLOWED_RECIPIENTS = ( 'a' )`,
		`DROP TABLE IF EXISTS t`,
	}
	vocabulary := append(strings.Fields(strings.Join(script, " ")), "", `""`, "''", "?")
	rapid.Check(t, func(t *rapid.T) {
		a, s := account.New(e, account.Options{Zone: time.UTC}), account.NewConsole()
		for _, statement := range script {
			words := strings.Fields(statement)
			at := rapid.IntRange(0, len(words)-1).Draw(t, "position")
			cut := rapid.SampledFrom([]int{at, at + 1, len(words)}).Draw(t, "cut")
			mistyped := strings.Join(slices.Replace(words, at, cut, rapid.SampledFrom(vocabulary).Draw(t, "word")), " ")
			if err := run(a, s, mistyped); err != nil && sferr.From(err).Code == sferr.Internal {
				t.Fatalf("%s: %v", mistyped, err)
			}
			if err := run(a, s, statement); err != nil && sferr.From(err).Code == sferr.Internal {
				t.Fatalf("%s: %v", statement, err)
			}
		}
	})
}
