package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	maxTableRows = 1000
	// maxErrorRunes is the width of LASTRUNERROR.
	maxErrorRunes = 1000
	byNumber      = " WHERE ROWNUMBER = CAST(? AS NUMBER(38, 0))"
)

var errTooManyRows = fmt.Errorf("the table has more than %d active rows; those with the highest ROWNUMBER are ignored", maxTableRows)

// rowContent is what people write in a row of the table. NULL reads as empty.
type rowContent struct {
	Number      string `json:"number"`
	Query       string `json:"query"`
	Frequency   string `json:"frequency"`
	EmailTo     string `json:"email_to"`
	Subject     string `json:"subject"`
	Body        string `json:"body"`
	Columns     string `json:"columns"`
	AsFile      bool   `json:"as_file"`
	IsDuplicate bool   `json:"is_duplicate"`
}

func (r rowContent) name() string { return "row-" + cmp.Or(r.Number, "null") }

// tableRow is a row as it was just read.
type tableRow struct {
	rowContent
	isActive, isRunning, succeeded bool
	lastStart, lastError           string
	// lastEnd is a time on the wall.
	lastEnd time.Time
}

// control is a session under the account's own role. It keeps the table and sends through the
// integration, neither of which a report's SQL may do. The reports of a round take turns at it.
type control struct {
	*Account
	mu      sync.Mutex
	session *snowflake.Session
}

func (a *Account) openControl(ctx context.Context) (*control, error) {
	session, err := a.Client.Login(ctx, snowflake.SessionOptions{StatementTimeout: a.Connection.QueryTimeout})
	return &control{Account: a, session: session}, err
}

func (c *control) use(ctx context.Context, work func(context.Context) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, cancel := snowflake.WithTimeout(ctx, c.Connection.QueryTimeout)
	defer cancel()
	return work(ctx)
}

func (c *control) tableNeeds() []string {
	table := c.Config.Table
	return []string{"USAGE ON DATABASE " + table[:1].String(), "USAGE ON SCHEMA " + table[:2].String(), "SELECT, UPDATE ON TABLE " + table.String()}
}

// readAll returns a row for each ROWNUMBER that is active or running. With errTooManyRows it returns the first.
func (c *control) readAll(ctx context.Context) ([]tableRow, error) {
	return c.read(ctx, " WHERE ISACTIVE OR ISRUNNING ORDER BY ROWNUMBER")
}

// readOne returns an inactive row without a number if there is none.
func (c *control) readOne(ctx context.Context, number string) (tableRow, error) {
	rows, err := c.read(ctx, byNumber, number)
	if len(rows) == 0 {
		return tableRow{}, err
	}
	return rows[0], err
}

func (c *control) read(ctx context.Context, where string, args ...any) (rows []tableRow, err error) {
	// Only some copies of the table have BODY, so the columns cannot be listed.
	query := snowflake.Query{SQL: "SELECT * FROM " + c.Config.Table.SQL() + where, Args: args, Needs: c.tableNeeds(), Columns: checkTableColumns}
	err = c.use(ctx, func(ctx context.Context) error {
		return c.session.Query(ctx, query, func(values snowflake.Row) error {
			row := scanRow(values)
			switch last := len(rows) - 1; {
			case last < 0 || rows[last].Number != row.Number:
				if len(rows) == maxTableRows {
					return errTooManyRows
				}
				rows = append(rows, row)
			case row.isActive:
				row.IsDuplicate = rows[last].isActive
				rows[last] = row
			}
			return nil
		})
	})
	return rows, err
}

func checkTableColumns(columns []snowflake.Column) error {
	missing := strings.Fields("ROWNUMBER SQLQUERY FREQUENCY EMAILTO SUBJECT ISACTIVE LASTRUNDATETIME LASTRUNSTATUS LASTRUNERROR LASTSTARTDATETIME ISRUNNING")
	for _, column := range columns {
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == column.Name })
		if column.Name == "LASTSTARTDATETIME" && column.Type != "TEXT" {
			return errors.New("the table's LASTSTARTDATETIME must be a VARCHAR")
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the table has no column %s", strings.Join(missing, ", "))
	}
	return nil
}

func scanRow(values snowflake.Row) tableRow {
	flag := func(column string) bool {
		isSet, _ := strconv.ParseBool(values.Text(column)) // NULL is false
		return isSet
	}
	lastEnd, _ := values.Time("LASTRUNDATETIME") // NULL is never
	return tableRow{
		rowContent: rowContent{
			Number: values.Text("ROWNUMBER"), Query: values.Text("SQLQUERY"), Frequency: values.Text("FREQUENCY"), EmailTo: values.Text("EMAILTO"),
			Subject: values.Text("SUBJECT"), Body: values.Text("BODY"), Columns: values.Text("COLUMNNAME"), AsFile: flag("SEND_AS_BLOB_FILE"),
		},
		isActive: flag("ISACTIVE"), isRunning: flag("ISRUNNING"), succeeded: flag("LASTRUNSTATUS"),
		lastStart: values.Text("LASTSTARTDATETIME"), lastError: values.Text("LASTRUNERROR"), lastEnd: lastEnd,
	}
}

func (c *control) update(ctx context.Context, change string, args ...any) error {
	return c.use(ctx, func(ctx context.Context) error {
		_, err := c.session.Exec(ctx, snowflake.Query{SQL: "UPDATE " + c.Config.Table.SQL() + " SET " + change, Args: args, Needs: c.tableNeeds()})
		return err
	})
}

// markRunning puts a claim on a row, unless its status has changed since it was seen.
func (c *control) markRunning(ctx context.Context, seen tableRow, claim string) error {
	return c.update(ctx, "ISRUNNING = TRUE, LASTSTARTDATETIME = ?"+byNumber+" AND ISACTIVE AND COALESCE(LASTSTARTDATETIME, '') = ? AND COALESCE(ISRUNNING, FALSE) = ?",
		claim, seen.Number, seen.lastStart, seen.isRunning)
}

// markEnded ends a claim, unless another has replaced it. reason is empty for a success.
func (c *control) markEnded(ctx context.Context, number, claim string, end time.Time, reason string) error {
	return c.update(ctx, "ISRUNNING = FALSE, LASTRUNDATETIME = CAST(? AS TIMESTAMP_NTZ), LASTRUNSTATUS = ?, LASTRUNERROR = NULLIF(?, '')"+
		byNumber+" AND ISRUNNING AND COALESCE(LASTSTARTDATETIME, '') = ?",
		end.In(c.zone()).Format("2006-01-02 15:04:05.000"), reason == "", reason, orNull(number), claim)
}

// markRefused gives the reason to every active row of that number.
func (c *control) markRefused(ctx context.Context, number, reason string) error {
	return c.update(ctx, "LASTRUNSTATUS = FALSE, LASTRUNERROR = ? WHERE ROWNUMBER IS NOT DISTINCT FROM CAST(? AS NUMBER(38, 0)) AND ISACTIVE", reason, orNull(number))
}

func orNull(number string) any {
	if number == "" {
		return nil
	}
	return number
}

// reasonOf returns an error as LASTRUNERROR can hold it, and "" for none.
func reasonOf(err error) string {
	if err == nil {
		return ""
	}
	return fmt.Sprintf("%.*s", maxErrorRunes, err.Error())
}
