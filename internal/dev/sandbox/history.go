package sandbox

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/account"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

const (
	queryHistory  = "SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY"
	insertHistory = `INSERT INTO ` + queryHistory + ` (
    QUERY_ID, QUERY_TEXT, QUERY_TYPE, QUERY_TAG, SESSION_ID, USER_NAME, ROLE_NAME, DATABASE_NAME, SCHEMA_NAME,
    WAREHOUSE_NAME, WAREHOUSE_SIZE, EXECUTION_STATUS, ERROR_CODE, ERROR_MESSAGE, START_TIME, END_TIME, TOTAL_ELAPSED_TIME,
    BIND_VALUES)
VALUES `
	historyRow        = `(?, LEFT(?, 100000), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, PARSE_JSON(?))`
	maxPendingHistory = 200
)

// history holds the rows that QUERY_HISTORY is owed. An insert into so wide a table takes longer than
// most statements, so it waits until the view is used or many rows are pending.
type history struct {
	mu      sync.Mutex // held throughout a flush, so that nobody reads the view in the middle of one
	pending [][]*string
}

func isQueryHistory(table dialect.Name) bool { return table.String() == queryHistory }

// pastStatement is a driver's statement that has ended.
type pastStatement struct {
	outcome
	queryID, text string
	binds         map[string]dialect.Bind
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
	}
	s.logEnd(logged, p.err)
	binds, _ := json.Marshal([]any{p.binds}) // they came as JSON
	row := []*string{
		&p.queryID, &p.text, &p.queryType, new(p.session.Parameters[queryTagParameter]), new(strconv.Itoa(p.sessionID)),
		&p.session.User, &p.session.Role, nullIfEmpty(p.session.Database), nullIfEmpty(p.session.Schema),
		nullIfEmpty(p.session.Warehouse), nullIfEmpty(p.warehouseSize), &status, nullIfEmpty(code), nullIfEmpty(message),
		new(p.start.Format(time.RFC3339Nano)), new(p.end.Format(time.RFC3339Nano)),
		new(strconv.FormatInt(p.end.Sub(p.start).Milliseconds(), 10)), new(string(binds)),
	}
	s.history.mu.Lock()
	s.history.pending = append(s.history.pending, row)
	full := len(s.history.pending) >= maxPendingHistory
	s.history.mu.Unlock()
	if full {
		s.flushHistory()
	}
}

func (s *Server) flushHistory() {
	s.history.mu.Lock()
	defer s.history.mu.Unlock()
	rows := s.history.pending
	if len(rows) == 0 {
		return
	}
	s.history.pending = nil
	insert := insertHistory + strings.Join(slices.Repeat([]string{historyRow}, len(rows)), ", ")
	s.runQuietly(account.Statement{Text: insert, Binds: dialect.TextBinds(slices.Concat(rows...)...)})
}

func nullIfEmpty(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
