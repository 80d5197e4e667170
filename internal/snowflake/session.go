package snowflake

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
)

// Session is one login, for one goroutine.
type Session struct {
	client           *Client
	statementTimeout time.Duration
	secrets          []string
	db               *sql.DB
	conn             *sql.Conn
	// lost is set when a login after an expiry failed. Another would bring a lockout closer.
	lost *Error
}

// Query is a statement and what is known of it.
type Query struct {
	SQL  string
	Args []any
	// Needs lists the privileges that it takes, as they stand after GRANT.
	Needs []string
	// NoWarehouse marks a statement such as SHOW, which wakes nothing.
	NoWarehouse bool
}

func (s *Session) login(ctx context.Context) *Error {
	config := s.client.config
	cr, problem := config.readCredentials()
	if problem != nil {
		return &Error{Kind: Refused, Message: oneLine(fmt.Sprintf("%s: %v", problem.key, problem.cause))}
	}
	s.secrets = cr.secrets
	connector, err := config.connector(cr, s.statementTimeout)
	if err != nil {
		return s.explainLogin(err)
	}

	ctx, cancel := context.WithTimeout(ctx, min(loginTimeout, s.statementTimeout+answerGrace))
	defer cancel()
	db := sql.OpenDB(connector)
	conn, err := db.Conn(ctx)
	if err != nil {
		_ = db.Close() // it holds no connection
		return s.explainLogin(err)
	}
	s.db, s.conn = db, conn
	return nil
}

// logout's failure is of no consequence: Snowflake ends idle sessions, which cost nothing.
func (s *Session) logout() {
	if s.db != nil {
		_ = s.conn.Close()
		_ = s.db.Close()
		s.db, s.conn = nil, nil
	}
}

// answerGrace lets Snowflake's own timeout error, which says more, arrive before ours.
const answerGrace = 3 * time.Second

// WithTimeout bounds a piece of work to about timeout, even if Snowflake never answers.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, timeout+answerGrace)
}

// Query streams the result to each, and logs in again once if the session has expired.
// It returns each's error as it is, and any other as an *Error.
func (s *Session) Query(ctx context.Context, query Query, each func(Row) error) error {
	rows, failure := s.start(ctx, query)
	if failure != nil && s.lost == nil && isExpiry(failure.Code) {
		s.logout()
		s.lost = s.login(ctx)
		rows, failure = s.start(ctx, query)
	}
	if failure != nil {
		return failure
	}
	defer rows.Close()

	names, err := rows.Columns()
	if err != nil {
		return s.explain(err, query.Needs)
	}
	row := Row{columns: map[string]int{}, values: make([]any, len(names))}
	targets := make([]any, len(names))
	for i, name := range names {
		row.columns[strings.ToUpper(name)], targets[i] = i, &row.values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return s.explain(err, query.Needs)
		}
		if err := each(row); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return s.explain(err, query.Needs)
	}
	return nil
}

func (s *Session) start(ctx context.Context, query Query) (*sql.Rows, *Error) {
	if s.lost != nil {
		return nil, s.lost
	}
	if !query.NoWarehouse {
		s.client.noteWarehouseUse()
	}
	s.client.statements.Add(1)
	rows, err := s.conn.QueryContext(ctx, query.SQL, query.Args...)
	if err != nil {
		return nil, s.explain(err, query.Needs)
	}
	return rows, nil
}

// Close logs out, even if ctx is done. The last session to close first suspends the
// warehouse, if the config asks for that; the error is an *Error from that step.
func (s *Session) Close(ctx context.Context) error {
	defer s.logout()
	return s.client.leave(func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		warehouse := s.client.config.Warehouse
		err := s.Query(ctx, Query{
			SQL:         "ALTER WAREHOUSE " + warehouse.SQL() + " SUSPEND",
			Needs:       []string{"OPERATE ON WAREHOUSE " + warehouse.String()},
			NoWarehouse: true,
		}, func(Row) error { return nil })
		if err != nil && AsError(err).Code == codeNotRunning {
			return nil
		}
		return err
	})
}
