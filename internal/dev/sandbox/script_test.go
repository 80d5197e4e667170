package sandbox_test

import (
	"testing"
)

func TestScriptLoopsOverAListing(t *testing.T) {
	a := start(t)
	a.Run(`CREATE RESOURCE MONITOR PLAIN; CREATE RESOURCE MONITOR "it's \ odd"`)
	s := login(t, config(a))
	s.wantCode(t, 0, `EXECUTE IMMEDIATE $$ BEGIN
		LET monitors RESULTSET := (SHOW RESOURCE MONITORS);
		FOR m IN monitors DO
			LET command VARCHAR := 'CREATE DATABASE "FOR ' || m."name" || '"';
			EXECUTE IMMEDIATE :command;
		END FOR;
	END; $$`)
	s.wantShown(t, `FOR PLAIN;FOR it's \ odd`, `SHOW DATABASES LIKE 'FOR %'`, "name")

	for block, code := range map[string]int{
		`BEGIN EXECUTE IMMEDIATE :missing; END`:                                    1003,
		`BEGIN LET r RESULTSET := SHOW DATABASES; END`:                             1003,
		`BEGIN LET r RESULTSET := (SHOW DATABASES); FOR d IN r DO END FOR`:         1003,
		`BEGIN LET c VARCHAR := 'DROP DATABASE ABSENT'; EXECUTE IMMEDIATE :c; END`: 2003,
	} {
		s.wantCode(t, code, "EXECUTE IMMEDIATE $$"+block+"$$")
	}
}

func TestAdaptiveWarehouseIsEnabledOrDisabledAndHasNoSize(t *testing.T) {
	a := start(t)
	a.Run(`CREATE WAREHOUSE A WAREHOUSE_TYPE = 'ADAPTIVE' SANDBOX_RUNNING = 2;
		CREATE WAREHOUSE B WAREHOUSE_TYPE = 'ADAPTIVE'; ALTER WAREHOUSE B DISABLE`)
	s := login(t, config(a))
	s.wantShown(t, "ENABLED|ADAPTIVE|2|NULL|NULL;DISABLED|ADAPTIVE|0|NULL|NULL", `SHOW WAREHOUSES LIKE '_'`, "state", "type", "running", "size", "auto_suspend")
	s.wantCode(t, 2, `ALTER WAREHOUSE A SUSPEND`)
	s.wantCode(t, 2, `ALTER WAREHOUSE WH DISABLE`)
}
