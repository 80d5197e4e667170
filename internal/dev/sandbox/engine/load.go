package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// Load creates a table with the text columns c0, c1 and so on, and fills it with the rows that each visits.
func (e *Engine) Load(ctx context.Context, table string, width int, each func(visit func([]any) error) error) error {
	columns := make([]string, width)
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d VARCHAR", i)
	}
	return e.inZone(ctx, time.UTC, func(conn *sql.Conn) error {
		if _, err := conn.ExecContext(ctx, "CREATE TABLE "+table+" ("+strings.Join(columns, ", ")+")"); err != nil {
			return err
		}
		return conn.Raw(func(raw any) error {
			appender, err := duckdb.NewAppenderFromConn(raw.(driver.Conn), "", table)
			if err != nil {
				return err
			}
			values := make([]driver.Value, width)
			err = each(func(row []any) error {
				for i := range values {
					values[i] = row[i]
				}
				return errors.Join(ctx.Err(), appender.AppendRow(values...))
			})
			return errors.Join(err, appender.Close())
		})
	})
}

// Drop discards what Load made, if anything.
func (e *Engine) Drop(table string) {
	_, _ = e.db.Exec("DROP TABLE IF EXISTS " + table) // At worst the table stays until the engine closes.
}
