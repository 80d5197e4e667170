package sandbox_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"
	"go.uber.org/goleak"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const usageQuery = "SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY"

func TestMain(m *testing.M) {
	err := errors.Join(
		// The driver would otherwise probe cloud metadata addresses.
		os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"),
		gosnowflake.GetLogger().SetLogLevel("OFF"))
	if err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent(),
		// The driver leaves the connections of refused logins open, and the test server closes them in its own time.
		goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

// earlyMorning is still the day before in Los Angeles.
func earlyMorning() time.Time { return time.Date(2026, 12, 31, 3, 4, 5, 0, time.UTC) }

func start(t *testing.T) *testkit.Sandbox {
	t.Helper()
	return testkit.StartSandbox(t, sandbox.Options{Now: earlyMorning})
}

// config logs in with every privilege, on the warehouse WH.
func config(a *testkit.Sandbox) gosnowflake.Config {
	address := netip.MustParseAddrPort(strings.TrimPrefix(a.URL, "http://"))
	return gosnowflake.Config{
		Protocol: "http", Host: address.Addr().String(), Port: int(address.Port()),
		Account: "acme-prod", User: "tester", Password: sandbox.Password, Warehouse: "WH",
	}
}

// session is one login, which unlike a pool never logs in again.
type session struct {
	*sql.Conn
	db *sql.DB
}

func (s *session) logout() {
	s.Close()
	s.db.Close()
}

func tryLogin(t *testing.T, cfg gosnowflake.Config) (*session, error) {
	db := sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, cfg))
	conn, err := db.Conn(context.Background())
	if err != nil {
		db.Close()
		return nil, err
	}
	s := &session{conn, db}
	t.Cleanup(s.logout)
	return s, nil
}

func login(t *testing.T, cfg gosnowflake.Config) *session {
	t.Helper()
	s, err := tryLogin(t, cfg)
	if err != nil {
		t.Fatalf("login: %v", err)
	}
	return s
}

func (s *session) exec(statement string, args ...any) error {
	_, err := s.ExecContext(context.Background(), statement, args...)
	return err
}

// table returns a result's column names, and its values as text.
func (s *session) table(query string, args ...any) (columns []string, table [][]string, err error) {
	rows, err := s.QueryContext(context.Background(), query, args...)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	if columns, err = rows.Columns(); err != nil {
		return nil, nil, err
	}
	for rows.Next() {
		values := make([]any, len(columns))
		for i := range values {
			values[i] = new(any)
		}
		if err := rows.Scan(values...); err != nil {
			return nil, nil, err
		}
		var row []string
		for _, value := range values {
			row = append(row, text(*value.(*any)))
		}
		table = append(table, row)
	}
	return columns, table, rows.Err()
}

func text(value any) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case time.Time:
		return v.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

// wantRows compares a result with want, which has "|" between values and ";" between rows.
func (s *session) wantRows(t *testing.T, want, query string, args ...any) {
	t.Helper()
	_, table, err := s.table(query, args...)
	var rows []string
	for _, row := range table {
		rows = append(rows, strings.Join(row, "|"))
	}
	if got := strings.Join(rows, ";"); err != nil || got != want {
		t.Errorf("%s\n got %q, %v\nwant %q", query, got, err, want)
	}
}

// wantCode checks Snowflake's number for an error, where 0 is success.
func wantCode(t *testing.T, what string, err error, want int) {
	t.Helper()
	got := 0
	if e, ok := errors.AsType[*gosnowflake.SnowflakeError](err); ok {
		got = e.Number
	} else if err != nil {
		got = sferr.From(err).Code
	}
	if got != want {
		t.Errorf("%s: got %v, want error number %d", what, err, want)
	}
}

func (s *session) wantCode(t *testing.T, want int, statement string) {
	t.Helper()
	wantCode(t, statement, s.exec(statement), want)
}

// waitFor returns once the account's counts meet a condition. The test's own timeout bounds it.
func waitFor(a *testkit.Sandbox, condition func(sandbox.Stats) bool) {
	for !condition(a.Stats()) {
		runtime.Gosched()
	}
}
