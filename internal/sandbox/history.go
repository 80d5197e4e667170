package sandbox

import (
	"context"
	"strconv"
	"time"

	"github.com/snowgauge/snowgauge/internal/sandbox/account"
	"github.com/snowgauge/snowgauge/internal/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

const insertHistory = `
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (
    QUERY_ID, QUERY_TEXT, QUERY_TYPE, QUERY_TAG, SESSION_ID, USER_NAME, ROLE_NAME, DATABASE_NAME, SCHEMA_NAME,
    WAREHOUSE_NAME, WAREHOUSE_SIZE, EXECUTION_STATUS, ERROR_CODE, ERROR_MESSAGE, START_TIME, END_TIME, TOTAL_ELAPSED_TIME)
VALUES (?, LEFT(?, 100000), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`

// pastStatement is a driver's statement that has ended.
type pastStatement struct {
	outcome
	queryID, text string
	sessionID     int
	session       account.Session
	start, end    time.Time
	err           error
}

// recordEnd completes the log's entry, and adds the statement to QUERY_HISTORY without Snowflake's delay.
func (s *Server) recordEnd(logged *Statement, p pastStatement) {
	status, code, message := "SUCCESS", "", ""
	if p.err != nil {
		failure := sferr.From(p.err)
		status, code, message = "FAIL", strconv.Itoa(failure.Code), failure.Message
		s.mu.Lock()
		logged.ErrorCode = failure.Code
		s.mu.Unlock()
	}
	binds := dialect.TextBinds(
		&p.queryID, &p.text, &p.queryType, new(p.session.Parameters[queryTagParameter]), new(strconv.Itoa(p.sessionID)),
		&p.session.User, &p.session.Role, nullIfEmpty(p.session.Database), nullIfEmpty(p.session.Schema),
		nullIfEmpty(p.session.Warehouse), nullIfEmpty(p.warehouseSize), &status, nullIfEmpty(code), nullIfEmpty(message),
		new(p.start.Format(time.RFC3339Nano)), new(p.end.Format(time.RFC3339Nano)),
		new(strconv.FormatInt(p.end.Sub(p.start).Milliseconds(), 10)))
	// This fails only if the view was dropped or replaced by hand, which must not fail the statement.
	_, _ = s.execute(context.Background(), account.NewConsole(), insertHistory, binds, nil)
}

func nullIfEmpty(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
